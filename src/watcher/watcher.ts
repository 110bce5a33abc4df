// The watcher's process: one for each repository and user. It saves what changes while no hook looks, tells hooks
// what has changed, and has threads that answer them.

import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { releaseAbandoned } from "../coordination/process-lock.ts";
import { Sessions } from "../sessions/registry.ts";
import { writeJournal } from "../store/journal.ts";
import { openRepository, type Repository } from "../store/repository.ts";
import { cached, uniqueBy } from "../system/collections.ts";
import { messageOf } from "../system/errors.ts";
import { submodulesOf } from "../system/git/submodules.ts";
import { gitDirOf, type Tree, treesOf } from "../system/git/trees.ts";
import { answerCookie, type Changes } from "../system/git/watched/cookie.ts";
import type { Finding } from "../system/git/watched/status.ts";
import { freshId } from "../system/hash.ts";
import { identifyProcess } from "../system/platform/process.ts";
import type { LinkEnd } from "../system/platform/starter-link.ts";
import type { Runtime } from "../system/runtime.ts";
import { State } from "../system/state/state.ts";
import { printable } from "../system/text.ts";
import { MINUTE, SECOND } from "../system/time.ts";
import { watcherFolders } from "../system/watcher-folder.ts";
import { OwnFolder } from "./own-folder.ts";
import { isToBeReplaced, WATCHER_COMMAND, type WatcherRecord, watcherFolder, watcherLock } from "./presence.ts";
import { Recorder } from "./recorder.ts";
import { MAY_HAVE_OVERFLOWED, TreeWatcher, type TreeWatcherHost } from "./tree-watcher.ts";
import { openForWatcher, openTree, type WatchedTree } from "./watched-tree.ts";

const TICK = 5 * SECOND;
/** After `/clear` the next session is there within moments. */
const TICKS_WITH_NO_SESSION = 2;
const COOKIE_PATIENCE = 2 * SECOND;
/** From its message to its ref. A slower commit, or one in another tree, is found at the next tick. */
const COMMIT_TAKES = 300;
const LONGEST_SCAN = 5 * MINUTE;

export interface WatcherProcess {
  /** When its code was installed, and the hash of that code. */
  readonly build: number;
  readonly buildId: string;
  /** Leads to the starter, once hooks are answered. */
  readonly recorderLink: LinkEnd;
  /** Starts answering the hooks that call in this folder. */
  readonly serve: (folder: string) => void;
  readonly exit: () => never;
}

export class Watcher implements TreeWatcherHost {
  readonly recorder: Recorder;
  private readonly token = freshId();
  private readonly repo: Repository;
  private readonly trees = new Map<string, TreeWatcher>();
  private readonly failures = new Set<string>();
  private record: WatcherRecord;
  /** Why no tree's events can be trusted. */
  private problem: string | undefined;
  private ticksAlone = 0;
  private workedAt = Date.now();
  private layoutTimer: NodeJS.Timeout | undefined;
  private readonly scans = new AbortController();

  private folder: OwnFolder | undefined;
  /** How many events have come in this turn of the event loop, in all trees. */
  private burst = 0;

  constructor(
    runtime: Runtime,
    commonDir: string,
    private readonly own: WatcherProcess,
  ) {
    this.repo = openForWatcher(runtime, commonDir);
    this.recorder = new Recorder(
      { home: commonDir, self: runtime.self, link: own.recorderLink },
      { onFailure: (message) => this.guarded(() => this.log(printable(message, 300))), onExit: () => this.stop() },
    );
    this.record = { process: identifyProcess(process.pid), build: own.build, startedAt: runtime.now() };
  }

  start(): void {
    const { state, runtime } = this.repo;
    const lock = watcherLock({ ...this.repo, state: new State(state.root, state.path("chores")) });
    const holder = releaseAbandoned(lock, runtime.now());
    if (holder && isToBeReplaced(holder, this.record.build, runtime.now())) lock.release(holder.token);
    if (!lock.take(this.token, this.record)) this.own.exit();
    this.watchOwnLock();
    this.guarded(() => this.openFolder());
    this.guarded(() => this.followTrees());
    setInterval(() => this.guarded(() => this.tick()), TICK);
  }

  stop(): never {
    this.scans.abort();
    this.folder?.remove();
    watcherLock(this.repo).release(this.token);
    return this.own.exit();
  }

  guarded(work: () => void): void {
    if (!this.hasRepository()) this.stop();
    // After a suspend, events may have been dropped. A long walk is no suspend, or each would call for the next.
    if (Date.now() - this.workedAt > 3 * TICK) for (const watcher of this.trees.values()) watcher.catchUp(true);
    try {
      work();
    } catch (error) {
      if (!this.hasRepository()) this.stop();
      this.log(printable(messageOf(error), 300));
    }
    this.workedAt = Date.now();
  }

  scan({ tree }: WatchedTree): Promise<Finding> {
    const { runtime, commonDir } = this.repo;
    const [program = "", ...start] = runtime.self ?? [];
    const options = { env: runtime.env, timeout: LONGEST_SCAN, signal: this.scans.signal, windowsHide: true };
    return new Promise((resolve) => {
      execFile(program, [...start, WATCHER_COMMAND, commonDir, "scan", tree.root], options, (error, stdout, stderr) => {
        if (error && gitDirOf(tree.root)) this.guarded(() => this.log(printable(stderr || error.message, 300)));
        resolve(stdout as Finding);
      });
    });
  }

  /** All trees share one queue, and an overflow shows only as a great many events at once. */
  onEvent(): void {
    if (this.burst++ === 0) setImmediate(() => (this.burst = 0));
    if (this.burst === MAY_HAVE_OVERFLOWED) for (const watcher of this.trees.values()) watcher.catchUp(true);
  }

  onLayoutChange(): void {
    this.layoutTimer ??= setTimeout(() => {
      this.layoutTimer = undefined;
      this.guarded(() => this.followTrees());
    }, 100);
  }

  private hasRepository(): boolean {
    const { state, commonDir } = this.repo;
    return state.has(`${watcherFolder()}/${this.token}.json`) && fs.existsSync(path.join(commonDir, "HEAD"));
  }

  private openFolder(): void {
    const { runtime } = this.repo;
    // The hook has made it. If it has gone since, the home folder may be going too.
    if (!fs.existsSync(watcherFolders(runtime.env))) return;
    const name = [process.pid, this.own.buildId, this.token].join(".");
    const folder = new OwnFolder(runtime.env, name, this.record.process);
    this.folder = folder;
    if (folder.makePipeIfWanted()) this.own.serve(folder.root);
    const changesOf = (key: string, token: string): Changes | undefined =>
      this.problem ? undefined : [...this.trees.values()].flatMap((tree) => tree.changesSince(key, token) ?? [])[0];
    const watch = fs.watch(folder.path("cookies"), (_, cookie) => {
      // The next hook starts a watcher that can be reached.
      if (cookie === path.basename(folder.path("cookies"))) this.stop();
      if (cookie) answerCookie(path.join(folder.path("cookies"), cookie), changesOf);
    });
    watch.on("error", () => this.stop());
  }

  /** Tells at once of a successor or of the repository's removal. Its first event is also the proof that events come. */
  private watchOwnLock(): void {
    let hasHeard = false;
    const check = (): unknown => hasHeard || this.distrust("the file system sends no events");
    try {
      const watch = fs.watch(this.repo.state.path(watcherFolder()), () => this.guarded(() => (hasHeard = true)));
      watch.on("error", () => this.guarded(() => undefined));
      watcherLock(this.repo).touch(this.token, this.repo.runtime.now());
      // After a long walk the timer is due before any event has been read.
      setTimeout(() => setImmediate(check), COOKIE_PATIENCE);
    } catch {
      // Each tree meets the same limit, and says so.
    }
    for (const folder of ["", "worktrees"].map((name) => path.join(this.repo.commonDir, name)))
      this.watchForTrees(folder);
  }

  private watchForTrees(folder: string): void {
    try {
      const onEvent = (_: unknown, name: string | null): void => {
        if (folder !== this.repo.commonDir) this.onLayoutChange();
        else if (name === "worktrees") {
          this.watchForTrees(path.join(folder, name));
          this.onLayoutChange();
        } else if (name === "COMMIT_EDITMSG") setTimeout(() => this.keepCommits(), COMMIT_TAKES);
      };
      const watch = fs.watch(folder, onEvent).on("error", () => watch.close());
    } catch {
      // The next tick finds a new tree too.
    }
  }

  private distrust(why: string): void {
    this.problem = why;
    this.onLayoutChange();
  }

  /** Every tree of the repository, and the submodules in them. */
  private followTrees(): void {
    const { runtime, commonDir } = this.repo;
    const wanted = new Map<string, Tree>(treesOf(commonDir).map((tree) => [tree.root, tree]));
    for (const [root, tree] of wanted) {
      if (!gitDirOf(root)) continue;
      const { folders } = cached(this.trees, root, () => new TreeWatcher(openTree(runtime, tree, commonDir), this));
      for (const inner of submodulesOf(tree, (name) => folders.nested.has(name))) wanted.set(inner.root, inner);
    }
    for (const [root, watcher] of this.trees) {
      if (wanted.has(root) && gitDirOf(root)) continue;
      watcher.close();
      this.trees.delete(root);
    }
    this.publish();
  }

  private publish(): void {
    const all = [...this.trees].map(([root, { folders }]) => ({ root, why: this.problem ?? folders.problem, folders }));
    const record = {
      ...this.record,
      trees: all.map(({ root }) => root),
      folders: all.reduce((sum, { folders }) => sum + folders.count, 0),
      unwatched: all.flatMap(({ root, why }) => (why ? { root, why } : [])),
    };
    this.folder?.publish(record.trees);
    if (JSON.stringify(record) !== JSON.stringify(this.record)) watcherLock(this.repo).update(this.token, record);
    this.record = record;
  }

  private tick(): void {
    const { runtime, commonDir } = this.repo;
    const fresh = openRepository(runtime, commonDir);
    const sessions = new Sessions(fresh);
    this.ticksAlone = sessions.active().length > 0 ? 0 : this.ticksAlone + 1;
    if (!fresh.config.watch || this.ticksAlone >= TICKS_WITH_NO_SESSION) this.stop();
    // A watcher whose recorder hangs gives no sign of life, and is replaced.
    void this.keepCommits().then(() => this.guarded(() => watcherLock(this.repo).touch(this.token, runtime.now())));
    this.folder?.tidy();
    if (this.folder?.makePipeIfWanted()) this.own.serve(this.folder.root);
    this.followTrees();
    for (const { watched } of this.trees.values()) void this.recorder.run("checkpoint", watched.tree);
  }

  private keepCommits(): Promise<unknown> {
    const trees = [...this.trees.values()].map(({ watched }) => watched.tree);
    return Promise.all(
      uniqueBy(trees, ({ commonDir }) => commonDir).map((tree) => this.recorder.run("keepCommits", tree)),
    );
  }

  /** Once for each cause, since the next event may fail in the same way. */
  private log(message: string): void {
    if (this.failures.has(message) || this.failures.size > 100) return;
    this.failures.add(message);
    const doing = "watch for changes";
    try {
      writeJournal(this.repo.state, {
        type: "error",
        at: this.repo.runtime.now(),
        doing,
        message,
        summary: `could not ${doing}: ${message}`,
      });
    } catch {
      // The failure may be that nothing can be written.
    }
  }
}
