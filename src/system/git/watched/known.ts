// The last status of each tree, with all that is needed to bring it up to date. A process that lives on remembers it,
// and one that starts afresh finds it in the watcher's folder.
import fs from "node:fs";
import path from "node:path";
import { keepRecent } from "../../collections.ts";
import { orUndefined } from "../../errors.ts";
import { shortHash } from "../../hash.ts";
import type { Runtime } from "../../runtime.ts";
import { writeWhole } from "../../state/files.ts";
import { IN_WATCHER_FOLDER } from "../../watcher-folder.ts";
import { type DirtyPath, DirtyPaths } from "../dirty-paths.ts";
import { IndexEntries, indexStamp } from "../index-entries.ts";
import type { Status } from "../status.ts";
import { checkoutKey, hashSizeOf, type Tree } from "../trees.ts";
import { type StatusSettings, settingsKey } from "./settings.ts";

export interface Known {
  readonly status: Status;
  readonly index: IndexEntries;
  readonly settings: StatusSettings;
  /** The watcher's token from just before the status was made, and the stamps of what else it rests on. */
  readonly token: string;
  readonly stamp: string;
  readonly indexStamp: string;
  /** How many milliseconds git took over the whole tree. */
  readonly took: number;
}

/** Each holds an index. */
const MOST_REMEMBERED = 8;
const remembered = new Map<string, Known>();

const fileIn = (folder: string, runtime: Runtime, tree: Tree): string =>
  path.join(folder, IN_WATCHER_FOLDER.statuses, shortHash(`${checkoutKey(tree)}\0${settingsKey(runtime)}`));

export const remember = (folder: string, runtime: Runtime, tree: Tree, known: Known): void =>
  keepRecent(remembered, fileIn(folder, runtime, tree), known, MOST_REMEMBERED);

export const recall = (folder: string, runtime: Runtime, tree: Tree): Known | undefined =>
  remembered.get(fileIn(folder, runtime, tree));

export function store(folder: string, runtime: Runtime, tree: Tree, { index, status, ...rest }: Known): void {
  const dirty = { tracked: [...status.dirty.tracked.values()], untracked: status.dirty.untracked };
  const text = JSON.stringify({ ...rest, status: { ...status, dirty } });
  orUndefined(() => writeWhole(fileIn(folder, runtime, tree), text, folder));
}

/** The index is not stored, so this serves only while the index is the same. */
export function load(folder: string, runtime: Runtime, tree: Tree): Known | undefined {
  const stored = orUndefined(() => JSON.parse(fs.readFileSync(fileIn(folder, runtime, tree), "utf8")));
  const index = stored?.indexStamp === indexStampOf(tree) ? readIndex(tree) : undefined;
  if (!index || stored.indexStamp !== indexStampOf(tree)) return undefined;
  const { tracked, untracked } = stored.status.dirty;
  const dirty = new DirtyPaths(new Map(tracked.map((row: DirtyPath) => [row.path, row])), untracked);
  return { ...stored, index, status: { ...stored.status, dirty } };
}

export function readIndex({ gitDir, commonDir }: Tree): IndexEntries | undefined {
  const index = IndexEntries.read(path.join(gitDir, "index"), hashSizeOf(commonDir));
  return index?.isWhole ? index : undefined;
}

export const indexStampOf = ({ gitDir }: Tree): string => indexStamp(path.join(gitDir, "index"));
