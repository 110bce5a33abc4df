// The models that many commands share.
import { isDevice } from "../../../system/paths.ts";
import type { Args } from "../../shell/options.ts";
import type { GitRun, Verb } from "../run.ts";

export const reading: Verb = { readOnly: () => true, run: () => {} };
/** It changes nothing that is anybody's work. */
export const harmless: Verb = { anywhere: true, run: (git) => git.doubt() };
export const refused: Verb = { run: (git) => git.refuse() };
export const unforeseeable: Verb = { anywhere: true, run: (git) => git.opaque() };

/** A command that only reads, unless `--output` names a file. `textOf` gives what it writes, where that is known. */
export const writingTo = (options: string, textOf?: (git: GitRun, args: Args) => string | undefined): Verb => ({
  options,
  reach: ["tracked", "untracked"],
  anywhere: true,
  readOnly: (args) => !args.has("output") || args.value("output")?.text === "-",
  run(git) {
    const word = git.args.value("output") ?? git.refuse();
    const file = git.setup.pathOf(word);
    git.doubt();
    if (!file) git.unresolved(word);
    else if (!isDevice(file)) {
      git.world.replace(file, true);
      git.world.archives.keep(file, textOf?.(git, git.args) ?? "");
    }
  },
});

/** `diff`, `log` and all others that take diff options. */
export const diffing = writingTo(
  "output= output-indicator-new= output-indicator-old= output-indicator-context= S= G= grep=",
);
