// The shape of the table of programs whose habits are known, though their exact effects are not.
import type { Run } from "../run.ts";

/** Globs are as in `.gitignore`, and start at the project's folder. */
export interface Habit {
  /** What it makes or changes. Ignored folders are nobody's work anyway, and need not be listed. */
  readonly writes?: readonly string[];
  /** What it formats or fixes, in the paths that it is given. */
  readonly fixes?: readonly string[];
  /** It fills this folder, which may be a link into another tree. */
  readonly installsInto?: string;
  /** The package's own scripts that it runs. */
  readonly scripts?: readonly string[];
  /** More globs, which depend on the operands or on a settings file. */
  readonly alsoWrites?: (run: Run, folder: string, operands: readonly string[]) => readonly string[];
}

export type Use = "read-only" | "opaque" | Habit;

export interface KnownProgram {
  /**
   * By pattern. A pattern's words are the first operands, and options that stand anywhere. `a|b` is either, `*` any
   * operand, and `$` the end of the operands. The longest pattern that fits counts, and of equals the first.
   */
  readonly uses: Readonly<Record<string, Use>>;
  /** Options that take a value, as `optionsIn` reads them. Those whose value cannot pass for an operand are left out. */
  readonly values?: string;
  /** The option that names the folder to work in. */
  readonly folder?: string;
  /** Options that name a file or folder to write. */
  readonly outputs?: string;
  /** The nearest folder with this file is the project's. Without one, the project is where the program runs. */
  readonly manifest?: string;
  /** Long options have one dash, as in Go. */
  readonly singleDash?: boolean;
  /** It is a wrapper that projects commit, and so is started by its path. */
  readonly byPath?: boolean;
}

/** By name. A key may hold several names, with spaces between them. */
export type KnownPrograms = Readonly<Record<string, KnownProgram>>;

export const READS = "read-only";

const listOf = (globs: string): string[] => globs.match(/\S+/g) ?? [];

/** With no globs: it runs code, and writes only caches and other ignored files. */
export const writes = (globs = ""): Habit => ({ writes: listOf(globs) });

export const fixes = (globs: string): Habit => ({ fixes: listOf(globs) });

export const always = (use: Use, rest?: Omit<KnownProgram, "uses">): KnownProgram => ({ ...rest, uses: { "": use } });

/** It reads, unless it is given one of these options. */
export const fixesWith = (options: string, globs: string, rest?: Omit<KnownProgram, "uses">): KnownProgram => ({
  ...rest,
  uses: { "": READS, [options]: fixes(globs) },
});

/** It fixes, unless it is given one of these options. */
export const fixesWithout = (options: string, globs: string, rest?: Omit<KnownProgram, "uses">): KnownProgram => ({
  ...rest,
  uses: { "": fixes(globs), [options]: READS },
});
