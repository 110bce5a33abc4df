// `$name` and `${…}`.

import { Pattern } from "../../../system/glob.ts";
import { toGitBash } from "../../../system/platform/git-bash.ts";
import type { ShellScope } from "../scope.ts";
import { ARGUMENTS, type ShellState } from "../state.ts";
import { bounded, HOLE, isKnown, reworded, sketchOf, UNKNOWN, type Word, wordOf, wordsOf } from "../words.ts";
import { numberOf } from "./arithmetic.ts";
import { type Piece, plainText } from "./fields.ts";
import type { ParameterExpansionPart, WordNode } from "./syntax.ts";
import { modified, subscripted } from "./zsh.ts";

interface Context {
  readonly state: ShellState;
  readonly scope: ShellScope;
  readonly isTest: boolean;
  readonly separators: string;
  pieces(word: WordNode, quoted: boolean): Piece[];
  text(word: WordNode): string;
  pattern(word: WordNode): string;
}

export type Parameter = Pick<ParameterExpansionPart, "parameter"> &
  Partial<ParameterExpansionPart> & {
    /** These three are zsh's: `$a[1]`, `$a:h` and `$=a`. */
    readonly subscript?: string;
    readonly modifiers?: string;
    readonly splits?: boolean;
  };
type Operation = NonNullable<ParameterExpansionPart["operation"]>;

/** Matching a pattern at every position is quadratic. */
const LONGEST_EDITED = 2_000;

/** A shell only inherits these from the client. If the hook's environment lacks one, it is surely unset. */
const INHERITED_ONLY = /^(TMPDIR|TMP|TEMP|XDG_\w+)$/;

/** Shells and the programs that start scripts set these themselves. */
const SET_UNSEEN =
  /^(\W|\d|_$|BASH|ZSH|KSH|GIT_|npm_|MISE_|MAKE|(OS|HOST|MACH)TYPE$|(E?UID|PPID|HOSTNAME|LINENO|SECONDS|RANDOM|PIPESTATUS|FUNCNAME|IFS|PATH|(OLD)?PWD)$)/;

/**
 * Whether a variable that neither the line nor the environment has is taken as unset. The shell's profile may still
 * have set it, so that is assumed only where the text provides for the case: by a default, or by a test in a script.
 */
function isTakenAsUnset({ parameter, operation }: Parameter, { state, scope, isTest }: Context): boolean {
  if (state.items(parameter)) return false;
  const isDefault = operation?.type === "Default" && !operation.operator.endsWith("?");
  if (isDefault && INHERITED_ONLY.test(parameter)) return true;
  const hasValue = isDefault && /[-=]$/.test(operation.operator) && operation.operand.text !== "";
  const isProvidedFor = scope.inScript ? isDefault || isTest : hasValue;
  return (
    isProvidedFor && !SET_UNSEEN.test(parameter) && !scope.line.hasUnknownVariables && scope.line.host.assumeUnset()
  );
}

function itemsOf(name: string, state: ShellState): readonly Word[] {
  if (name === "PWD") return wordsOf(toGitBash(state.cwd ?? HOLE));
  if (name === "HOME" && !state.get(name))
    return wordsOf(toGitBash(state.text(name) ?? state.text("USERPROFILE") ?? HOLE));
  if (name === "?") return state.succeeded ? wordsOf("0") : UNKNOWN;
  if (name === "_" || name === "RANDOM" || (name === "OLDPWD" && !state.get(name)))
    return state.get(name)?.items ?? UNKNOWN;
  if (name === "*") return itemsOf(ARGUMENTS, state);
  if (name === "#") return [countOf(itemsOf(ARGUMENTS, state))];
  if (/^[1-9]\d*$/.test(name)) return itemAt(itemsOf(ARGUMENTS, state), Number(name) - 1);
  return state.items(name) ?? (name === "TMPDIR" ? wordsOf("/tmp") : UNKNOWN);
}

export const parameterText = (name: string, state: ShellState): string =>
  itemsOf(name, state).slice(0, 1).map(sketchOf).join("");

const countOf = (items: readonly Word[]): Word => wordOf(items.every(({ known }) => known) ? `${items.length}` : HOLE);

/** An unknown item may expand to several words, so an index from the end, or past it, gives an unknown word. */
function itemAt(items: readonly Word[], index: number | undefined): readonly Word[] {
  const item = index === undefined ? undefined : items.at(index);
  if (item && index !== undefined && index >= 0) return [item];
  return index === undefined || items.some(({ known }) => !known) ? UNKNOWN : item ? [item] : [];
}

export function expandParameter(part: Parameter, quoted: boolean, context: Context): Piece[] {
  const { parameter, prefix, operation } = part;
  const { state } = context;
  const index = part.subscript ?? (part.index && context.text(part.index));
  const isZsh = state.isOn("zsh");
  const all = isTakenAsUnset(part, context) ? [] : itemsOf(parameter, state);
  // In zsh an array's bare name is all its items.
  const isArray = isZsh && (index === undefined ? all.length > 1 : index.includes(","));
  const list = [parameter, index].find((text) => text === "@" || text === "*") ?? (isArray ? "*" : undefined);
  const isWhole = index === undefined ? list !== undefined : index === list;
  let items = isWhole
    ? all
    : index !== undefined && isZsh
      ? subscripted(all, index, state)
      : itemAt(all, index === undefined ? 0 : numberOf(index, state));

  if (prefix === "#") items = [list ? countOf(items) : lengthOf(items[0])];
  if (prefix === "!") items = !list && items[0]?.known && !operation ? itemsOf(items[0].text, state) : UNKNOWN;
  if (operation?.type === "Default") {
    const chosen = withDefault(operation, parameter, items, quoted, context);
    if (chosen) return quoted ? [{ text: "", kind: "quoted" }, ...chosen] : chosen;
  } else if (operation?.type === "Slice" && list) {
    const numbered = parameter === list ? [wordOf(HOLE), ...items] : items;
    items = (items.every(({ known }) => known) && slice(numbered, operation, context)) || UNKNOWN;
  } else if (operation) {
    const edit = editor(operation, context);
    const editable = (text: string): boolean => isKnown(text) && text.length <= LONGEST_EDITED;
    items = items.map((item) => reworded(item, (text) => (editable(text) ? bounded(edit([...text])) : HOLE)));
  }

  if (part.modifiers) items = modified(items, part.modifiers, state);
  // zsh neither splits a value nor takes it for a glob, but it does drop an empty one.
  const isKeptWhole = isZsh && !quoted && !part.splits && !state.isOn("shwordsplit");
  if (isKeptWhole) items = items.filter((item) => sketchOf(item) !== "");
  const kind = quoted || (isKeptWhole && items.length > 0) ? "quoted" : "expanded";
  if (list === "@" || (list && !quoted)) {
    return items.map((item, at) => ({ text: sketchOf(item), kind, indirect: item.indirect, apart: at > 0 }));
  }
  return [{ text: items.map(sketchOf).join(context.separators.charAt(0)), kind, indirect: items[0]?.indirect }];
}

const lengthOf = (item: Word = wordOf("")): Word => wordOf(item.known ? `${[...item.text].length}` : HOLE);

/** Undefined when the parameter's own value stands. */
function withDefault(
  { operator, operand }: Operation & { type: "Default" },
  name: string,
  items: readonly Word[],
  quoted: boolean,
  context: Context,
): Piece[] | undefined {
  const text = items.map(sketchOf).join(" ");
  // The shell would stop here, so an empty value must not reach the command.
  if (operator.endsWith("?")) return text === "" ? [{ text: HOLE, kind: "quoted" }] : undefined;
  const fallback = (): Piece[] =>
    context.pieces(operand, quoted).map((piece) => (piece.kind === "bare" ? { ...piece, kind: "expanded" } : piece));
  if (text === HOLE) {
    // The operand's substitutions may run.
    fallback();
    return [{ text: HOLE, kind: "quoted" }];
  }
  const missing = operator.startsWith(":") ? text === "" : items.length === 0;
  if (operator.endsWith("+")) return missing ? [] : fallback();
  if (!missing) return undefined;
  const pieces = fallback();
  if (operator.endsWith("=")) context.state.setText(name, plainText(pieces));
  return pieces;
}

function slice<T>(items: readonly T[], operation: Operation & { type: "Slice" }, context: Context): T[] | undefined {
  const number = (word: WordNode): number | undefined =>
    numberOf(context.text(word).replace(/^\s*\((.*)\)$/, "$1"), context.state);
  const [offset, length] = [number(operation.offset), operation.length ? number(operation.length) : items.length];
  if (offset === undefined || length === undefined) return undefined;
  return offset < -items.length ? [] : items.slice(offset).slice(0, length);
}

function editor(operation: Operation, context: Context): (chars: string[]) => string {
  const unknown = (): string => HOLE;
  switch (operation.type) {
    case "Slice":
      return (chars) => slice(chars, operation, context)?.join("") ?? HOLE;
    case "Remove": {
      const pattern = context.pattern(operation.operand);
      return isKnown(pattern) ? (chars) => trimmed(chars, new Pattern(pattern), operation.operator) : unknown;
    }
    case "Replace": {
      const [pattern, text] = [context.pattern(operation.pattern), context.text(operation.replacement)];
      // Whether `&` stands for the match depends on the version of bash.
      if (!isKnown(pattern) || text.includes("&")) return unknown;
      return (chars) => replaced(chars, new Pattern(pattern), text, operation.operator);
    }
    case "CaseModification": {
      const { operator, operand } = operation;
      const recased = (char: string): string => (operator.startsWith("^") ? char.toUpperCase() : char.toLowerCase());
      if (operand?.text) return unknown;
      return (chars) => chars.map((char, at) => (at === 0 || operator.length === 2 ? recased(char) : char)).join("");
    }
    default:
      return unknown;
  }
}

const suffixStarts = (chars: string[], pattern: Pattern): number[] =>
  [...chars.keys(), chars.length].filter((start) => pattern.ends(chars, start).at(-1) === chars.length);

function trimmed(chars: string[], pattern: Pattern, operator: string): string {
  if (operator.startsWith("#")) return chars.slice(pattern.ends(chars, 0).at(operator === "#" ? 0 : -1)).join("");
  return chars.slice(0, suffixStarts(chars, pattern).at(operator === "%" ? -1 : 0)).join("");
}

function replaced(chars: string[], pattern: Pattern, text: string, operator: string): string {
  if (operator === "/#" || operator === "/%") {
    const at = operator === "/#" ? pattern.ends(chars, 0).at(-1) : suffixStarts(chars, pattern)[0];
    if (at === undefined) return chars.join("");
    return operator === "/#" ? text + chars.slice(at).join("") : chars.slice(0, at).join("") + text;
  }
  let result = "";
  for (let at = 0; at < chars.length; ) {
    const end = pattern.ends(chars, at).at(-1) ?? at;
    result += end > at ? text : chars[at];
    if (end > at && operator === "/") return result + chars.slice(end).join("");
    at = Math.max(end, at + 1);
  }
  return result;
}
