// Turns one tree's events into looks. A few files are copied at once and handed to the recorder; many are left to a scan.

import path from "node:path";
import { sweepOf } from "../ownership/worth-saving.ts";
import { timelineFile } from "../store/timelines.ts";
import { gitDirOf, gitIn } from "../system/git/trees.ts";
import { type Changes, treeKey } from "../system/git/watched/cookie.ts";
import type { Finding } from "../system/git/watched/status.ts";
import { lstat, parentOf, withParents } from "../system/paths.ts";
import { reportsEveryChange } from "../system/platform/disks.ts";
import { SECOND } from "../system/time.ts";
import { Allowance } from "./allowance.ts";
import { Backlog } from "./backlog.ts";
import { ChangeLog } from "./change-log.ts";
import { FileFilter } from "./file-filter.ts";
import { Folders } from "./folders.ts";
import { isIndexLocked } from "./record-changes.ts";
import type { Recorder } from "./recorder.ts";
import type { WatchedTree } from "./watched-tree.ts";

export interface TreeWatcherHost {
  /** Runs work only while the watcher still has its repository, and reports a failure. */
  readonly guarded: (work: () => void) => void;
  /** Scans in another process, so that this one stays small and misses nothing meanwhile. */
  readonly scan: (watched: WatchedTree) => Promise<Finding>;
  readonly onEvent: () => void;
  /** Folders or trees have come or gone. */
  readonly onLayoutChange: () => void;
  readonly recorder: Recorder;
}

/** A file is read once it has been still for this long, so that a write is not caught half done. */
const SETTLE = 20;
/** A deletion has nothing to save, and may be the start of `rm -rf` on the whole checkout. So may a flood of events. */
const QUIET = 300;
/** A scan is not put off for longer than this, however busy the tree. */
const LONGEST_WAIT = 10 * SECOND;
/** Linux drops events in silence once 16,384 are waiting, and with them the news of new folders. */
export const MAY_HAVE_OVERFLOWED = 4000;
const MOST_AT_ONCE = 200;
const CHECKED_EVERY = 30 * SECOND;
const MB = 2 ** 20;

export class TreeWatcher {
  readonly folders: Folders;
  private readonly filter: FileFilter;
  private readonly log = new ChangeLog();
  /** Names the folder that is watched, as long as no change in it can have been missed. */
  private key: string | undefined;
  /** A scan has shown that events do not tell all. */
  private hasMissed = false;
  /** When a hook first relied on the events since the last scan. */
  private reliedOnAt: number | undefined;
  /** The time of each path's last event. */
  private readonly pending = new Map<string, number>();
  private readonly deleted = new Set<string>();
  /** The folders that were made since it was last quiet. Each counts as one with all below it. */
  private readonly filling = new Set<string>();
  private readonly backlog = new Backlog();
  private isRecording = false;
  /** How many files have been kept without a look since the last scan. */
  private kept = 0;
  /** A log that grows all the time, or a folder that a build fills, must not keep the watcher busy. */
  private readonly bytesOfFile = new Allowance(20 * MB, MB / 4);
  private readonly filesOfFolder = new Allowance(60, 15);
  private wanted: { since: number; walk: boolean } | undefined;
  private isScanning = false;
  private nextScanAt = 0;
  private events = 0;
  private lastEventAt = 0;
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  constructor(
    readonly watched: WatchedTree,
    private readonly host: TreeWatcherHost,
  ) {
    const { repo, tree } = watched;
    const sweep = sweepOf(repo.runtime, tree);
    this.folders = new Folders(tree, gitIn(repo.runtime, tree), sweep, (name) => this.heard(name));
    this.filter = new FileFilter(watched, this.folders, sweep);
    this.walk();
    this.catchUp(false);
  }

  /** Asks for a scan. With `walk`, the folders are read anew as well. */
  catchUp(walk: boolean): void {
    if (walk) this.key = undefined;
    this.wanted = { since: this.wanted?.since ?? performance.now(), walk: walk || this.wanted?.walk === true };
    this.wake();
  }

  /** The answer to a cookie. Undefined if it is for another tree, or in any doubt. */
  changesSince(key: string, token: string): Changes | undefined {
    if (key !== this.key || this.hasMissed || this.folders.problem) return undefined;
    this.reliedOnAt ??= performance.now();
    // Every scan checks the events against git.
    if (performance.now() - this.reliedOnAt > CHECKED_EVERY) this.catchUp(false);
    const changes = { ...this.log.since(token), unwatched: [...this.folders.unwatched] };
    // A new folder is not watched until it has settled.
    for (const name of this.pending.keys()) this.log.note(name);
    return changes;
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
    this.folders.drop("");
  }

  private heard(name: string | undefined): void {
    this.lastEventAt = performance.now();
    // With a new `.git`, the whole checkout may have been put in the place of the one that is watched.
    if (name === undefined || ++this.events === MAY_HAVE_OVERFLOWED || /(^|\/)\.gitignore$|^\.git$/.test(name))
      this.catchUp(true);
    if (name !== undefined) {
      this.pending.set(name, this.lastEventAt);
      this.log.note(name);
    }
    this.host.onEvent();
    this.wake();
  }

  private wake(): void {
    if (this.isClosed) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.host.guarded(() => this.work());
    }, SETTLE);
  }

  private work(): void {
    const { tree } = this.watched;
    if (!gitDirOf(tree.root)) {
      this.key = undefined;
      this.pending.clear();
      this.host.onLayoutChange();
      return;
    }
    const now = performance.now();
    const still = [...this.pending].flatMap(([name, at]) => (now - at >= SETTLE ? name : []));
    for (const name of still) this.pending.delete(name);
    try {
      const { key } = this;
      // A failure may leave a new folder unwatched.
      this.key = undefined;
      const files = this.filesAmong(still);
      this.key = key;
      this.save(files);
      const isQuiet = now - this.lastEventAt >= QUIET && !isIndexLocked(tree);
      if (isQuiet) this.whenQuiet();
      if (this.wanted && now >= this.nextScanAt && (isQuiet || now - this.wanted.since > LONGEST_WAIT)) this.scan();
    } finally {
      if (this.pending.size + this.deleted.size + this.events > 0 || (this.wanted && !this.isScanning)) this.wake();
    }
  }

  /** Follows folders that have come or gone, and sets deletions aside. */
  private filesAmong(names: readonly string[]): string[] {
    const [files, made]: [string[], string[]] = [[], []];
    for (const name of names) {
      if (name === ".git") continue;
      const isRepository = name.endsWith("/.git");
      const [folder, stats] = [isRepository ? parentOf(name) : name, lstat(path.join(this.watched.tree.root, name))];
      // A folder that was made again has the name of the old one, but not its watch.
      if (this.folders.has(folder)) {
        this.folders.drop(folder);
        this.catchUp(false);
      }
      this.folders.unwatched.delete(folder);
      if (stats?.isDirectory() || isRepository) made.push(folder);
      else if (stats) files.push(name);
      else if (this.deleted.size < MOST_AT_ONCE) this.deleted.add(name);
      else this.catchUp(false);
    }
    if (made.length === 0) return files;
    for (const folder of made) this.filling.add(folder);
    const inside = this.folders.add(made);
    this.host.onLayoutChange();
    return [...files, ...inside];
  }

  private save(names: readonly string[]): void {
    const admitted = names.filter((name) => {
      if (this.filter.isLeftOut(name)) return false;
      const isAdmitted = this.filesOfFolder.use(
        withParents(name).find((part) => this.filling.has(part)) ?? parentOf(name),
        1,
      );
      if (!isAdmitted && !this.folders.ignoredAround(name)) this.catchUp(false);
      return isAdmitted;
    });
    for (const name of admitted) {
      const stats = lstat(path.join(this.watched.tree.root, name));
      if (this.backlog.size >= MOST_AT_ONCE) this.catchUp(false);
      else if (this.bytesOfFile.use(name, stats?.size ?? 0))
        this.backlog.add(this.watched, name, stats, this.filter.isInDoubt(name));
      // An ignored database that a server keeps writing is left to the hooks.
      else if (!this.filter.isIgnored(name)) this.catchUp(false);
    }
    this.record();
  }

  /** One batch at a time, so that a slow look makes the next one larger and not later. */
  private record(): void {
    if (this.isRecording || this.isClosed || this.backlog.size === 0) return;
    this.isRecording = true;
    const mostHeld = Math.max(0, MOST_AT_ONCE - this.kept);
    void this.host.recorder.run("save", this.watched.tree, this.backlog.take(), mostHeld).then((outcome) => {
      this.isRecording = false;
      this.filter.leaveOut(outcome?.leftOut ?? []);
      if (outcome?.isHeld) this.kept += outcome.saved.length;
      // A scan puts held files in order, and makes room.
      if (outcome?.isHeld || outcome?.isFull) this.catchUp(false);
      this.record();
    });
  }

  private whenQuiet(): void {
    const { repo, tree } = this.watched;
    // A file with no timeline was clean, or came and went like an editor's temporary one.
    const known = [...this.deleted].filter((name) => repo.state.has(timelineFile(tree.id, name)));
    this.deleted.clear();
    this.filling.clear();
    this.events = 0;
    for (const allowance of [this.bytesOfFile, this.filesOfFolder]) allowance.prune();
    if (known.length > 0 && !this.wanted) void this.host.recorder.run("look", tree, known);
  }

  private scan(): void {
    if (this.isScanning) return;
    const [{ wanted }, startedAt] = [this, performance.now()];
    [this.wanted, this.reliedOnAt, this.kept, this.isScanning] = [undefined, undefined, 0, true];
    void this.host.scan(this.watched).then((finding) => {
      this.hasMissed ||= finding === "missed";
      if (finding === "differs") this.log.restart();
      // Scans take a fifth of the time at most.
      [this.isScanning, this.nextScanAt] = [false, performance.now() + 4 * (performance.now() - startedAt)];
      if (this.wanted) this.wake();
    });
    this.filter.forget();
    if (!wanted?.walk) return;
    this.walk();
    this.host.onLayoutChange();
  }

  private walk(): void {
    const { root } = this.watched.tree;
    const key = treeKey(root);
    this.folders.walk();
    this.log.restart();
    if (reportsEveryChange(root)) this.key = key;
  }
}
