import { orUndefined } from "./errors.ts";
import type { Finished, Start } from "./platform/starter-link.ts";

export type Env = Readonly<Record<string, string | undefined>>;

/** What the layers below src/clients need to know of the clients. src/clients/catalog.ts supplies it. */
export interface KnownClients {
  /** "Claude Code" for "claude-code". */
  readonly titleOf: (id: string) => string;
  /** A sentence that tells an agent of this client how to go on in another tree. */
  readonly wayInto: (id: string, root: string) => string;
  /** The variables in which clients give their agent's shell the id of its session. */
  readonly sessionVariables: readonly string[];
  /** The files of the user and of one tree that can hold a registration or switch one off. Reads no disk. */
  readonly registrationFiles: (env: Env, treeRoot: string) => string[];
  /** A cheap first test, by the file's name alone. */
  readonly mayBeRegistration: (file: string) => boolean;
}

/** All that the library knows of the process it runs in. It is passed down, never read from globals. */
export interface Runtime {
  readonly cwd: string;
  readonly env: Env;
  readonly clients: KnownClients;
  /** Wall-clock time in milliseconds. */
  readonly now: () => number;
  /** When work must stop, on the monotonic clock. Absent for commands that may take their time. */
  readonly deadline?: number;
  /** The command that starts cotenant. Without it, nothing is started in the background. */
  readonly self?: readonly string[];
  /** The process that started the hook, where this process answers in its place. */
  readonly parentPid?: number;
  /** There too: puts a step off until the hook has printed its reply, or has failed to. */
  readonly afterReply?: (step: (isPrinted: boolean) => void) => void;
  /** There too: tells that the hook may take this many milliseconds, which is more than the default. */
  readonly onLongDeadline?: (milliseconds: number) => void;
  /** In the watcher's threads: has another process run a program. Undefined if it did not. */
  readonly runElsewhere?: (start: Start) => Finished | undefined;
  /** The shell that runs the agent's commands, where that is not the one that `SHELL` names. */
  readonly shell?: string;
  /** Called with a few words on what a long task is doing. */
  readonly progress?: (doing: string) => void;
  /** Only a hook writes the config cache. Work in the background may run while the home folder is being deleted. */
  readonly isHook?: boolean;
}

/** The time allowed for a hook ran out. */
export class DeadlineError extends Error {}

const monotonicMs = (): number => process.uptime() * 1000;

/** For the front ends. Inside another program, `self` must be replaced. */
export const processRuntime = (): Omit<Runtime, "clients"> => ({
  // The folder may have been removed, as happens to a retired worktree.
  cwd: orUndefined(() => process.cwd()) ?? process.env.PWD ?? "/",
  env: process.env,
  now: Date.now,
  self: process.argv.slice(0, 2),
});

export const withDeadline = (runtime: Runtime, ms: number): Runtime => ({ ...runtime, deadline: monotonicMs() + ms });

export const timeLeft = ({ deadline }: Runtime): number =>
  deadline === undefined ? Number.POSITIVE_INFINITY : deadline - monotonicMs();

export function checkDeadline(runtime: Runtime, doing: string): void {
  if (timeLeft(runtime) <= 0) throw new DeadlineError(`time ran out while ${doing}`);
}

/** Whether a switch such as COTENANT_DISABLE is on. */
export const isOn = (value: string | undefined): boolean => /^(1|true|yes|on)$/i.test(value ?? "");
