import path from "node:path";
import type { Scope } from "../store/repository.ts";
import { treeAt } from "../system/git/trees.ts";
import { lstat, readTextIfAny, upwards } from "../system/paths.ts";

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

/** Whether the zone's marker says `OWNER_SESSION=` this id. Tools shorten ids, so either may be a prefix of the other. */
export function markerNames({ marker }: Zone, sessionId: string): boolean {
  const text = marker ? readTextIfAny(marker) : undefined;
  const owner = /^\W*(?:export\s+)?OWNER_SESSION\s*=\s*["']?([^\s"']+)/m.exec(text ?? "")?.[1];
  return owner !== undefined && (owner.startsWith(sessionId) || sessionId.startsWith(owner));
}
