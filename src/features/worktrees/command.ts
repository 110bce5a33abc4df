import { spawn } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { UserError } from "../../system/errors.ts";
import { withoutGitRedirection } from "../../system/git/run.ts";
import { pidExists } from "../../system/process.ts";
import { exitStatus } from "../../system/program.ts";
import type { Env } from "../../system/runtime.ts";

/** A signal ended the work, and the half-made tree has been removed. */
export class Interrupted extends UserError {
  constructor(readonly signal: NodeJS.Signals) {
    super(`interrupted by ${signal}`);
  }
}

/** `interruption` is aborted with a signal's name. The delay lets Node deliver a signal that came meanwhile. */
export async function checkInterruption(interruption: AbortSignal | undefined): Promise<void> {
  await delay(1);
  if (interruption?.aborted) throw new Interrupted(interruption.reason);
}

/** Runs a shell line with its output on stderr, so that stdout stays the caller's. Gives its exit status. */
export function runShellLine(line: string, cwd: string, env: Env, interruption?: AbortSignal): Promise<number> {
  // In a group of its own, so that a signal reaches whatever the shell has started.
  const detached = process.platform !== "win32";
  const child = spawn(line, { cwd, env: envFor(cwd, env), shell: true, stdio: ["ignore", 2, 2], detached });
  const passOn = (): void => {
    if (detached && child.pid && pidExists(child.pid)) process.kill(-child.pid, interruption?.reason);
    else child.kill();
  };
  interruption?.addEventListener("abort", passOn);
  return new Promise<number>((resolve, reject) => {
    child.on("exit", (status, signal) => resolve(signal ? exitStatus({ signal }) : (status ?? 0)));
    child.on("error", reject);
  }).finally(() => interruption?.removeEventListener("abort", passOn));
}

/** A git hook's `GIT_DIR` would send the command's git back to the tree that cotenant was started in. */
export const envFor = (root: string, env: Env): Env => ({ ...withoutGitRedirection(env), PWD: root });
