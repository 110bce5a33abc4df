import fs from "node:fs";
import { unique } from "../system/collections.ts";
import { isMissing } from "../system/errors.ts";
import { readObjects } from "../system/git/objects.ts";
import { gitOf, objectFormat } from "../system/git/trees.ts";
import { lstat } from "../system/paths.ts";
import { ObjectStore } from "./object-store.ts";
import type { Repository } from "./scope.ts";
import type { Version } from "./version.ts";

export const STORE = "store.git";

export const storeOf = (repo: Repository): ObjectStore =>
  new ObjectStore(repo.state.path(STORE), objectFormat(repo.commonDir), repo.state.anchor);

/** File contents by id, from the disk, cotenant's store or the user's repository. It keeps what it has read. */
export class Contents {
  private readonly store: ObjectStore;
  private readonly held = new Map<string, Buffer | undefined>();

  constructor(readonly repo: Repository) {
    this.store = storeOf(repo);
  }

  /** A file as it is now, without saving it. A folder counts as no file. */
  look(file: string): Version | null {
    return this.versionOf(file, (bytes) => this.hold(bytes));
  }

  /** A file as it is now, saved. */
  save(file: string): Version | null {
    return this.versionOf(file, (bytes) => this.put(bytes));
  }

  /** Makes bytes readable by their id for as long as this object lives. */
  hold(bytes: Buffer): string {
    const id = this.store.idOf(bytes);
    this.held.set(id, bytes);
    return id;
  }

  put(bytes: Buffer): string {
    return this.store.put(bytes);
  }

  read(id: string): Buffer | undefined {
    this.prefetch([id]);
    return this.held.get(id);
  }

  /** Reads many at once, for the price of one git process at each place that has some. */
  prefetch(ids: readonly string[]): void {
    const missing = (): string[] => wanted.filter((id) => !this.held.get(id));
    const wanted = unique(ids).filter((id) => /^[0-9a-f]{40,64}$/.test(id) && !this.held.has(id));
    for (const id of wanted) this.held.set(id, this.store.readLoose(id));
    for (const gitDir of [this.repo.commonDir, this.store.gitDir]) {
      if (missing().length === 0 || (gitDir === this.store.gitDir && !this.store.hasPacks())) return;
      for (const [id, bytes] of readObjects(gitOf(this.repo.runtime, gitDir), missing())) this.held.set(id, bytes);
    }
  }

  private versionOf(file: string, identify: (bytes: Buffer) => string): Version | null {
    const stats = lstat(file);
    if (!stats || stats.isDirectory()) return null;
    if (!stats.isFile() && !stats.isSymbolicLink()) return unsaved(stats, "not a regular file");
    if (stats.size > this.repo.config.snapshots.maxFileSize) return unsaved(stats, "over the size cap");
    const bytes = bytesOf(file, stats);
    if (bytes === "vanished") return null;
    return bytes === "unreadable" ? unsaved(stats, bytes) : { blob: identify(bytes), ...modesOf(stats) };
  }
}

export const unsaved = (stats: fs.Stats, why: string): Version => ({
  blob: `unsaved:${stats.size}:${stats.mtimeMs}`,
  ...modesOf(stats),
  skipped: why,
});

function modesOf(stats: fs.Stats): Pick<Version, "mode" | "perm"> {
  if (stats.isSymbolicLink()) return { mode: "120000" };
  return { mode: stats.mode & 0o100 ? "100755" : "100644", perm: stats.mode & 0o7777 };
}

function bytesOf(file: string, stats: fs.Stats): Buffer | "vanished" | "unreadable" {
  try {
    return stats.isSymbolicLink() ? fs.readlinkSync(file, "buffer") : fs.readFileSync(file);
  } catch (error) {
    return isMissing(error) ? "vanished" : "unreadable";
  }
}
