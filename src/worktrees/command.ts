import { spawn } from "node:child_process";
import { constants } from "node:os";
import { codeOf, UserError } from "../base/errors.ts";
import type { Env } from "../base/runtime.ts";
import { printable, shown } from "../base/text.ts";
import { withoutGitRedirection } from "../git/run.ts";

export interface CommandOptions {
  readonly cwd: string;
  readonly env: Env;
  /** Aborted with a signal's name, which is passed on to the command. */
  readonly interruption?: AbortSignal;
  /** Sends its output to stderr, so that stdout stays the caller's. */
  readonly aside?: boolean;
}

/** A signal ended the work, and what had been begun is cleared away. */
export class Interrupted extends UserError {
  readonly status: number;

  constructor(signal: NodeJS.Signals) {
    super(`interrupted by ${signal}`);
    this.status = statusAfter(signal);
  }
}

const statusAfter = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

/** Gives a signal that came during synchronous work its turn to be heard. */
export async function checkInterruption(interruption: AbortSignal | undefined): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, 1));
  if (interruption?.aborted) throw new Interrupted(interruption.reason);
}

/** Runs a shell line, or a program with its arguments, and gives its exit status as a shell would. */
export function runCommand(command: string | readonly string[], options: CommandOptions): Promise<number> {
  const { cwd, env, interruption, aside } = options;
  const [program = "", ...args] = typeof command === "string" ? [command] : command;
  const child = spawn(program, args, {
    cwd,
    env: { ...withoutGitRedirection(env), PWD: cwd },
    shell: typeof command === "string",
    stdio: aside ? ["ignore", 2, 2] : "inherit",
  });
  const passOn = (): boolean => child.kill(interruption?.reason);
  interruption?.addEventListener("abort", passOn);
  return new Promise<number>((resolve, reject) => {
    child.on("exit", (status, signal) => resolve(signal ? statusAfter(signal) : (status ?? 0)));
    child.on("error", (error) => reject(new CannotStart(program, error)));
  }).finally(() => interruption?.removeEventListener("abort", passOn));
}

export class CannotStart extends UserError {
  readonly status: number;

  constructor(program: string, error: Error) {
    const isMissing = codeOf(error) === "ENOENT";
    super(
      `${shown(program)} ${isMissing ? "was not found" : `could not be started: ${printable(error.message)}`}`,
      /\s/.test(program) ? "For a shell line, write: -- sh -c 'LINE'" : undefined,
    );
    this.status = isMissing ? 127 : 126;
  }
}
