// Runs a command as if cotenant were not in between: the command gets the terminal and the signals, and its exit status is passed on.

import type { ChildProcess } from "node:child_process";
import { isatty } from "node:tty";
import { codeOf, messageOf } from "../system/errors.ts";
import { killTree } from "../system/platform/processes/kill.ts";
import { type Exit, exitStatus } from "../system/platform/program.ts";
import { startCommand } from "../system/platform/start.ts";
import { SYSTEM } from "../system/platform/system.ts";
import type { Env } from "../system/runtime.ts";
import { shown } from "../system/text.ts";
import { remark } from "./output.ts";

const PASSED_ON = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"] as const;

/** A terminal sends these to the command itself, and many programs skip their clean-up on a second one. */
const FROM_KEYBOARD: readonly string[] = ["SIGINT", "SIGQUIT"];

export function passThrough(
  [program, ...args]: readonly [string, ...string[]],
  env: Env,
  onStart: (pid: number) => void,
): Promise<Exit> {
  const passOn = (signal: NodeJS.Signals): void => {
    if (!(isatty(0) && FROM_KEYBOARD.includes(signal))) stop(child, signal);
  };
  for (const signal of PASSED_ON) process.on(signal, passOn);
  const child = startCommand(program, args, env);
  if (child.pid) onStart(child.pid);
  return new Promise<Exit>((resolve) => {
    child.on("exit", (status, signal) => resolve(signal ? { signal } : { status: status ?? 1 }));
    child.on("error", (error) => {
      // With a process, the error is only about a signal that could not be sent.
      if (child.pid) return;
      const missing = codeOf(error) === "ENOENT";
      remark(`cotenant: ${shown(program)} ${missing ? "was not found" : `cannot be run: ${messageOf(error)}`}`);
      resolve({ status: missing ? 127 : 126 });
    });
  }).finally(() => {
    for (const signal of PASSED_ON) process.off(signal, passOn);
  });
}

/** Ends this process as the command ended. */
export function endLike(ending: Exit): void {
  process.exitCode = exitStatus(ending);
  // Any other signal would make Node dump its own core, start its debugger, or do nothing.
  if ("signal" in ending && /^SIG(INT|TERM|HUP|KILL)$/.test(ending.signal)) process.kill(process.pid, ending.signal);
}

/** Windows has no signals, and ending a command there would leave what it has started. */
function stop(child: ChildProcess, signal: NodeJS.Signals): void {
  if (SYSTEM.isPosix || !child.pid) child.kill(signal);
  else killTree(child.pid);
}
