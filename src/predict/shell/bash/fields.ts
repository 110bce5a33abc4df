// Word splitting.
import { escapePattern } from "../../../system/glob.ts";

/** A stretch of an expanded word. */
export interface Piece {
  readonly text: string;
  /** `bare` text was written without quotes, and `expanded` text came from an expansion without them. */
  readonly kind: "quoted" | "bare" | "expanded";
  readonly indirect?: boolean;
  /** It starts a new word, as each later item of `"$@"` does. */
  readonly apart?: boolean;
}

export const DEFAULT_IFS = " \t\n";

export const plainText = (pieces: readonly Piece[]): string =>
  pieces.map(({ text, apart }) => (apart ? ` ${text}` : text)).join("");

export const patternText = (pieces: readonly Piece[]): string =>
  pieces.map(({ text, kind }) => (kind === "quoted" ? escapePattern(text) : text)).join("");

/** Matches one gap between fields. A gap that holds more than blanks ends even an empty field. */
export function gapPattern(separators: string): RegExp {
  const set = (chars: string): string => `[${chars.replace(/[\\\]^-]/g, "\\$&")}]`;
  const [blank, mark] = [set(separators.replace(/[^ \t\n]/g, "")), set(separators.replace(/[ \t\n]/g, ""))];
  return new RegExp(`(${blank}+(?:${mark}${blank}*)?|${mark}${blank}*)`);
}

export function splitFields(pieces: readonly Piece[], separators: string): Piece[][] {
  const fields: Piece[][] = [];
  let field: Piece[] = [];
  const close = (evenIfEmpty: boolean): void => {
    if (evenIfEmpty || field.length > 0) fields.push(field);
    field = [];
  };
  for (const piece of pieces) {
    if (piece.apart) close(false);
    if (piece.kind !== "expanded") {
      field.push({ ...piece, apart: false });
      continue;
    }
    for (const [index, text] of piece.text.split(gapPattern(separators)).entries()) {
      if (index % 2 === 1) close(/[^ \t\n]/.test(text));
      else if (text !== "") field.push({ ...piece, text, apart: false });
    }
  }
  close(false);
  return fields;
}
