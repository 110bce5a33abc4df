import { type SpawnSyncOptions, type SpawnSyncReturns, spawnSync } from "node:child_process";
import { constants } from "node:os";
import path from "node:path";
import { codeOf, orUndefined } from "../errors.ts";
import { findProgram } from "./find-program.ts";
import { killTree } from "./processes/kill.ts";
import { SYSTEM } from "./system.ts";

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
  const found = options.shell || path.isAbsolute(program) ? program : findProgram(program, options.env ?? process.env);
  const [detached, began] = [options.ownGroup && SYSTEM.isPosix, Date.now()];
  // One that is not found fails as any missing file does.
  const file = found ?? path.join(path.dirname(process.execPath), "not-found", program);
  const ran = spawnSync(file, args, { ...options, ...{ detached }, killSignal: "SIGKILL", windowsHide: true });
  if (ran.error && options.ownGroup && ran.pid > 1) {
    if (detached) orUndefined(() => process.kill(-ran.pid, "SIGKILL"));
    else killTree(ran.pid, began);
  }
  return { ...ran, timedOut: codeOf(ran.error) === "ETIMEDOUT" };
}
