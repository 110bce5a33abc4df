import type { Args } from "../../shell/options.ts";
import { wordOf } from "../../shell/words.ts";
import { contentOf, isLink, isSubmodule } from "../../world/version.ts";
import { pathspecOf } from "../pathspec.ts";
import { filesNamed } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { writingTo } from "./others.ts";

const OPTIONS = "o,output= format= prefix= v,verbose worktree-attributes";

export const archive: Verb = { ...writingTo(OPTIONS, archiveOf), prints: { options: OPTIONS, answer: archiveOf } };

/** The archive's placeholder text. `export-ignore` is not read, so such files count as members. */
function archiveOf(git: GitRun, args: Args): string | undefined {
  const [revision, ...paths] = args.operands;
  if (!revision || !git.ownCheckout || args.unrecognized || git.args.words.some((word) => !word.known))
    return undefined;
  const files = filesNamed(git, revision.text);
  if (!files) return undefined;
  // Run in a folder, it packs that folder alone.
  const start = git.prefix ? git.prefix.length + 1 : 0;
  const members = pathspecOf(git, paths.length > 0 ? paths : [wordOf(".")])
    .selectIn(files)
    .filter((file) => !isSubmodule(files.get(file)) && !isLink(files.get(file)))
    .map((file) => ({
      name: (args.value("prefix")?.text ?? "") + file.slice(start),
      content: contentOf(files.get(file)),
    }));
  return git.world.archives.pack(members);
}
