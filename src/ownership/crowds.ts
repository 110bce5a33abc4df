// A crowd is a folder with thousands of untracked files, such as a build that nobody has ignored. Only some of its files
// are followed. The rest belong to the call that filled the folder, if they have not changed since.
import path from "node:path";
import type { Intent, MadeRecord } from "../store/records.ts";
import type { Repository } from "../store/repository.ts";
import { cached, groupBy, lazy } from "../system/collections.ts";
import type { Status } from "../system/git/status.ts";
import type { Tree } from "../system/git/trees.ts";
import { changeTime, isUnder } from "../system/paths.ts";
import { Makers } from "./makers.ts";

/** Among a manifest's gaps. */
export const CROWDED = "too many untracked files";

const FEWEST_IN_CROWD = 5000;

export interface Untracked {
  /** The innermost folders that hold enough to be a crowd, each with its files. */
  readonly large: ReadonlyMap<string, readonly string[]>;
  readonly others: readonly string[];
  /** The dirty paths that are not untracked. */
  readonly tracked: readonly string[];
}

/** A status that the watcher has brought up to date keeps its map while the same paths are dirty. */
const grouped = new WeakMap<Status["dirty"], Untracked>();

const parentOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf("/")));

export function untrackedIn({ dirty }: Status): Untracked {
  const found = grouped.get(dirty) ?? group(dirty);
  grouped.set(dirty, found);
  return found;
}

function group(dirty: Status["dirty"]): Untracked {
  const [tracked, untracked] = [[] as string[], [] as string[]];
  for (const row of dirty.values())
    if (!row.submodule) (row.untracked && !row.staged ? untracked : tracked).push(row.path);
  if (untracked.length <= FEWEST_IN_CROWD) return { large: new Map(), others: untracked, tracked };
  const byFolder = new Map<string, string[]>(groupBy(untracked, parentOf));
  // The loop also meets the folders that it adds.
  for (const folder of byFolder.keys()) cached(byFolder, parentOf(folder), () => []);
  const large = new Map<string, readonly string[]>();
  for (const [folder, names] of [...byFolder].sort(([a], [b]) => b.length - a.length)) {
    if (names.length > FEWEST_IN_CROWD) large.set(folder, names);
    else if (folder !== "") byFolder.get(parentOf(folder))?.push(...names);
  }
  return { large, tracked, others: large.has("") ? [] : (byFolder.get("") ?? []).sort() };
}

/** Who filled the crowds of a repository. */
export class CrowdMakers {
  private readonly records: () => MadeRecord[];

  constructor(repo: Repository) {
    this.records = lazy(() => new Makers(repo).entries().filter(({ what }) => what === "folder"));
  }

  /** For a file that has no timeline. */
  of(tree: Tree, name: string): MadeRecord | undefined {
    const around = this.records().filter((made) => made.tree === tree.id && isUnder(name, made.key));
    const changedAt = around.length > 0 ? changeTime(path.join(tree.root, name)) : 0;
    return around.findLast(({ since = 0, until = 0 }) => since <= changedAt && changedAt <= until);
  }

  /** What a look would have recorded, had it followed the file then. */
  intentsOn(tree: Tree, name: string): Intent[] {
    return this.of(tree, name)?.by.map((session) => ({ call: "", session, opaque: true, unattended: true })) ?? [];
  }
}
