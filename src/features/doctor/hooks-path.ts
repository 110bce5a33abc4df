// `core.hooksPath` is shared by all trees. If it is absolute, every tree runs the git hooks of one checkout.
import path from "node:path";
import { type Check, couldNotRun, problem, warning } from "../../system/check.ts";
import { gitIn } from "../../system/git/head.ts";
import { type Tree, treeAt, treesOf } from "../../system/git/trees.ts";
import { canonical, isWithin, lstat, relativeTo } from "../../system/paths.ts";
import { withDeadline } from "../../system/runtime.ts";
import { listed, shellLine, shellWord, shown } from "../../system/text.ts";
import type { DoctorContext } from "./context.ts";

export function checkHooksPath({ runtime, tree, loaded }: DoctorContext, hasGit: boolean): Check[] {
  if (!tree) return [];
  if (!hasGit) return [couldNotRun("hooks-path", "core.hooksPath cannot be read without a working git")];
  const trees = treesOf(tree.commonDir).filter(({ root }) => lstat(root));
  const git = gitIn(withDeadline(runtime, loaded.config.deadline), tree);
  const [origin, value] = git.ask(["config", "-z", "--show-scope", "--path", "core.hooksPath"])?.split("\0") ?? [];
  if (!value || origin === "worktree") return [];
  if (!path.isAbsolute(value)) return missingHooks(value, trees);

  const folder = canonical(value);
  const owner = treeAt(folder);
  if (owner?.commonDir !== tree.commonDir || isWithin(folder, tree.commonDir)) return [];
  const relative = relativeTo(owner.root, folder) || ".";
  const harm = `core.hooksPath is ${shown(value)}, so every worktree runs the hooks of that one checkout`;
  const finding = trees.length > 1 ? problem : warning;
  if (lacking(relative, trees).length > 0)
    return [finding("hooks-path", harm, `Hand off with this as each hook's first command: \`${handOff(relative)}\``)];
  const args = ["config", "--local", "--", "core.hooksPath", relative];
  const fix = `Hand off to each tree's own: \`${shellLine(["git", ...args])}\``;
  return [finding("hooks-path", harm, fix, () => gitIn(runtime, tree).text(args))];
}

const lacking = (relative: string, trees: readonly Tree[]): Tree[] =>
  trees.filter(({ root }) => !lstat(path.join(root, relative)));

/** A first line for a git hook, which runs the current tree's own copy of the hook if there is one. */
const handOff = (relative: string): string =>
  `own="$(git rev-parse --show-toplevel)"/${shellWord(relative)}/"\${0##*/}"; if [ -x "$own" ] && ! [ "$own" -ef "$0" ]; then exec "$own" "$@"; fi`;

function missingHooks(relative: string, trees: readonly Tree[]): Check[] {
  const without = lacking(relative, trees);
  if (without.length === 0 || without.length === trees.length) return [];
  return [
    warning(
      "hooks-path",
      `core.hooksPath is ${shown(relative)}, and no git hook runs in the trees that lack it: ${listed(without.map(({ root }) => shown(root)))}`,
      'Commit that folder, or make it in each tree, as "worktrees.setup" can.',
    ),
  ];
}
