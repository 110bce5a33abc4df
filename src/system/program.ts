import { type SpawnSyncOptions, type SpawnSyncReturns, spawnSync } from "node:child_process";
import { constants } from "node:os";
import { codeOf, orUndefined } from "./errors.ts";

export interface ProgramOptions extends SpawnSyncOptions {
  /** The time limit also ends whatever the program has started. The program then has no terminal. */
  readonly ownGroup?: boolean;
}

export type Ran<Output = string> = SpawnSyncReturns<Output> & { readonly timedOut: boolean };

/** How a command ended. */
export type Exit = { readonly status: number } | { readonly signal: NodeJS.Signals };

/** As a shell reports it. */
export const exitStatus = (exit: Exit): number =>
  "status" in exit ? exit.status : 128 + constants.signals[exit.signal];

/** Runs a program and waits for it. At its `timeout` the program is killed. */
export function runProgram<Options extends ProgramOptions>(
  program: string,
  args: readonly string[],
  options: Options,
): Ran<Options extends { encoding: "utf8" } ? string : Buffer>;
export function runProgram(program: string, args: readonly string[], options: ProgramOptions): Ran<string | Buffer> {
  const group = { detached: options.ownGroup && process.platform !== "win32" };
  const ran = spawnSync(program, args, { ...options, ...group, killSignal: "SIGKILL", windowsHide: true });
  if (ran.error && group.detached && ran.pid > 1) orUndefined(() => process.kill(-ran.pid, "SIGKILL"));
  return { ...ran, timedOut: codeOf(ran.error) === "ETIMEDOUT" };
}
