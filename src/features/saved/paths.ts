// Which saved file a path on the command line means.
import { UserError } from "../../system/errors.ts";
import type { Tree } from "../../system/git/trees.ts";
import { canonical, relativeTo } from "../../system/paths.ts";
import { shown } from "../../system/text.ts";
import { absolutePath, treeHolding } from "../shared/requester.ts";
import type { Saved } from "./saved.ts";
import { differs, onDisk } from "./saved-version.ts";

/** An edit through a symlink changes its target. So a link stands for that, unless the link itself was once different. */
export function pathMeant(saved: Saved, given: string): string {
  const file = absolutePath(saved.repo, given);
  const target = canonical(file);
  const tree = treeHolding(saved.repo, file);
  if (target === file || !tree || hasBeenDifferent(saved, tree, relativeTo(tree.root, file))) return file;
  const isKnown = saved.sightings(tree.id, relativeTo(tree.root, target)).length > 0;
  return isKnown ? target : file;
}

function hasBeenDifferent(saved: Saved, tree: Tree, path: string): boolean {
  const now = onDisk(saved.contents, { tree, path });
  return saved.sightings(tree.id, path).some(({ version }) => version && differs(version, now));
}

export const inNoTree = (given: string): UserError =>
  new UserError(`${shown(given)} is in no tree of this repository`, "Run this inside the repository that held it.");
