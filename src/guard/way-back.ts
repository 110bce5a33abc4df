// How lost files come back. A command is offered only for those that it will bring back, and the rest are named.
import path from "node:path";
import type { Loss } from "../ownership/timeline/loss.ts";
import type { Repository } from "../store/repository.ts";
import { restoreLine } from "../store/restore-line.ts";
import { unique } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { isWithin, lstat, upwards } from "../system/paths.ts";
import { listed, shown } from "../system/text.ts";

/** Many are left out, and then all that was lost comes back. */
const MOST_PATHS = 5;

/** Whole sentences. `lead` begins the one with the command. */
export function wayBack(repo: Repository, tree: Tree, snapshot: string, losses: readonly Loss[], lead: string): string {
  const changes = losses.map(({ change }) => change);
  const unsaved = changes.flatMap(({ path, before }) => (before?.skipped ? `${shown(path)} (${before.skipped})` : []));
  const saved = changes.filter(({ before }) => !before?.skipped);
  const filesOf = (isStaged: boolean): string[] =>
    unique(saved.flatMap(({ path: name, staged = false }) => (staged === isStaged ? path.join(tree.root, name) : [])));
  const staged = filesOf(false).length === 0;
  const files = filesOf(staged);
  const obstacles = staged ? [] : unique(files.flatMap((file) => obstacleTo(file, tree) ?? []));
  const line = restoreLine(repo, snapshot, {
    files: files.length <= MOST_PATHS || unsaved.length > 0 ? files : [],
    flags: staged ? ["--yes", "--staged"] : ["--yes"],
  });
  const first = obstacles.length > 0 ? `move ${listed(obstacles.map(shown))} out of the way and ` : "";
  return [
    ...(unsaved.length > 0 ? [`cotenant has no copy of ${listed(unique(unsaved))}.`] : []),
    ...(files.length > 0 ? [`${lead}, ${first}run \`${line}\``] : []),
  ].join(" ");
}

/** `restore` writes over no folder, and through no file or symlink. */
function obstacleTo(file: string, { root }: Tree): string | undefined {
  if (lstat(file)?.isDirectory()) return file;
  const above = [...upwards(path.dirname(file))].filter((folder) => isWithin(folder, root));
  return above.findLast((folder) => lstat(folder)?.isDirectory() === false);
}
