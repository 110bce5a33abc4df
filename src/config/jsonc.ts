import type * as Jsonc from "jsonc-parser";

/** The library builds tables as it loads, so it is loaded by the first call that has a file to read. */
export const jsonc = (): typeof Jsonc => require("jsonc-parser");

interface SyntaxMistake {
  readonly offset: number;
  readonly message: string;
}

export interface Parsed {
  readonly root?: Jsonc.Node;
  /** Only the first, since later mistakes mostly follow from it. */
  readonly mistake?: SyntaxMistake;
}

const SYNTAX_MISTAKES: Readonly<Record<string, string>> = {
  InvalidSymbol: 'this is not JSON: names and text go in straight double quotes (")',
  PropertyNameExpected: "a name in double quotes is missing",
  ValueExpected: "a value is missing",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing before this",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  EndOfFileExpected: "the object has ended before this: there is one } too many, or no opening {",
  UnexpectedEndOfComment: "a comment is not closed",
  UnexpectedEndOfString: "a closing quote is missing",
  InvalidEscapeCharacter: "a backslash must be doubled",
  InvalidUnicode: "a backslash must be doubled",
  InvalidCharacter: "a tab or control character inside quotes must be escaped",
};

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

export function parse(source: string): Parsed {
  const errors: Jsonc.ParseError[] = [];
  const root = jsonc().parseTree(withPlainSpaces(source), errors, OPTIONS);
  const [error] = errors;
  if (!error) return { root };
  const message = SYNTAX_MISTAKES[jsonc().printParseErrorCode(error.error)] ?? "this is not valid JSON";
  return { root, mistake: { offset: error.offset, message } };
}

/** Each `"name": value` with one of these names, wherever a missing or stray bracket has left it. */
export function salvagePairs(source: string, names: readonly string[]): Jsonc.Node[] {
  const text = withPlainSpaces(source);
  const scanner = jsonc().createScanner(text, true);
  const pairs: Jsonc.Node[] = [];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const offset = scanner.getTokenOffset();
    if (text[offset] !== '"' || !names.includes(scanner.getTokenValue())) continue;
    const pair = jsonc().parseTree("{".padStart(offset) + text.slice(offset), [], OPTIONS)?.children?.[0];
    if (pair?.colonOffset !== undefined) pairs.push(pair);
  }
  return pairs;
}

export const endOf = (node: Jsonc.Node): number => node.offset + node.length;

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;

/** Text pasted from a web page is indented with spaces that JSON does not know. */
const withPlainSpaces = (text: string): string =>
  text.replace(/"(?:[^"\\\r\n]|\\.)*"|[^\S\r\n\t ]|\u200b/g, (match) => (match.length > 1 ? match : " "));
