// The changed files that wait for the recorder. Each is copied at once, since it may be replaced before its look.
import fs from "node:fs";
import path from "node:path";
import { cached } from "../system/collections.ts";
import { orUndefined } from "../system/errors.ts";
import type { WatchedTree } from "./watched-tree.ts";

export interface Changed {
  readonly name: string;
  /** Git must be asked whether it is a file to save. */
  readonly isInDoubt: boolean;
  size: number;
  /** Oldest first. */
  readonly copies: { readonly at: number; readonly bytes: Uint8Array; readonly mode: number }[];
}

/** Past this, a file waits without a copy. */
const MOST_BYTES = 16 * 2 ** 20;

export class Backlog {
  private readonly files = new Map<string, Changed>();
  private bytes = 0;

  get size(): number {
    return this.files.size;
  }

  add({ repo, tree }: WatchedTree, name: string, stats: fs.Stats | undefined, isInDoubt: boolean): void {
    const changed = cached(this.files, name, (): Changed => ({ name, isInDoubt, size: 0, copies: [] }));
    changed.size = Math.max(changed.size, stats?.size ?? 0);
    if (!stats?.isFile() || stats.size > Math.min(MOST_BYTES - this.bytes, repo.config.snapshots.maxFileSize)) return;
    const at = repo.runtime.now();
    const bytes = orUndefined(() => fs.readFileSync(path.join(tree.root, name)));
    if (bytes) changed.copies.push({ at, bytes, mode: stats.mode });
    this.bytes += stats.size;
  }

  take(): Changed[] {
    const all = [...this.files.values()];
    this.files.clear();
    this.bytes = 0;
    return all;
  }
}
