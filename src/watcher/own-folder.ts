// The watcher's side of its folder: it makes it, keeps it true, and clears away those of watchers that were killed.

import fs from "node:fs";
import path from "node:path";
import { isAbandoned } from "../coordination/process-lock.ts";
import { orUndefined } from "../system/errors.ts";
import { lstat, namesIn, readTextIfAny } from "../system/paths.ts";
import { type ProcessId, pidExists } from "../system/platform/process.ts";
import { runProgram } from "../system/platform/program.ts";
import { SYSTEM } from "../system/platform/system.ts";
import type { Env } from "../system/runtime.ts";
import { removeIfThere, TEMPORARY_SUFFIX, touchIfThere, writeWhole } from "../system/state/files.ts";
import { State } from "../system/state/state.ts";
import { MINUTE } from "../system/time.ts";
import { IN_WATCHER_FOLDER, processOf, watcherFolders } from "../system/watcher-folder.ts";

export class OwnFolder {
  readonly root: string;
  private hasPipe = false;

  /** `name` starts with the process id and the build's. */
  constructor(
    private readonly env: Env,
    name: string,
    process: ProcessId,
  ) {
    this.root = path.join(watcherFolders(env), name);
    removeAbandonedFolders(env);
    // Not as its parent is: whoever can write here can have this user run a program.
    for (const folder of ["", "calls", "cookies", "statuses"]) fs.mkdirSync(path.join(this.root, folder), 0o700);
    new State(this.root).write(IN_WATCHER_FOLDER.process, process);
  }

  path(name: keyof typeof IN_WATCHER_FOLDER): string {
    return path.join(this.root, IN_WATCHER_FOLDER[name]);
  }

  /** True the one time that it makes the pipe, which is once a hook has come through the launcher. */
  makePipeIfWanted(): boolean {
    if (this.hasPipe || !SYSTEM.isPosix || !lstat(path.join(this.root, "../wanted"))) return false;
    this.hasPipe = true;
    return runProgram("mkfifo", ["-m", "600", this.path("pings") + TEMPORARY_SUFFIX], { env: this.env }).status === 0;
  }

  publish(roots: readonly string[]): void {
    const text = roots.flatMap((root) => (root.includes("\n") ? [] : `${root}\n`)).join("");
    if (readTextIfAny(this.path("roots")) !== text) writeWhole(this.path("roots"), text, this.root);
  }

  /** Gives a sign of life, and removes what hooks that were killed have left. */
  tidy(): void {
    touchIfThere(this.path("process"), Date.now());
    for (const name of namesIn(this.path("calls")))
      if (!pidExists(Number.parseInt(name, 10))) removeIfThere(path.join(this.path("calls"), name));
  }

  remove(): void {
    orUndefined(() => fs.rmSync(this.root, { recursive: true, force: true }));
  }
}

export function removeAbandonedFolders(env: Env): void {
  for (const name of namesIn(watcherFolders(env)).filter((each) => each !== "wanted")) {
    const folder = path.join(watcherFolders(env), name);
    const process = processOf(folder);
    const seenAt = lstat(process ? path.join(folder, IN_WATCHER_FOLDER.process) : folder)?.mtimeMs ?? 0;
    const isLeft = process ? isAbandoned({ record: { process }, seenAt }, Date.now()) : Date.now() - seenAt > MINUTE;
    if (isLeft) orUndefined(() => fs.rmSync(folder, { recursive: true, force: true }));
  }
}
