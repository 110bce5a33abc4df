// The one glob matcher. It follows every position that a match can have reached at once, so no pattern can make it
// backtrack for long.

export interface GlobStyle {
  /**
   * `bash`, the default, has groups such as `@(a|b)`, and classes that know Unicode. `git` is git's wildmatch, with
   * neither. `config` is bash's with `{a,b}` and `(a|b)`; there `[id]` and `(id)` also match a folder spelled that way.
   */
  readonly dialect?: "bash" | "git" | "config";
  /** Wildcards stop at a slash, and `**` stands for any number of folders. */
  readonly byFolder?: boolean;
  readonly ignoreCase?: boolean;
}

/** Matches one character, any stretch of a name, a path or whole folders, or a group's choices. */
type Token =
  | { readonly type: "one"; readonly accepts: (char: string) => boolean }
  | { readonly type: "name" | "path" | "folders" }
  | { readonly type: "group"; readonly operator: string; readonly choices: readonly (readonly Token[])[] };

const MOST_STEPS = 20_000_000;

const ASCII_CLASSES: Readonly<Record<string, string>> = {
  alnum: "A-Za-z0-9",
  alpha: "A-Za-z",
  blank: " \\t",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-\\/:-@\\[-`\\{-~",
  space: "\\s",
  upper: "A-Z",
  xdigit: "0-9a-fA-F",
};
const LETTER_CLASSES = { alnum: "\\p{L}0-9", alpha: "\\p{L}", lower: "\\p{Ll}", upper: "\\p{Lu}", word: "\\w" };
const UNICODE_CLASSES: typeof ASCII_CLASSES = { ...ASCII_CLASSES, ...LETTER_CLASSES, cntrl: "\\p{Cc}" };

const BRACKET = String.raw`\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\]){0,200}?\]`;
const GLOBSTAR = String.raw`(?<=^|/)\*\*+(?:/|$)`;
const PARENTHESES = String.raw`\((?:[^()]|\([^()]*\))*\)`;
const GROUPS = {
  git: [],
  bash: [`[?*+@!]${PARENTHESES}`],
  config: [`[?*+@!]?${PARENTHESES}`, String.raw`\{(?:[^{}]|\{[^{}]*\})*\}`],
};

export class Pattern {
  private readonly tokens: readonly Token[];

  constructor(
    pattern: string,
    private readonly style: GlobStyle = {},
  ) {
    this.tokens = this.tokenize(pattern);
  }

  matches(text: string): boolean {
    const chars = [...text];
    return this.ends(chars, 0).includes(chars.length);
  }

  /** Every position, ascending, at which a match that begins at `start` can end. */
  ends(chars: readonly string[], start: number): number[] {
    if (this.tokens.length * chars.length > MOST_STEPS) throw new RangeError("the pattern is too long to match");
    return this.advance(this.tokens, chars, [start]);
  }

  private tokenize(pattern: string): Token[] {
    const { dialect = "bash", byFolder } = this.style;
    const forms = ["\\\\.", BRACKET, ...GROUPS[dialect], ...(byFolder ? [GLOBSTAR] : []), "."];
    return (pattern.match(new RegExp(forms.join("|"), "gsu")) ?? []).flatMap((text) => this.tokensOf(text));
  }

  private tokensOf(text: string): Token[] {
    const { dialect, byFolder } = this.style;
    const group = (operator: string, choices: Token[][]): Token[] => [{ type: "group", operator, choices }];
    const orAsSpelled = (...choices: Token[][]): Token[] => group("@", [...choices, this.literal(text)]);
    const parted = (inside: string, separator: RegExp): Token[][] =>
      inside.split(separator).map((choice) => this.tokenize(choice));
    const alternatives = (inside: string): Token[][] => parted(inside, /(?<!\\)\|(?![^(]*\))/);

    if (text === "*") return [{ type: byFolder ? "name" : "path" }];
    if (text.startsWith("**")) return [{ type: text.endsWith("/") ? "folders" : "path" }];
    if (text === "?") return [{ type: "one", accepts: (char) => !byFolder || char !== "/" }];
    if (/^\[..+/s.test(text)) return dialect === "config" ? orAsSpelled([this.set(text)]) : [this.set(text)];
    if (/^[?*+@!]\(/.test(text)) return group(text.charAt(0), alternatives(text.slice(2, -1)));
    if (/^\(./s.test(text)) return orAsSpelled(...alternatives(text.slice(1, -1)));
    if (/^\{\w\.\.\w\}$/.test(text)) return [this.set(`[${text[1]}-${text[4]}]`)];
    if (/^\{.*,/s.test(text)) return orAsSpelled(...parted(text.slice(1, -1), /(?<!\\),(?![^{]*\})/));
    return this.literal(unescapePattern(text));
  }

  private literal(text: string): Token[] {
    const fold = (char: string): string => (this.style.ignoreCase ? char.toLowerCase() : char);
    return [...text].map(fold).map((wanted) => ({ type: "one", accepts: (char) => fold(char) === wanted }));
  }

  /** A bracket expression, such as `[!a-c]`. */
  private set(bracket: string): Token {
    const { dialect, byFolder, ignoreCase } = this.style;
    const negated = /^\[[!^]/.test(bracket);
    const source = bracketSource(bracket.slice(negated ? 2 : 1, -1), dialect === "git" ? ASCII_CLASSES : undefined);
    let members = /(?!)/;
    try {
      members = new RegExp(`[${source}]`, ignoreCase ? "iu" : "u");
    } catch {
      // A range that runs backwards holds nothing.
    }
    return { type: "one", accepts: (char) => members.test(char) !== negated && (!byFolder || char !== "/") };
  }

  /** From the positions before these tokens to the positions after them. Both are ascending. */
  private advance(tokens: readonly Token[], chars: readonly string[], starts: number[]): number[] {
    let positions = starts;
    for (const token of tokens) {
      if (positions.length === 0) break;
      if (token.type === "group") positions = this.advanceGroup(token, chars, positions);
      else if (token.type !== "one") positions = stretch(token.type, chars, positions);
      else
        positions = positions.filter((at) => at < chars.length && token.accepts(chars[at] ?? "")).map((at) => at + 1);
    }
    return positions;
  }

  private advanceGroup(group: Token & { type: "group" }, chars: readonly string[], starts: number[]): number[] {
    const once = (start: number): number[] => group.choices.flatMap((choice) => this.advance(choice, chars, [start]));
    const allBut = (start: number): number[] => {
      const taken = new Set(once(start));
      return stretch(this.style.byFolder ? "name" : "path", chars, [start]).filter((at) => !taken.has(at));
    };
    const reached = new Set(starts.flatMap(group.operator === "!" ? allBut : once));
    if ("*+".includes(group.operator)) for (const at of reached) for (const next of once(at)) reached.add(next);
    if ("*?".includes(group.operator)) for (const at of starts) reached.add(at);
    return [...reached].sort((a, b) => a - b);
  }
}

/** Where a `*` or a `**` that begins at one of `starts` can end. */
function stretch(type: "name" | "path" | "folders", chars: readonly string[], starts: readonly number[]): number[] {
  const reached: number[] = [];
  for (let at = starts[0] ?? 0, next = 0, open = false; at <= chars.length; at++) {
    const isStart = starts[next] === at;
    if (isStart) next++;
    open ||= isStart;
    if (open && (type !== "folders" || isStart || chars[at - 1] === "/")) reached.push(at);
    if (type === "name" && chars[at] === "/") open = false;
  }
  return reached;
}

export const escapePattern = (text: string): string => text.replace(/[\\*?[\]()|!^-]/g, "\\$&");

export const unescapePattern = (pattern: string): string => pattern.replace(/\\(.)/gs, "$1");

/** In bash's dialect. */
export const hasWildcard = (pattern: string): boolean => /[*?]|\[.+\]|[+@!]\(/s.test(pattern.replace(/\\./gs, "x"));

/** The inside of a POSIX bracket expression, as that of a JavaScript one with the `u` flag. */
export const bracketSource = (inside: string, classes = UNICODE_CLASSES): string =>
  inside.replace(/\[:(\w+):\]|\\(.)|[[\]\\^]/gsu, (all, name?: string, escaped?: string) =>
    name ? (classes[name] ?? "") : `\\u{${(escaped ?? all).codePointAt(0)?.toString(16)}}`,
  );

/** Whether a glob fits a path, or one of the folders above the path. `dist/**` also covers `dist` itself. */
export function covers(glob: string, path: string, dialect: GlobStyle["dialect"]): boolean {
  const chars = [...path];
  const ends = new Pattern(glob.replace(/(\/\*\*)+$/, ""), { dialect, byFolder: true }).ends(chars, 0);
  return glob === path || ends.some((end) => end === chars.length || chars[end] === "/");
}

/** As in `.gitignore`: a pattern with no slash fits at any depth, and one that names a folder covers what is in it. */
export function matchesGlob(path: string, patterns: readonly string[]): boolean {
  return patterns.some((pattern) => {
    const bare = pattern.replace(/^\.?\//, "").replace(/\/+$/, "");
    const glob = pattern.replace(/\/+$/, "").includes("/") ? bare : `**/${bare}`;
    return bare !== "" && negatable(glob, (rest) => covers(rest, path, "config"));
  });
}

/** Branch names are matched whole: `main` is not `feature/main`. */
export function matchesBranch(branch: string | undefined, patterns: readonly string[]): boolean {
  const fits = (glob: string): boolean =>
    new Pattern(glob, { dialect: "config", byFolder: true }).matches(branch ?? "");
  const isNamed = (pattern: string): boolean =>
    pattern === branch || (/[*?[{]/.test(pattern) && negatable(pattern, fits));
  return branch !== undefined && patterns.some(isNamed);
}

/** A leading `!` turns a glob of the config round. */
const negatable = (glob: string, fits: (glob: string) => boolean): boolean =>
  /^!(?!\()/.test(glob) ? !fits(glob.slice(1)) : fits(glob);
