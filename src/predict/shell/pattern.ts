// Shell patterns, matched on sets of positions so that no pattern can take exponential time.
import { LimitError } from "./limits.ts";

const MOST_STEPS = 20_000_000;

type Token =
  | { readonly type: "star" }
  | { readonly type: "one"; readonly accepts: (char: string) => boolean }
  | { readonly type: "group"; readonly operator: string; readonly choices: readonly (readonly Token[])[] };

const CLASSES: Readonly<Record<string, string>> = {
  alnum: "\\p{L}0-9",
  alpha: "\\p{L}",
  blank: " \\t",
  cntrl: "\\p{Cc}",
  digit: "0-9",
  graph: "!-~",
  lower: "\\p{Ll}",
  print: " -~",
  punct: "!-\\/:-@\\[-`\\{-~",
  space: "\\s",
  upper: "\\p{Lu}",
  word: "\\w",
  xdigit: "0-9a-fA-F",
};

const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\]){0,200}?\]|[?*+@!]\((?:[^()]|\([^()]*\))*\)|./gsu;

export const escapePattern = (text: string): string => text.replace(/[\\*?[\]()|!^-]/g, "\\$&");

export const unescapePattern = (pattern: string): string => pattern.replace(/\\(.)/gs, "$1");

export const hasWildcard = (pattern: string): boolean => /[*?]|\[.+\]|[+@!]\(/s.test(pattern.replace(/\\./gs, "x"));

/** The inside of a POSIX bracket expression, as that of a JavaScript one with the `u` flag. */
export const bracketSource = (inside: string): string =>
  inside.replace(/\[:(\w+):\]|\\(.)|[[\]\\^]/gsu, (all, name?: string, escaped?: string) =>
    name ? (CLASSES[name] ?? "") : `\\u{${(escaped ?? all).codePointAt(0)?.toString(16)}}`,
  );

export class Pattern {
  private readonly tokens: readonly Token[];

  constructor(pattern: string) {
    this.tokens = tokenize(pattern);
  }

  matches(text: string): boolean {
    const chars = [...text];
    return this.ends(chars, 0).includes(chars.length);
  }

  /** Every position, ascending, at which a match that begins at `start` can end. */
  ends(chars: readonly string[], start: number): number[] {
    if (this.tokens.length * chars.length > MOST_STEPS) throw new LimitError("what so long a pattern matches");
    return advance(this.tokens, chars, [start]);
  }
}

const tokenize = (pattern: string): Token[] => (pattern.match(TOKEN) ?? []).flatMap(tokensOf);

function tokensOf(text: string): Token[] {
  if (text === "*") return [{ type: "star" }];
  if (text === "?") return [{ type: "one", accepts: () => true }];
  if (text === "[]") return [literal("["), literal("]")];
  if (/^\[./s.test(text)) return [{ type: "one", accepts: bracket(text.slice(1, -1)) }];
  if (!/^[?*+@!]\(/.test(text)) return [literal(unescapePattern(text))];
  const choices = text.slice(2, -1).split(/(?<!\\)\|(?![^(]*\))/);
  return [{ type: "group", operator: text.charAt(0), choices: choices.map(tokenize) }];
}

const literal = (wanted: string): Token => ({ type: "one", accepts: (char) => char === wanted });

function bracket(inside: string): (char: string) => boolean {
  const negated = /^[!^]/.test(inside);
  try {
    const set = new RegExp(`[${bracketSource(inside.slice(Number(negated)))}]`, "u");
    return (char) => set.test(char) !== negated;
  } catch {
    // A range that runs backwards holds nothing.
    return () => negated;
  }
}

const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, step) => from + step);

function advance(tokens: readonly Token[], chars: readonly string[], starts: number[]): number[] {
  let positions = starts;
  for (const token of tokens) {
    const [first] = positions;
    if (first === undefined) break;
    if (token.type === "star") positions = range(first, chars.length);
    else if (token.type === "group") positions = advanceGroup(token, chars, positions);
    else positions = positions.filter((at) => at < chars.length && token.accepts(chars[at] ?? "")).map((at) => at + 1);
  }
  return positions;
}

function advanceGroup(group: Token & { type: "group" }, chars: readonly string[], starts: number[]): number[] {
  const once = (start: number): number[] => group.choices.flatMap((choice) => advance(choice, chars, [start]));
  const allBut = (start: number): number[] => {
    const taken = new Set(once(start));
    return range(start, chars.length).filter((at) => !taken.has(at));
  };
  const reached = new Set(starts.flatMap(group.operator === "!" ? allBut : once));
  if ("*+".includes(group.operator)) for (const at of reached) for (const next of once(at)) reached.add(next);
  if ("*?".includes(group.operator)) for (const at of starts) reached.add(at);
  return [...reached].sort((a, b) => a - b);
}
