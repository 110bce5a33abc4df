// Programs that print names.
import path from "node:path";
import { LIMITS } from "../shell/limits.ts";
import { echoed, formatted } from "../shell/printing.ts";
import { HOLE, joinRecords, sketchOf, type Word, wordOf } from "../shell/words.ts";
import type { Program, Programs, Run, RunResult } from "./run.ts";

const printed = (lines: readonly string[]): RunResult => ({ succeeds: true, stdout: joinRecords(lines) });

const dirname: Program = (run) =>
  printed(run.options().operands.map((word) => (word.known ? path.posix.dirname(word.text) : HOLE)));

const basename: Program = (run) => {
  const options = run.options("a,multiple s,suffix=");
  const several = options.has("multiple", "suffix");
  const suffix = several ? options.value("suffix") : options.operands[1];
  const nameOf = (word: Word): string =>
    word.known && suffix?.known !== false ? path.posix.basename(word.text, suffix?.text) : HOLE;
  return printed(options.operands.slice(0, several ? undefined : 1).map(nameOf));
};

const realpath: Program = (run) => {
  const options = run.options("f,canonicalize e,canonicalize-existing m,canonicalize-missing");
  const canonicalizes = run.command.program.endsWith("realpath") || options.given.length > 0;
  if (!canonicalizes || options.given.some(({ name }) => !name.startsWith("canonicalize"))) return {};
  const paths = options.operands.map((word) => run.pathOf(word));
  const found = paths.every((fullPath) => fullPath !== undefined && run.disk.kindOf(fullPath));
  const stdout = joinRecords(paths.map((fullPath) => (fullPath === undefined ? HOLE : run.disk.resolve(fullPath))));
  return { succeeds: found || undefined, stdout };
};

/** Prints a made-up folder. Only the base name matters when a later command runs the result. */
const which: Program = (run) => {
  const names = run.options().operands.map(sketchOf);
  const stdout = joinRecords(names.map((name) => (name.includes("/") ? name : `/usr/bin/${name}`)));
  return { succeeds: names.every((name) => name === "git") || undefined, stdout };
};

const seq: Program = (run) => {
  const numbers = run.command.args.map(({ text }) => (/^-?\d+$/.test(text) ? Number(text) : Number.NaN));
  const first = numbers.length > 1 ? (numbers[0] ?? 1) : 1;
  const step = numbers.length > 2 ? (numbers[1] ?? 1) : 1;
  const length = Math.floor(((numbers.at(-1) ?? Number.NaN) - first) / step) + 1;
  return length <= LIMITS.words ? printed(Array.from({ length }, (_, index) => `${first + index * step}`)) : {};
};

/** `yes` prints for ever. This many lines are enough for a reader that stops by itself. */
const yes: Program = ({ command: { args } }) => ({
  output: () => `${args.map(sketchOf).join(" ") || "y"}\n`.repeat(LIMITS.words),
});

interface Listed {
  readonly name: string;
  readonly fullPath?: string;
}

function listing(run: Run): string {
  const options = run.options("A,almost-all d,directory r,reverse color?");
  if (!options.only("1", "almost-all", "directory", "reverse", "t", "color")) return HOLE;
  const operands = options.operands.length > 0 ? options.operands : [wordOf(".")];
  const entries = operands.flatMap((word): Listed[] => {
    const fullPath = run.pathOf(word);
    if (fullPath === undefined) return [{ name: sketchOf(word) + HOLE }];
    if (options.has("directory") || !run.isFolder(fullPath))
      return run.disk.kindOf(fullPath) ? [{ name: word.text, fullPath }] : [];
    if (operands.length > 1) return [{ name: HOLE }];
    const names = run.disk.list(fullPath).filter((name) => options.has("almost-all") || !name.startsWith("."));
    return names.map((name) => ({ name, fullPath: path.join(fullPath, name) }));
  });
  const names = options.has("t") ? newestFirst(run, entries) : entries.map(({ name }) => name).sort();
  return joinRecords(options.has("reverse") ? names.reverse() : names);
}

function newestFirst({ disk }: Run, entries: readonly Listed[]): string[] {
  const timed = entries.map(({ name, fullPath }) => ({
    name,
    time: (fullPath && disk.modifiedAt(fullPath)) || Number.NaN,
  }));
  if (timed.some(({ time }) => Number.isNaN(time))) return [HOLE];
  return timed.sort((a, b) => b.time - a.time).map(({ name }) => name);
}

export const NAMERS: Programs = {
  dirname,
  basename,
  which,
  seq,
  yes,
  "realpath readlink": realpath,
  ls: (run) => ({ output: () => listing(run) }),
  pwd: ({ command }) => printed([command.cwd ?? HOLE]),
  echo: ({ command }) => ({ succeeds: true, stdout: echoed(command.args.map(sketchOf)) }),
  printf: ({ command }) => ({ succeeds: true, stdout: formatted(command.args.map(sketchOf)) }),
};
