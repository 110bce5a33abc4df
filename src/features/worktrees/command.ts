import { setTimeout as delay } from "node:timers/promises";
import { UserError } from "../../system/errors.ts";
import { withoutGitRedirection } from "../../system/git/run.ts";
import { exitStatus } from "../../system/platform/program.ts";
import { startShellLine } from "../../system/platform/start.ts";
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
  const { child, stop } = startShellLine(line, { cwd, env: envFor(cwd, env), stdio: ["ignore", 2, 2] });
  const passOn = (): void => stop(interruption?.reason);
  interruption?.addEventListener("abort", passOn);
  return new Promise<number>((resolve, reject) => {
    child.on("exit", (status, signal) => resolve(signal ? exitStatus({ signal }) : (status ?? 0)));
    child.on("error", reject);
  }).finally(() => interruption?.removeEventListener("abort", passOn));
}

/** A git hook's `GIT_DIR` would send the command's git back to the tree that cotenant was started in. */
export const envFor = (root: string, env: Env): Env => ({ ...withoutGitRedirection(env), PWD: root });
