// Where zsh's words differ from bash's. Its grammar is read as bash's, and what that cannot read is not followed.
import path from "node:path";
import { hasWildcard, unescapePattern } from "../../../system/glob.ts";
import { glob } from "../glob.ts";
import { type Files, pathOf } from "../host.ts";
import { Args } from "../options.ts";
import type { Invocation } from "../scope.ts";
import { optionName, type ShellState } from "../state.ts";
import { HOLE, isKnown, reworded, sketchOf, UNKNOWN, type Word, wordOf } from "../words.ts";
import { numberOf } from "./arithmetic.ts";
import { type Piece, patternText } from "./fields.ts";
import type { SimpleCommand } from "./syntax.ts";

/** Stand-ins for the brackets of a glob qualifier, which bash's grammar does not allow after a word. */
const [OPEN, CLOSE] = ["\ue000", "\ue001"];

/** The text keeps its length, so that positions still fit the line. */
export const withQualifiersHidden = (text: string): string =>
  text.replace(
    /'[^']*'|"(?:[^"\\]|\\.)*"|\\.|(?<=[^\s=$<>(|;&])\(([^\s()|;&<>'"$`]+)\)(?=[\s;|&)]|$)/gs,
    (all, list) => (list ? OPEN + list + CLOSE : all),
  );

const KINDS: Readonly<Record<string, string>> = { ".": "file", "/": "folder", "@": "link" };

/** The names that a word stands for. Undefined where zsh would stop at "no matches found". */
export function zshNames(field: readonly Piece[], state: ShellState, files: Files): string[] | undefined {
  const written = patternText(field);
  const isLastBare = field.at(-1)?.kind === "bare";
  const [, pattern = written, qualifiers] =
    (isLastBare && /^(.*[^\\])[(\ue000]([^()|]*)[)\ue001]$/s.exec(written)) || [];
  const special = state.isOn("extendedglob") ? /(?<!\\)[()^#~]|\*{3}/ : /(?<!\\)[()]|\*{3}/;
  const isSpecial = field.some(({ kind }) => kind === "bare") && special.test(pattern);
  if (isSpecial || !isKnown(pattern) || !/^[./@ND]*$/.test(qualifiers ?? ""))
    return [unescapePattern(pattern.replace(/[^/]*([*?[(^#\uffff].*)?$/s, "").replace(/[*?[(^#\uffff].*/s, "")) + HOLE];
  if (qualifiers === undefined && !hasWildcard(pattern)) return [unescapePattern(pattern)];
  const dotglob = state.isOn("globdots") || qualifiers?.includes("D");
  // Only `**/` goes down into folders.
  const found = glob(pattern.replace(/\*\*$/, "*"), state.cwd, files, { dotglob, globstar: true });
  const kinds = [...(qualifiers ?? "")].flatMap((letter) => KINDS[letter] ?? []);
  const fits = (name: string): boolean =>
    kinds.every((kind) => files.kindOf(pathOf(name, state.cwd, files) ?? "") === kind);
  const names = found.filter((name) => !isKnown(name) || fits(name));
  if (names.length > 0 || state.isOn("nullglob") || qualifiers?.includes("N")) return names;
  return state.isOn("nonomatch") ? [unescapePattern(pattern)] : undefined;
}

/** For a word with no wildcard. */
export const isZshPattern = (field: readonly Piece[], state: ShellState): boolean =>
  field.some(
    ({ kind, text }) =>
      kind === "bare" && (/[(\ue000]/.test(text) || (state.isOn("extendedglob") && /^\^|\/\^|#/.test(text))),
  );

/** Arrays count from 1, and an index of a plain variable picks characters. */
export function subscripted(items: readonly Word[], index: string, state: ShellState): readonly Word[] {
  const [first, last = first] = index.split(",").map((text) => numberOf(text, state));
  if (!first || !last || items.length < 2 || items.some(({ known }) => !known)) return UNKNOWN;
  return items.slice(first > 0 ? first - 1 : first, last > 0 ? last : items.length + last + 1);
}

const EDITS: Readonly<Record<string, (text: string, cwd: string) => string>> = {
  h: (text) => path.posix.dirname(text),
  t: (text) => path.posix.basename(text),
  r: (text) => text.replace(/\.[^./]*$/, ""),
  e: (text) => /\.([^./]*)$/.exec(text)?.[1] ?? "",
  l: (text) => text.toLowerCase(),
  u: (text) => text.toUpperCase(),
  a: (text, cwd) => (isKnown(cwd) ? path.posix.resolve(cwd, text) : HOLE),
};

export const modified = (items: readonly Word[], modifiers: string, { cwd = HOLE }: ShellState): Word[] =>
  items.map((item) =>
    reworded(item, (start) =>
      modifiers
        .split(":")
        .slice(1)
        .reduce(
          (text, letter) => (isKnown(text) && Object.hasOwn(EDITS, letter) && EDITS[letter]?.(text, cwd)) || HOLE,
          start,
        ),
    ),
  );

/** Bash's grammar reads `>! file` as a redirect to `!`, and one more argument. */
export function withClobbering(node: SimpleCommand): SimpleCommand {
  let { args } = node;
  const redirects = node.redirects.map((redirect) => {
    if (redirect.type !== "Redirect" || !redirect.operator.endsWith(">") || !redirect.target?.text.startsWith("!"))
      return redirect;
    const { text, value, end, parts } = redirect.target;
    const next = text === "!" ? args.find(({ pos }) => pos >= end) : undefined;
    args = args.filter((arg) => arg !== next);
    const rest = { pos: end - text.length + 1, end, type: "Word", text: text.slice(1), value: value.slice(1) } as const;
    const [head, ...tail] = parts ?? [];
    const cut = head && { ...rest, parts: [{ ...head, text: head.text.slice(1) }, ...tail] };
    const target = next?.type === "Word" ? next : (cut ?? rest);
    return { ...redirect, operator: redirect.operator === ">" ? (">|" as const) : redirect.operator, target };
  });
  return { ...node, name: node.name, prefix: node.prefix, args, redirects };
}

/** `setopt` and `unsetopt`. A name may be written in any case, with underscores, and with `no` in front. */
export function setOptions({ name: builtin, args, state }: Invocation): boolean {
  for (const word of new Args(args).operands) {
    const name = sketchOf(word).toLowerCase().replaceAll("_", "");
    const isOn = builtin.text === "setopt";
    const opposite = name.startsWith("no") && name !== "nomatch" ? name.slice(2) : `no${name}`;
    state.set(optionName(name), [wordOf(isOn ? "on" : "off")]);
    state.set(optionName(opposite), [wordOf(isOn ? "off" : "on")]);
  }
  return true;
}
