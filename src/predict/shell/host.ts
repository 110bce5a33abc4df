import path from "node:path";
import { fromGitBash, isUnknownRoot } from "../../system/platform/git-bash.ts";
import type { Runtime } from "../../system/runtime.ts";
import type { Outcome, Script, ShellCommand } from "./types.ts";
import type { Word } from "./words.ts";

/** The disk as the line finds it at this point. Paths are absolute. */
export interface Files {
  kindOf(fullPath: string): "file" | "folder" | "link" | undefined;
  resolve(fullPath: string): string;
  list(folder: string): string[];
}

/** Lets a program start another, as `find -exec` does. */
export type Launch = (argv: readonly Word[], how?: LaunchOptions) => Outcome;

export interface LaunchOptions {
  /** Without it, the program runs where its parent does. */
  readonly cwd?: Word;
  readonly certain?: boolean;
  readonly env?: ReadonlyMap<string, Word>;
  /** Where the command is written. */
  readonly script?: Script;
  /** If it fails, the parent starts nothing more. */
  readonly mustSucceed?: boolean;
  /** The parent reads its output. */
  readonly isRead?: boolean;
}

/** What a shell needs of the world. The shell works out which programs run, and the host what they do. */
export interface Host {
  readonly runtime: Runtime;
  readonly files: Files;
  /** False once something may have changed the disk in a way that `files` does not show. */
  readonly sure: boolean;
  /** Grows with every foreseen change. */
  readonly revision: number;
  /** A file's text, or a `HOLE`. */
  read(file: string): string;
  /** The text of a file of code, unless it cannot or must not be read. `isSourced` says that it may hold only variables. */
  readScript(file: string, isSourced?: boolean): string | undefined;
  /** Whether there is still time to follow scripts. */
  hasTimeForScripts(): boolean;
  /** Asks to take a variable that nothing is seen to set as unset. */
  assumeUnset(): boolean;
  /** `stdout` is worked out only if something reads it, and may have holes. */
  run(command: ShellCommand, launch: Launch, isRead: boolean): Outcome;
  /** Records a command that the shell carries out itself. */
  mention(command: ShellCommand): void;
  /** Opens a redirect's target. The function returned takes all that was written to it. */
  open(command: ShellCommand, target: Word, append: boolean): (text: string) => void;
  /** Records code that cannot be followed. `why` completes "cotenant cannot tell …". */
  giveUp(command: ShellCommand, why: string): void;
}

/** The absolute path that the system would reach: `..` after a symlink leaves the link's target. */
export function pathOf(name: string, cwd: string | undefined, files: Files): string | undefined {
  const written = fromGitBash(name);
  const start = path.isAbsolute(written) ? path.parse(written).root : cwd;
  if (start === undefined || isUnknownRoot(name)) return undefined;
  if (!written.includes("..")) return path.resolve(start, written);
  return written
    .slice(path.parse(written).root.length)
    .split(path.sep === "/" ? "/" : /[\\/]/)
    .reduce(
      (fullPath, part) => (part === ".." ? path.dirname(files.resolve(fullPath)) : path.resolve(fullPath, part)),
      start,
    );
}

export const pathOfWord = (word: Word, cwd: string | undefined, files: Files): string | undefined =>
  word.known ? pathOf(word.text, cwd, files) : undefined;

export const isFolder = (fullPath: string, files: Files): boolean => files.kindOf(files.resolve(fullPath)) === "folder";
