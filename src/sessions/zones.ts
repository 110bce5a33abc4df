import path from "node:path";
import type { Repository, Scope } from "../store/repository.ts";
import { primaryTree, treeAt, treesOf } from "../system/git/trees.ts";
import { canonical, lstat, readTextIfAny, upwards } from "../system/paths.ts";
import type { SessionRecord } from "./session.ts";

/** A tree in the guard's sense: git's working tree, or a lane that a marker file sets apart. */
export interface Zone {
  readonly root: string;
  readonly isolated: boolean;
  readonly marker?: string;
}

/** The innermost zone that holds a canonical path. A lane may lie inside a checkout, or hold several clones. */
export function zoneAt({ config, runtime }: Scope, start: string): Zone | undefined {
  const tree = treeAt(start, runtime.env);
  for (const folder of upwards(start)) {
    const marker = config.markers.map((name) => path.join(folder, name)).find((file) => lstat(file)?.isFile());
    if (marker) return { root: folder, isolated: true, marker };
    if (folder === tree?.root && tree.linked) return { root: folder, isolated: true };
  }
  return tree && { root: tree.root, isolated: false };
}

/** Whether the zone's marker has this session's name or id as `OWNER_SESSION=`. Tools shorten ids, so a prefix will do. */
export function markerNames({ marker }: Zone, { sessionId, name, title }: SessionRecord): boolean {
  const text = marker ? readTextIfAny(marker) : undefined;
  const [, inQuotes, bare] =
    /^\W*(?:export\s+)?OWNER_SESSION[ \t]*=[ \t]*(?:["']([^"'\n]*)|([^#\n]*))/m.exec(text ?? "") ?? [];
  const owner = (inQuotes ?? bare)?.trim();
  return !!owner && (owner === name || owner === title || owner.startsWith(sessionId) || sessionId.startsWith(owner));
}

export const slugOf = (name: string): string =>
  name
    .replace(/[^\p{L}\p{N}_.]+/gu, "-")
    .slice(0, 60)
    .replace(/^[-.]+|[-.]+$/g, "") || "tree";

/** The folder for the tree that a session moves to, unless that goes beside the primary one. */
export function movesFolder({ config, commonDir }: Repository, session: SessionRecord | undefined): string | undefined {
  const primary = session?.treesIn && primaryTree(commonDir);
  return config.worktrees.folder ?? (primary ? path.join(primary.root, session.treesIn) : undefined);
}

/** Where a branch's tree goes: `shop-fix-cart` beside `shop`, so that paths such as `../lib` mean the same in both. */
export function folderFor(configured: string | undefined, commonDir: string, branch: string): string {
  const slug = slugOf(branch);
  if (configured) return path.join(canonical(configured), slug);
  const home = primaryTree(commonDir)?.root ?? commonDir;
  const name = path.basename(home).replace(/\.git$|^\.bare$/, "");
  // Beside a submodule would be inside its parent's checkout.
  const [, outermost = home] = /^(.*?)[\\/]\.git[\\/](?:worktrees[\\/][^\\/]+[\\/])?modules[\\/]/.exec(commonDir) ?? [];
  return path.join(path.dirname(outermost), name ? `${name}-${slug}` : slug);
}

/** That folder or, if it is taken, the first with a number after it that is not. */
export function freeFolderFor(configured: string | undefined, commonDir: string, branch: string): string {
  const wanted = folderFor(configured, commonDir, branch);
  const registered = treesOf(commonDir).map(({ root }) => root);
  let root = wanted;
  for (let number = 2; lstat(root) || registered.includes(root); number++) root = `${wanted}-${number}`;
  return root;
}
