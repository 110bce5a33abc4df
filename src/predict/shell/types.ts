import type { Word } from "./words.ts";

/** One program about to run, with wrappers such as `env`, `xargs` and `sh -c` taken off. */
export interface ShellCommand {
  /** The program's base name: `git` for `/usr/bin/git` and `git.exe`. */
  readonly program: string;
  /** It is started by a path outside any `bin` folder, such as `./rm`, so it may be any program. */
  readonly script?: boolean;
  /** The path that the program is started by, if any. */
  readonly path?: Word;
  readonly args: readonly Word[];
  /** Canonical. Absent when it cannot be worked out, as after `cd "$somewhere"`. */
  readonly cwd: string | undefined;
  /** The variables that the line itself exports to this command. */
  readonly env: ReadonlyMap<string, Word>;
  /** What it reads on standard input. Absent when nothing is fed to it. */
  readonly stdin?: Word;
  /** Its own text in the line. */
  readonly source: string;
  /** False when it runs only if something unknown goes one way. */
  readonly certain: boolean;
  readonly branch?: Branch;
  /** Absent for a command that the caller typed. */
  readonly inScript?: ScriptPosition;
  /** Its files came through this filter, which could not be worked out. */
  readonly unsureFilter?: string;
  readonly typed?: TypedCommand;
}

/** The command in the caller's own line that led to another, as `xargs`, `sh -c` or a script does. It may be that one itself. */
export interface TypedCommand {
  /** Where it begins in the line. */
  readonly offset: number;
  readonly program: string;
  readonly cwd: string | undefined;
}

/** Shell code that is read from a file: a whole script, or one command of a task. */
export interface Script {
  readonly file: string;
  readonly text: string;
  /** For a part of a file: `script "build"`, `target "clean"`. */
  readonly task?: string;
  /** The line of the file that holds a line of `text`, if the two differ. The text's lines count from 0, the file's from 1. */
  readonly lineOf?: (index: number) => number;
  /** Its runner gives it variables that are not known, such as those of a `.env` file. */
  readonly hasUnknownVariables?: boolean;
}

export interface ScriptPosition {
  readonly script: Script;
  /** Where the command stands in the script's text. */
  readonly offset?: number;
  /** The typed command that led here. */
  readonly caller: string;
  /** How many scripts are running, this one included. */
  readonly depth: number;
  /** Git started this script, or one that led to it. */
  readonly isInHook?: boolean;
}

/** One side of conditions whose outcome is unknown. Whatever ran in the branches `above` it has surely run before. */
export interface Branch {
  /** 1 for what surely runs. An unknown condition halves it, and it adds up again where the two sides meet. */
  readonly share: number;
  readonly above?: Branch;
}

/** What can be said of a command without running it. An absent field is not known. */
export interface Outcome {
  readonly succeeds?: boolean;
  readonly stdout?: string;
}
