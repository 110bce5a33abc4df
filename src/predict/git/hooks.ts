// The hooks that a commit starts. Whether they let it through is never worked out: both cases are judged.

import { lstat } from "../../system/paths.ts";
import { SYSTEM } from "../../system/platform/system.ts";
import { shellWord } from "../../system/text.ts";
import { HOLE, type Word, wordOf } from "../shell/words.ts";
import type { Listing } from "../world/listing.ts";
import type { GitRun } from "./run.ts";

/** Git passes over a hook that is not executable. Windows has no such mode, and the line itself may set it. */
function isExecutable(hook: string, { world }: GitRun): boolean {
  const file = world.resolve(hook);
  return !SYSTEM.isPosix || world.overlay.isTouched(file) || ((lstat(file)?.mode ?? 0) & 0o111) !== 0;
}

export function runHooks(git: GitRun, hooks: readonly string[], index = git.setup.variable("GIT_INDEX_FILE")): void {
  const { world, setup, checkout } = git;
  const { source = "", inScript } = world.log.step.command ?? {};
  for (const file of hooks.filter((hook) => isExecutable(hook, git))) {
    if (world.skipsHooks || inScript?.isInHook) {
      world.note({ kind: "opaque", cwd: checkout.root });
      continue;
    }
    const env = new Map<string, Word>(setup.env).set("GIT_ARGUMENT", wordOf(HOLE));
    if (index) env.set("GIT_INDEX_FILE", index);
    const line = `${shellWord(file)} "$GIT_ARGUMENT"`;
    const position = { script: { file, text: "" }, caller: inScript?.caller ?? source, depth: inScript?.depth ?? 0 };
    world.runLine?.(line, checkout.root, env, { ...position, isInHook: true });
    // The hook's own git commands have left the checkout on its usual index.
    checkout.useIndex(index && setup.pathOf(index));
  }
}

/** For a commit of named paths, the hooks get an index of their own that holds `files`. Returns what they leave in it. */
export function runHooksOn(files: Listing, git: GitRun, hooks: readonly string[]): Listing {
  if (hooks.length === 0) return files;
  const { checkout, setup } = git;
  const [index, usual] = [checkout.commitIndex, setup.variable("GIT_INDEX_FILE")];
  checkout.useIndex(index);
  checkout.index.files = files;
  runHooks(git, hooks, wordOf(index));
  const left = checkout.index.files;
  checkout.useIndex(usual && setup.pathOf(usual));
  return left;
}
