// What all task runners share: finding the task file, running each task once, and handing its commands to a shell.
import path from "node:path";
import type * as Yaml from "yaml";
import { upwards } from "../../system/paths.ts";
import { shellWord } from "../../system/text.ts";
import type { Run, RunResult } from "../programs/run.ts";
import { type Answer, allTrue } from "../shell/answers.ts";
import { isPastLimit, LIMITS } from "../shell/limits.ts";
import type { Script } from "../shell/types.ts";
import { HOLE, type Word, wordOf, wordsOf } from "../shell/words.ts";

/** The library is large, so it is loaded by the first call that has a file to read. */
export const yaml = (): typeof Yaml => require("yaml");

export type Table = Readonly<Record<string, unknown>>;

/** Task files are anybody's, so a value of the wrong type counts as missing. */
export const tableOf = (value: unknown): Table =>
  Object.assign(Object.create(null), typeof value === "object" && !Array.isArray(value) ? value : undefined);

export const listOf = (value: unknown): unknown[] => (value === undefined || value === null ? [] : [value].flat());

export const textsOf = (value: unknown): string[] => listOf(value).filter((item) => typeof item === "string");

/** Words as text for a shell. */
export const asShellText = (words: readonly Word[]): string =>
  words.map(({ known, text }) => (known ? shellWord(text) : HOLE)).join(" ");

export const lineAt = (text: string, offset: number): number => text.slice(0, Math.max(0, offset)).split("\n").length;

/** The first of these files in the folder, or else in the nearest folder above it. */
export function nearestFile({ disk }: Run, folder: string, names: readonly string[]): string | undefined {
  for (const each of upwards(folder)) {
    const file = names.map((name) => path.join(each, name)).find((candidate) => disk.kindOf(candidate));
    if (file) return file;
  }
  return undefined;
}

/** Past a limit, the rest of a task file is opaque. */
export function withinLimits(run: Run, follow: () => RunResult): RunResult {
  try {
    return follow();
  } catch (error) {
    if (!isPastLimit(error)) throw error;
    return run.opaque();
  }
}

export interface CommandOptions {
  /** May hold a `HOLE`. */
  readonly cwd: string;
  readonly env?: Iterable<readonly [name: string, value: string]>;
  /** From `$0` on. */
  readonly args?: readonly Word[];
  /** The shell and its options, up to the text. */
  readonly shell?: readonly string[];
  /** The runner goes on after a failure. */
  readonly mayFail?: boolean;
  /** False if the runner may find that there is nothing to do. */
  readonly certain?: boolean;
}

/** One run of a task runner. */
export class Tasks {
  private readonly started = new Set<string>();
  private readonly outcomes: Answer[] = [];
  private isOpaque = false;

  constructor(private readonly run: Run) {}

  /** Whether a task is to be followed now: not if it has been, which ends a cycle too, and not past the limit. */
  begins(key: string): boolean {
    if (this.started.has(key)) return false;
    if (this.started.size >= LIMITS.tasks) this.opaque();
    else this.started.add(key);
    return this.started.has(key);
  }

  command(script: Script, options: CommandOptions): void {
    const { succeeds } = this.start(script, options, false);
    if (!options.mayFail) this.outcomes.push(options.certain === false ? succeeds || undefined : succeeds);
  }

  /** What a command prints, for a variable's value. */
  output(script: Script, options: CommandOptions): string {
    return (this.start(script, { ...options, mayFail: true }, true).stdout ?? HOLE).replace(/\n+$/, "");
  }

  /** Notes that the runner does something that is not followed. Returns an unknown value. */
  opaque(): string {
    if (!this.isOpaque) this.run.opaque();
    this.isOpaque = true;
    return HOLE;
  }

  get result(): RunResult {
    return this.isOpaque ? {} : { succeeds: allTrue(this.outcomes) };
  }

  private start(script: Script, options: CommandOptions, isRead: boolean): RunResult {
    const { cwd, env = [], args = [], shell = ["sh", "-c"], mayFail, certain } = options;
    return this.run.launch([...wordsOf(...shell, script.text), ...args], {
      cwd: wordOf(cwd),
      env: new Map([...env].map(([name, value]) => [name, wordOf(value)])),
      mustSucceed: !mayFail,
      ...{ script, certain, isRead },
    });
  }
}
