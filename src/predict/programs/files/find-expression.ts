// Reads find's arguments, and answers its tests.
import path from "node:path";
import { Pattern } from "../../../system/glob.ts";
import { lstat } from "../../../system/paths.ts";
import { DAY, MINUTE } from "../../../system/time.ts";
import type { Answer } from "../../shell/answers.ts";
import { regexOf, regexSource } from "../../shell/regex.ts";
import type { Word } from "../../shell/words.ts";
import type { Run } from "../run.ts";

export interface Primary {
  readonly type: "primary";
  readonly name: string;
  readonly args: readonly Word[];
  /** For `-exec … +`. */
  readonly batched?: boolean;
}

export type Expression =
  | Primary
  | { readonly type: "not"; readonly operand: Expression }
  | { readonly type: "and" | "or" | "list"; readonly operands: readonly Expression[] };

export interface Search {
  readonly starts: readonly Word[];
  readonly followsLinks: boolean;
  readonly expression: Expression;
  readonly primaries: readonly Primary[];
}

export interface FindEntry {
  /** As find prints it. */
  readonly name: string;
  readonly fullPath: string;
  readonly depth?: number;
  readonly kind: "file" | "folder" | "link" | undefined;
}

export const EXECUTES = /^-(exec|ok)(dir)?$/;
const TAKES_NOTHING =
  /^-(print0?|delete|prune|quit|ls|true|false|empty|d|depth|xdev|mount|follow|daystart|no\w+|readable|writable|executable|ignore_readdir_race)$/;

export function parseFind(args: readonly Word[]): Search {
  const rest = args.toReversed();
  const next = (): string => rest.at(-1)?.text ?? "";
  const takes = (...texts: string[]): boolean => texts.includes(next()) && rest.pop() !== undefined;
  const takeWhile = (wanted: () => boolean): Word[] => {
    const taken: Word[] = [];
    while (rest.length > 0 && wanted()) taken.push(...rest.splice(-1));
    return taken;
  };
  const flags = takeWhile(() => /^-([HLPEXdsx]+|O\d|-)$/.test(next()));
  takes("-f");
  const starts = takeWhile(() => !/^(-.|[(!]$)/.test(next()));
  const primaries: Primary[] = [];

  const primary = (name: string): Primary => {
    // With a number, BSD's `-depth` is a test.
    if (name === "-depth" && /^[-+]?\d+$/.test(next()))
      return { type: "primary", name: "-level", args: rest.splice(-1) };
    if (!EXECUTES.test(name)) {
      const count = name === "-fprintf" ? 2 : Number(!TAKES_NOTHING.test(name));
      return { type: "primary", name, args: count > 0 ? rest.splice(-count).reverse() : [] };
    }
    const argv = takeWhile(() => next() !== ";" && next() !== "+");
    return { type: "primary", name, args: argv, batched: rest.pop()?.text === "+" };
  };
  const unary = (): Expression => {
    if (takes("!", "-not")) return { type: "not", operand: unary() };
    if (takes("(")) {
      const inner = list();
      takes(")");
      return inner;
    }
    const read = primary(rest.pop()?.text ?? "");
    primaries.push(read);
    return read;
  };
  const all = (): Expression => {
    const operands = [];
    while (rest.length > 0 && !["-o", "-or", ")", ","].includes(next()))
      if (!takes("-a", "-and")) operands.push(unary());
    return { type: "and", operands };
  };
  const joined = (type: "or" | "list", part: () => Expression, ...operators: string[]): Expression => {
    const operands = [part()];
    while (takes(...operators)) operands.push(part());
    return { type, operands };
  };
  const list = (): Expression => joined("list", () => joined("or", all, "-o", "-or"), ",");

  const expression = list();
  const followsLinks = flags.some(({ text }) => text.includes("L")) || primaries.some(({ name }) => name === "-follow");
  return { starts, followsLinks, expression, primaries };
}

const KINDS = { file: "f", folder: "d", link: "l" };
const SIZE_UNITS: Readonly<Record<string, number>> = { c: 1, k: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };

export function testOf({ name, args: [arg] }: Primary, run: Run): (found: FindEntry) => Answer {
  if (arg?.known === false) return () => undefined;
  const value = arg?.text ?? "";
  const [, folded, subject] = /^-(i?)(name|path|wholename)$/.exec(name) ?? [];
  if (subject) {
    const pattern = new Pattern(value, { ignoreCase: folded === "i" });
    return (found) => pattern.matches(subject === "name" ? path.posix.basename(found.name) : found.name);
  }
  if (/^-i?regex$/.test(name)) return regexTest(value, name === "-iregex" ? "i" : "", run);
  const age = (fullPath: string, unit: number): number => (run.runtime.now() - modified(fullPath)) / unit;
  switch (name) {
    case "-type":
      return ({ kind }) => kind && value.split(",").includes(KINDS[kind]);
    case "-empty":
      return ({ kind, fullPath }) =>
        kind === "folder" ? run.disk.list(fullPath).length === 0 : compared(sizeOf(fullPath), "0");
    case "-size":
      return ({ fullPath }) =>
        compared(Math.ceil(sizeOf(fullPath) / (SIZE_UNITS[value.slice(-1)] ?? 512)), value.replace(/[ckMG]$/, ""));
    case "-mtime":
      return ({ fullPath }) => compared(Math.floor(age(fullPath, DAY)), value);
    case "-mmin":
      return ({ fullPath }) => compared(age(fullPath, MINUTE), value);
    case "-newer":
      return ({ fullPath }) => compared(modified(fullPath) - modified((arg && run.pathOf(arg)) ?? ""), "+0");
    case "-level":
      return ({ depth }) => (depth === undefined ? undefined : compared(depth, value));
    case "-false":
      return () => false;
    default:
      return () => /^-(true|m(ax|in)depth|d|depth|xdev|mount|follow|regextype|noleaf|ls)$/.test(name) || undefined;
  }
}

/** Nested or numerous repeats, which could backtrack for ever. */
const RISKY_REGEX = /[*+}][^(]*\)[*+{]|([*+][^*+]*){5}/;

function regexTest(pattern: string, flags: string, { command: { args } }: Run): (found: FindEntry) => Answer {
  const extended = args.some(({ text }) => /^(-E|(posix-)?(extended|egrep|awk))$/.test(text));
  // GNU's default syntax is the basic one, except that `+` and `?` need no backslash.
  const basic = pattern.replace(/\\?[+?]|\\.|\[[^\]]+\]/g, (token) =>
    /^\\?[+?]$/.test(token) ? `\\${token.at(-1)}` : token,
  );
  const source = extended ? regexSource(pattern, "extended") : regexSource(basic, "basic");
  try {
    const regex = RISKY_REGEX.test(source) ? undefined : regexOf(`^(?:${source})$`, flags);
    return ({ name }) => regex?.test(name);
  } catch {
    return () => undefined;
  }
}

const sizeOf = (fullPath: string): number => lstat(fullPath)?.size ?? Number.NaN;

const modified = (fullPath: string): number => lstat(fullPath)?.mtimeMs ?? Number.NaN;

/** `wanted` is `5`, `+5` or `-5`. */
function compared(value: number, wanted: string): Answer {
  const [, sign, digits] = /^([-+]?)(\d+)$/.exec(wanted) ?? [];
  if (!digits || Number.isNaN(value)) return undefined;
  if (sign === "+") return value > Number(digits);
  return sign === "-" ? value < Number(digits) : Math.ceil(value) === Number(digits);
}
