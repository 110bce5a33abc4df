// What a hook knows of the watcher: whether one runs for this repository and user, and how to start one.
import fs from "node:fs";
import { type HeldByProcess, isAbandoned } from "../coordination/process-lock.ts";
import type { Repository } from "../store/repository.ts";
import { orUndefined } from "../system/errors.ts";
import { startIfDue } from "../system/state/background.ts";
import { makeFolder } from "../system/state/files.ts";
import { Lock, type LockHolder } from "../system/state/lock.ts";
import { shapeOf } from "../system/state/shape.ts";
import { MINUTE, SECOND } from "../system/time.ts";
import { watcherFolders } from "../system/watcher-folder.ts";

export const WATCHER_COMMAND = "watcher";

export interface WatcherRecord extends HeldByProcess {
  /** When its code was installed. A later build takes over from an earlier one, and never the reverse. */
  readonly build: number;
  readonly startedAt: number;
  /** The trees that it watches. Absent until it is ready. */
  readonly trees?: readonly string[];
  readonly folders?: number;
  /** The trees in which it may miss changes. */
  readonly unwatched?: readonly { readonly root: string; readonly why: string }[];
}

export const watcherFolder = (): string => `v2/watcher-${process.getuid?.() ?? "user"}`;

export const watcherLock = ({ state }: Repository): Lock<WatcherRecord> =>
  new Lock(state, watcherFolder(), shapeOf<WatcherRecord>({ process: "object", build: "number" }));

export function runningWatcher(repo: Repository): LockHolder<WatcherRecord> | undefined {
  const holder = watcherLock(repo).holder();
  return holder && !isAbandoned(holder, repo.runtime.now()) ? holder : undefined;
}

/** One that has given no sign of life for a minute is hung. It ends if it wakes. */
export const isToBeReplaced = ({ record, seenAt }: LockHolder<WatcherRecord>, build: number, now: number): boolean =>
  record.build < build || now - seenAt > MINUTE;

/** Gives the watcher that runs already, if it is to stay. */
export function ensureWatcher(repo: Repository): LockHolder<WatcherRecord> | undefined {
  const { runtime, config, state, commonDir } = repo;
  const script = runtime.self?.at(-1);
  if (!config.watch || !script) return undefined;
  const build = Math.floor(fs.statSync(script, { throwIfNoEntry: false })?.ctimeMs ?? 0);
  const running = runningWatcher(repo);
  if (running && !isToBeReplaced(running, build, runtime.now())) return running;
  orUndefined(() => makeFolder(watcherFolders(runtime.env)));
  const args = [WATCHER_COMMAND, commonDir, String(build)];
  // Its working folder is the file system's root, so that it holds no other against removal.
  startIfDue(state, runtime, { name: running ? "watcher-upgrade" : "watcher", every: SECOND, cwd: "/", args });
  return undefined;
}
