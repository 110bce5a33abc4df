// Git's wildmatch. It differs from a shell's globs: no braces, and in a pathspec `*` crosses folders.

const CLASSES: Readonly<Record<string, string>> = {
  alnum: "A-Za-z0-9",
  alpha: "A-Za-z",
  blank: " \\t",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: "\\s",
  upper: "A-Z",
  xdigit: "0-9A-Fa-f",
};
const TOKEN = /\\.|\*+\/?|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|./gs;

export interface GlobOptions {
  /** `*` and `?` stop at a slash, and `**` stands for folders. */
  readonly byFolder?: boolean;
  readonly ignoreCase?: boolean;
}

/** Matches one character, or any stretch of a name, of a path, or of whole folders. */
type Piece = { readonly one: RegExp } | { readonly any: "name" | "path" | "folders" };

export const hasWildcard = (pattern: string): boolean => /[*?[\\]/.test(pattern);

/** The test walks all positions together, so no pattern can make it backtrack for long. */
export function globTest(pattern: string, options: GlobOptions = {}): (text: string) => boolean {
  const pieces = [...pattern.matchAll(TOKEN)].flatMap((token) => piecesOf(token[0], token.index, pattern, options));
  return (text) => {
    let positions = [0];
    for (const piece of pieces) {
      positions = advance(piece, positions, text);
      if (positions.length === 0) return false;
    }
    return positions.includes(text.length);
  };
}

function advance(piece: Piece, positions: readonly number[], text: string): number[] {
  if ("one" in piece) return positions.filter((at) => piece.one.test(text[at] ?? "")).map((at) => at + 1);
  const starts = new Set(positions);
  const reached: number[] = [];
  let open = false;
  for (let at = positions[0] ?? 0; at <= text.length; at++) {
    open ||= starts.has(at);
    if (open && (piece.any !== "folders" || starts.has(at) || text[at - 1] === "/")) reached.push(at);
    if (piece.any === "name" && text[at] === "/") open = false;
  }
  return reached;
}

function piecesOf(token: string, at: number, pattern: string, { byFolder, ignoreCase }: GlobOptions): Piece[] {
  const one = (source: string): Piece => ({ one: expression(source, ignoreCase) });
  const inName = byFolder ? "(?!/)" : "";
  if (token === "?") return [one(`${inName}.`)];
  if (token.length > 1 && token.startsWith("[")) return [one(inName + bracket(token))];
  if (!token.startsWith("*")) return [one(escaped(token.at(-1) ?? ""))];
  const slash = token.endsWith("/") ? [one("/")] : [];
  if (!byFolder) return [{ any: "path" }, ...slash];
  const wholeName = token.startsWith("**") && (at === 0 || pattern[at - 1] === "/");
  if (wholeName && slash.length > 0) return [{ any: "folders" }];
  return [{ any: wholeName && at + token.length === pattern.length ? "path" : "name" }, ...slash];
}

const escaped = (character: string): string => character.replace(/[^\w\u0080-\uffff]/, "\\$&");

function bracket(token: string): string {
  const [, negation, body = ""] = /^\[([!^])?(.*)\]$/s.exec(token) ?? [];
  const members = body.replace(/\[:(\w+):\]|\\(.)|([^-])/gs, (_, name, quoted, plain) =>
    name ? (CLASSES[name] ?? "") : escaped(quoted ?? plain),
  );
  return `[${negation ? "^" : ""}${members}]`;
}

function expression(source: string, ignoreCase: boolean | undefined): RegExp {
  try {
    return new RegExp(source, ignoreCase ? "si" : "s");
  } catch {
    // A range that runs backwards holds nothing.
    return /(?!)/;
  }
}
