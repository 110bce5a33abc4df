// Starts programs that are not waited for here.
import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import crossSpawn from "cross-spawn";
import { orUndefined } from "../errors.ts";
import type { Env } from "../runtime.ts";
import { findProgram } from "./find-program.ts";
import { killTree } from "./processes/kill.ts";
import { SYSTEM } from "./system.ts";

/** Its arguments arrive as given, also where it is a batch file, as `npm` is on Windows. */
export const startCommand = (program: string, args: readonly string[], env: Env): ChildProcess =>
  crossSpawn(findProgram(program, env, true) ?? program, args, { env, argv0: program, stdio: "inherit" });

/** `stop` reaches whatever the shell has started too. */
export function startShellLine(
  line: string,
  options: SpawnOptions,
): { child: ChildProcess; stop: (signal: NodeJS.Signals) => void } {
  const child = spawn(line, { ...options, shell: true, detached: SYSTEM.isPosix });
  const { pid } = child;
  const stop = (signal: NodeJS.Signals): void => {
    if (pid && SYSTEM.isPosix) orUndefined(() => process.kill(-pid, signal));
    else if (pid) killTree(pid);
  };
  return { child, stop };
}
