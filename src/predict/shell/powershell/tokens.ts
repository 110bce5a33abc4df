// Just enough of PowerShell's syntax to find its commands and their arguments.
import { LIMITS } from "../limits.ts";

export type TokenPart =
  | { readonly type: "bare"; readonly text: string }
  | { readonly type: "quoted"; readonly parts: readonly TokenPart[] }
  | { readonly type: "variable"; readonly name: string }
  /** `(…)`, `$(…)` and `@(…)` are groups, `{…}` is a block, and `@{…}` a table. */
  | { readonly type: "group" | "block" | "table"; readonly tokens: readonly Token[] };

export interface Token {
  readonly pos: number;
  readonly end: number;
  readonly text: string;
  /** Absent for an operator: `;` (a newline too), `|`, `&&`, `||`, `&`, `,`, `=` or a redirect. */
  readonly parts?: readonly TokenPart[];
}

class Unreadable extends Error {}

const BLANK = /(?:[^\S\n]|`\r?\n|<#.*?#>|#[^\n]*)+/sy;
const OPERATOR = /[\d*]?>>?(?:&\d)?|&&|\|\||[;\n|&,<]/y;
const VARIABLE = /\$(?:\{([^}]*)\}|((?:[a-z]+:)?\w+|[?$^]))/iy;
const SINGLE_QUOTED = /['‘’]((?:[^'‘’]|['‘’]{2})*)['‘’]/y;
/** Between double quotes: a doubled quote, which stands for one, or a stretch with nothing to expand. */
const QUOTED_TEXT = /["“”]?(["“”])|[^$`"“”]+|./sy;
const HERE_STRING = /@(['"])[^\S\n]*\n(?:(.*?)\r?\n)??\1@/sy;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", 0: "\0" };

/** Undefined for text that cannot be read. */
export function tokenize(text: string): Token[] | undefined {
  try {
    return new Reader(text).tokens("", 0);
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

class Reader {
  private at = 0;

  constructor(private readonly text: string) {}

  tokens(closer: string, depth: number): Token[] {
    if (depth > LIMITS.nesting) throw new Unreadable();
    const tokens: Token[] = [];
    for (this.take(BLANK); this.text.charAt(this.at) !== closer; this.take(BLANK)) {
      const pos = this.at;
      const target = tokens.at(-1)?.parts?.at(-1);
      const operator = this.take(OPERATOR) ?? (target?.type === "variable" ? this.take(/[-+]?=/y) : undefined);
      const parts = operator ? undefined : this.word(depth, tokens.at(-1));
      if (this.at === pos || operator?.[0] === "<") throw new Unreadable();
      tokens.push({ pos, end: this.at, text: this.text.slice(pos, this.at).replace(/^\n$/, ";"), parts });
    }
    this.at++;
    return tokens;
  }

  private word(depth: number, previous: Token | undefined): TokenPart[] {
    const parts: TokenPart[] = [];
    const startsStatement = !previous || previous.text === ";";
    for (let part = this.part(depth, true); part; part = this.part(depth, false)) {
      parts.push(part);
      const next = this.text.slice(this.at, this.at + 2);
      if (startsStatement && part.type === "variable" && /^[-+]?=/.test(next)) break;
      // `if(…){…}else{…}` needs no spaces, and neither does `%{…}`.
      const keyword =
        parts.length === 1 && part.type === "bare" && /^(if|elseif|foreach|while|for|!)$/i.test(part.text);
      if (keyword || part.type === "block") break;
    }
    return parts;
  }

  private part(depth: number, first: boolean): TokenPart | undefined {
    const [, quote, body = ""] = this.take(HERE_STRING) ?? [];
    if (quote === "'") return { type: "quoted", parts: [{ type: "bare", text: body }] };
    if (quote) return new Reader(body).interpolated(/$/y, depth + 1);
    const single = this.take(SINGLE_QUOTED)?.[1]?.replace(/['‘’]{2}/g, "'");
    if (single !== undefined) return { type: "quoted", parts: [{ type: "bare", text: single }] };
    if (this.take(/["“”]/y)) return this.interpolated(/["“”](?!["“”])/y, depth);
    if (this.take(/[$@]?\(/y)) return { type: "group", tokens: this.tokens(")", depth + 1) };
    const brace = first ? this.take(/@?\{/y)?.[0] : undefined;
    if (brace) return { type: brace === "{" ? "block" : "table", tokens: this.tokens("}", depth + 1) };
    const expansion = this.expansion();
    if (expansion) return expansion;
    const option = first ? this.take(/--[\w=%,:.-]+/y)?.[0] : undefined;
    if (option) return { type: "bare", text: option };
    // `stash@{0}` is meant as one word.
    const text = this.take(/(?:@\{[^{}\s]*\}|[^\s;|&,<>(){}'‘’"“”$`])+|\$/y)?.[0];
    return text === undefined ? undefined : { type: "bare", text };
  }

  private interpolated(end: RegExp, depth: number): TokenPart {
    const parts: TokenPart[] = [];
    while (!this.take(end)) {
      if (this.at >= this.text.length) throw new Unreadable();
      if (this.take(/\$\(/y)) parts.push({ type: "group", tokens: this.tokens(")", depth + 1) });
      else parts.push(this.expansion() ?? { type: "bare", text: this.take(QUOTED_TEXT)?.findLast(Boolean) ?? "" });
    }
    return { type: "quoted", parts };
  }

  private expansion(): TokenPart | undefined {
    const escaped = this.take(/`([^\r\n])/y)?.[1];
    if (escaped) return { type: "quoted", parts: [{ type: "bare", text: ESCAPES[escaped] ?? escaped }] };
    const variable = this.take(VARIABLE);
    return variable && { type: "variable", name: variable[1] ?? variable[2] ?? "" };
  }

  private take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text) ?? undefined;
    this.at += match?.[0].length ?? 0;
    return match;
  }
}

/** The stretches between operators of these kinds, each with the operator before it. */
export function splitAt(tokens: readonly Token[], ...operators: string[]): { after?: string; tokens: Token[] }[] {
  const stretches: { after?: string; tokens: Token[] }[] = [{ tokens: [] }];
  for (const token of tokens) {
    if (!token.parts && operators.includes(token.text)) stretches.push({ after: token.text, tokens: [] });
    else stretches.at(-1)?.tokens.push(token);
  }
  return stretches;
}

/** What is inside a token that is nothing but one group or block. */
export function inside(token: Token | undefined, type: "group" | "block"): readonly Token[] | undefined {
  const [part, extra] = token?.parts ?? [];
  return part?.type === type && !extra ? part.tokens : undefined;
}
