import fs from "node:fs";
import { lazy, unique } from "../system/collections.ts";
import { isMissing, orUndefined } from "../system/errors.ts";
import { readObjects } from "../system/git/objects.ts";
import { gitOf, objectFormat } from "../system/git/trees.ts";
import { lstat } from "../system/paths.ts";
import { isOtherSpelling, modeInGit } from "../system/platform/identity.ts";
import { State } from "../system/state/state.ts";
import { pause } from "../system/time.ts";
import { IgnoredFiles } from "./ignored-files.ts";
import { share } from "./mirror.ts";
import { looseName, ObjectStore } from "./object-store.ts";
import { noteStored } from "./room.ts";
import type { Repository } from "./scope.ts";
import type { Version } from "./version.ts";

export const STORE = "store.git";

/** In the backup: a state folder of its own, whose store has the contents of ignored files. */
export const IGNORED = "ignored";

const BLOCK = 4096;
const LONGEST_SAVE = 100;
const POLL = 5;

export const ignoredStateOf = ({ backup }: Repository): State => new State(backup.path(IGNORED), backup.anchor);

export const storeOf = (repo: Repository, state: State = repo.state): ObjectStore =>
  new ObjectStore(state.path(STORE), objectFormat(repo.commonDir), state.anchor);

/** File contents by id, from the disk, cotenant's stores or the user's repository. It keeps what it has read. */
export class Contents {
  readonly repo: Repository;
  readonly ignored: IgnoredFiles;
  private readonly store: ObjectStore;
  private readonly ignoredStore: () => ObjectStore;
  private readonly unkept = new Set<string>();
  private readonly held = new Map<string, Buffer | undefined>();

  constructor(repo: Repository) {
    this.repo = repo;
    this.ignored = new IgnoredFiles(repo);
    this.store = storeOf(repo);
    this.ignoredStore = lazy(() => storeOf(repo, ignoredStateOf(repo)));
  }

  /** A file as it is now, without saving it. A folder counts as no file. */
  look(file: string): Version | null {
    return this.versionOf(file, (bytes) => this.hold(bytes));
  }

  /** As `look`, for a verdict. A save in place empties the file and fills it block by block, and hides its lines meanwhile. */
  lookOnceWritten(file: string): Version | null {
    const version = this.look(file);
    const size = version ? this.held.get(version.blob)?.length : undefined;
    if (size === undefined || size % BLOCK !== 0) return version;
    const mayBeHalfWritten = (stats: fs.Stats | undefined): boolean =>
      stats !== undefined && stats.size % BLOCK === 0 && Date.now() - stats.ctimeMs < LONGEST_SAVE;
    for (let waited = 0; waited < LONGEST_SAVE && mayBeHalfWritten(lstat(file)); waited += POLL) pause(POLL);
    return lstat(file)?.size === size ? version : this.look(file);
  }

  /** A file as it is now, saved. */
  save(file: string): Version | null {
    return this.versionOf(file, (bytes) => this.put(bytes, file));
  }

  /** A regular file as it was when it had these bytes and this mode, saved. */
  saveCopy(file: string, bytes: Buffer, mode: number): Version | null {
    if (isOtherSpelling(file)) return null;
    // The rule that ignored it may have gone with it.
    const isIgnored = this.ignored.has(file) || !lstat(file);
    return this.versionWith(file, this.putAs(bytes, isIgnored), mode);
  }

  /** Makes bytes readable by their id for as long as this object lives. */
  hold(bytes: Buffer): string {
    const id = this.store.idOf(bytes);
    this.held.set(id, bytes);
    return id;
  }

  /** `file` is the absolute path of the file that the bytes are from or for, if any. */
  put(bytes: Buffer, file?: string): string {
    return this.putAs(bytes, file !== undefined && this.ignored.has(file));
  }

  /** Whether a blob is stored and not yet packed. */
  has(id: string): boolean {
    return this.looseSize(id) !== undefined;
  }

  /** Whether a blob is known to be larger than this without being read. */
  exceeds(id: string, size: number): boolean {
    return !this.held.has(id) && (this.looseSize(id) ?? 0) > size;
  }

  read(id: string): Buffer | undefined {
    this.prefetch([id]);
    return this.held.get(id);
  }

  /** Reads many at once, for the price of one git process at each place that has some. */
  prefetch(ids: readonly string[]): void {
    const missing = (): string[] => wanted.filter((id) => !this.held.get(id));
    const wanted = unique(ids).filter((id) => /^[0-9a-f]{40,64}$/.test(id) && !this.held.has(id));
    for (const id of wanted) this.held.set(id, this.store.readLoose(id) ?? this.ignoredStore().readLoose(id));
    const readFrom = (gitDir: string): void => {
      for (const [id, bytes] of readObjects(gitOf(this.repo.runtime, gitDir), missing())) this.held.set(id, bytes);
    };
    if (missing().length > 0) readFrom(this.repo.commonDir);
    if (missing().length > 0 && this.store.hasPacks()) readFrom(this.store.gitDir);
    if (missing().length > 0 && this.ignoredStore().hasPacks()) readFrom(this.ignoredStore().gitDir);
  }

  private putAs(bytes: Buffer, isIgnored: boolean): string {
    const { repo } = this;
    const id = this.store.idOf(bytes);
    if (isIgnored) {
      // With no backup to write to, an ignored file's content is kept nowhere.
      const size = orUndefined(() => this.ignoredStore().put(bytes, id));
      noteStored(repo, size ?? 0);
      if (size === undefined && this.looseSize(id) === undefined) this.unkept.add(id);
      return id;
    }
    noteStored(repo, this.store.put(bytes, id));
    if (repo.state.backup) orUndefined(() => share(repo.state, repo.backup, `${STORE}/${looseName(id)}`));
    return id;
  }

  private looseSize(id: string): number | undefined {
    return this.store.looseSize(id) ?? this.ignoredStore().looseSize(id);
  }

  private versionOf(file: string, identify: (bytes: Buffer) => string): Version | null {
    const stats = lstat(file);
    if (!stats || stats.isDirectory() || isOtherSpelling(file)) return null;
    if (!stats.isFile() && !stats.isSymbolicLink()) return unsaved(stats, "not a regular file");
    if (stats.size > this.repo.config.snapshots.maxFileSize) return unsaved(stats, "over the size cap");
    const bytes = bytesOf(file, stats);
    if (bytes === "vanished") return null;
    if (bytes === "unreadable") return unsaved(stats, bytes);
    return this.versionWith(file, identify(bytes), stats.mode);
  }

  private versionWith(file: string, blob: string, modeOnDisk: number): Version {
    const mode = !isLink(modeOnDisk) && modeInGit(file);
    return {
      blob,
      ...modesOf(modeOnDisk),
      ...(mode && { mode }),
      ...(this.unkept.has(blob) && { skipped: "ignored, and the backup cannot be written" }),
    };
  }
}

export const unsaved = (stats: fs.Stats, why: string): Version => ({
  blob: `unsaved:${stats.size}:${stats.mtimeMs}`,
  ...modesOf(stats.mode),
  skipped: why,
});

const isLink = (mode: number): boolean => (mode & fs.constants.S_IFMT) === fs.constants.S_IFLNK;

function modesOf(mode: number): Pick<Version, "mode" | "perm"> {
  if (isLink(mode)) return { mode: "120000" };
  return { mode: mode & 0o100 ? "100755" : "100644", perm: mode & 0o7777 };
}

function bytesOf(file: string, stats: fs.Stats): Buffer | "vanished" | "unreadable" {
  try {
    return stats.isSymbolicLink() ? fs.readlinkSync(file, "buffer") : fs.readFileSync(file);
  } catch (error) {
    return isMissing(error) ? "vanished" : "unreadable";
  }
}
