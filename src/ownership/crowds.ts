// A crowd is a folder with thousands of untracked files, such as a build that nobody has ignored. Only some of the files
// that come at once are followed. The rest belong to the call that filled the folder, if they have not changed since.
import path from "node:path";
import type { Intent, MadeRecord } from "../store/records.ts";
import type { Repository } from "../store/repository.ts";
import { cached, lazy } from "../system/collections.ts";
import type { Status } from "../system/git/status.ts";
import type { Tree } from "../system/git/trees.ts";
import { changeTime, isUnder, parentOf } from "../system/paths.ts";
import { Makers } from "./makers.ts";

/** Among a manifest's gaps. */
export const CROWDED = "too many untracked files";

const FEWEST_IN_CROWD = 5000;

export interface Untracked {
  /** The innermost folders that hold enough to be a crowd, each with its files. */
  readonly large: ReadonlyMap<string, readonly string[]>;
  readonly others: readonly string[];
}

/** A status that the watcher has brought up to date keeps its list while the same files are untracked. */
const grouped = new WeakMap<readonly string[], Untracked>();

export function untrackedIn({ dirty: { untracked } }: Status): Untracked {
  if (untracked.length <= FEWEST_IN_CROWD) return { large: new Map(), others: untracked };
  const found = grouped.get(untracked) ?? group(untracked);
  grouped.set(untracked, found);
  return found;
}

function group(untracked: readonly string[]): Untracked {
  const byFolder = new Map<string, string[]>();
  // Most of a folder's files come in a row.
  for (let [start, end] = [0, 0]; start < untracked.length; start = end) {
    const folder = parentOf(untracked[start] ?? "");
    const slash = folder.length || -1;
    while (untracked[end]?.lastIndexOf("/") === slash && untracked[end]?.startsWith(folder)) end++;
    byFolder.set(folder, (byFolder.get(folder) ?? []).concat(untracked.slice(start, end)));
  }
  // The loop also meets the folders that it adds.
  for (const folder of byFolder.keys()) cached(byFolder, parentOf(folder), () => []);
  const large = new Map<string, readonly string[]>();
  for (const [folder, names] of [...byFolder].sort(([a], [b]) => b.length - a.length)) {
    if (names.length > FEWEST_IN_CROWD) large.set(folder, names);
    else if (folder !== "") byFolder.get(parentOf(folder))?.push(...names);
  }
  return { large, others: large.has("") ? [] : (byFolder.get("") ?? []).sort() };
}

/** Those of `names` that were made or replaced after `time`. Only folders that have changed since are looked into. */
export function madeAfter({ root }: Tree, names: readonly string[], time: number): string[] {
  const isLater = (name: string): boolean => changeTime(path.join(root, name)) > time;
  const folders = new Map<string, boolean>();
  return names.filter((name) => cached(folders, parentOf(name), () => isLater(parentOf(name))) && isLater(name));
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
