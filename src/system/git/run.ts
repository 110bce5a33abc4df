// The one place that starts git.

import fs from "node:fs";
import { codeOf, UserError } from "../errors.ts";
import { findProgram } from "../platform/find-program.ts";
import { type ProgramOptions, runProgram } from "../platform/program.ts";
import type { Start } from "../platform/starter-link.ts";
import { checkDeadline, DeadlineError, type Env, type Runtime, timeLeft } from "../runtime.ts";
import { printable } from "../text.ts";

/** Variables that would aim git at another repository, index or reading of paths than the one we name. */
const REDIRECTING =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|CONFIG|CONFIG_PARAMETERS|GRAFT_FILE|SHALLOW_FILE|NO_REPLACE_OBJECTS|REPLACE_REF_BASE|PREFIX|INTERNAL_SUPER_PREFIX|NAMESPACE|QUARANTINE_PATH|EXTERNAL_DIFF|DIFF_OPTS|\w+_PATHSPECS|TRACE\w*)$/;

const QUIET = { GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", GIT_NO_LAZY_FETCH: "1", LC_ALL: "C" };

/** Makes git take each pathspec for a plain path. */
export const LITERAL_PATHS: Env = { GIT_LITERAL_PATHSPECS: "1" };

export interface GitOptions extends Pick<ProgramOptions, "ownGroup">, Pick<Start, "input"> {
  /** Set after inherited variables are dropped. `undefined` removes one. */
  readonly env?: Env;
  /** A limit for this one process, in milliseconds. Exceeding it throws `DeadlineError`. */
  readonly timeout?: number;
}

export interface GitResult {
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: string;
}

export class GitError extends UserError {}

/** The user's environment without what would redirect git: also right for a command that we run for them. */
export const withoutGitRedirection = (env: Env): Record<string, string | undefined> =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !REDIRECTING.test(name)));

/** The fields of `-z` output, each of which ends in a NUL. */
export const nulFields = (output: Buffer): string[] => output.toString().split("\0").slice(0, -1);

/** Git, run in one folder. Reads take no lock, never prompt and never fetch. */
export class Git {
  constructor(
    readonly runtime: Runtime,
    readonly cwd: string,
    private readonly env: Env = {},
  ) {}

  /** The same git with more environment variables, such as a private index. */
  with(env: Env): Git {
    return new Git(this.runtime, this.cwd, { ...this.env, ...env });
  }

  /** Any exit status is an answer. Throws only when git could not run or finish. */
  run(args: readonly string[], options: GitOptions = {}): GitResult {
    checkDeadline(this.runtime, `starting git ${args[0]}`);
    const limit = Math.min(timeLeft(this.runtime), options.timeout ?? Number.POSITIVE_INFINITY);
    const how = {
      cwd: this.cwd,
      env: { ...withoutGitRedirection(this.runtime.env), ...QUIET, ...this.env, ...options.env },
      input: options.input,
      timeout: Number.isFinite(limit) ? Math.max(1, Math.ceil(limit)) : undefined,
      maxBuffer: 2 ** 30,
    };
    const file = findProgram("git", how.env);
    if (!file) throw this.startFailure();
    const { status, stdout, stderr, error, signal, timedOut } =
      (options.ownGroup ? undefined : this.runtime.runElsewhere?.({ file, args, ...how })) ??
      runProgram(file, args, { ...how, ownGroup: options.ownGroup });
    if (timedOut) throw new DeadlineError(`git ${args[0]} did not answer in time`);
    if (codeOf(error) === "ENOENT") throw this.startFailure();
    if (status === null) throw new GitError(`git ${args[0]} did not finish: ${error?.message ?? signal}`);
    return { status, stdout, stderr: stderr.toString() };
  }

  /** Standard output. Throws `GitError` unless git exits 0. */
  bytes(args: readonly string[], options?: GitOptions): Buffer {
    const { status, stdout, stderr } = this.run(args, options);
    if (status !== 0) throw new GitError(`git ${args[0]} failed: ${printable(stderr.trim(), 400) || `exit ${status}`}`);
    return stdout;
  }

  /** Standard output without its last newline. */
  text(args: readonly string[], options?: GitOptions): string {
    return this.bytes(args, options).toString().replace(/\n$/, "");
  }

  /** Like `text`, but undefined if git exits with an error. */
  ask(args: readonly string[], options?: GitOptions): string | undefined {
    const { status, stdout } = this.run(args, options);
    return status === 0 ? stdout.toString().replace(/\n$/, "") : undefined;
  }

  lines(args: readonly string[], options?: GitOptions): string[] {
    return this.text(args, options).split("\n").filter(Boolean);
  }

  fields(args: readonly string[], options?: GitOptions): string[] {
    return nulFields(this.bytes(args, options));
  }

  private startFailure(): GitError {
    return fs.existsSync(this.cwd)
      ? new GitError("git was not found on the PATH", "Install git 2.38 or later.")
      : new GitError(`the folder ${printable(this.cwd)} no longer exists`);
  }
}
