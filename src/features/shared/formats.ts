// A part of a file, committed, moved or left behind, must still parse.

import { parse as parseScript } from "@babel/parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { parseAllDocuments } from "yaml";
import { jsonc, lineAt } from "../../config/jsonc.ts";
import { linesOf, versionFrom } from "../../ownership/lines/lines.ts";
import { isText } from "../../ownership/lines/text.ts";
import { NOBODY, owningMarks, restyle, type Weave, workIn } from "../../ownership/lines/weave.ts";
import type { Contents } from "../../store/contents.ts";
import type { Version } from "../../store/version.ts";
import { decodeText } from "../../system/text.ts";

/** Gives the line of the first error, counted from 1. */
type Checker = (text: string) => number | undefined;

const json =
  (isStrict: boolean): Checker =>
  (text) => {
    const errors: { offset: number }[] = [];
    jsonc().parseTree(text, errors as never, {
      allowTrailingComma: !isStrict,
      disallowComments: isStrict,
      allowEmptyContent: true,
    });
    return errors[0] && lineAt(text, errors[0].offset);
  };

const yaml: Checker = (text) => {
  const [error] = [...parseAllDocuments(text)].flatMap(({ errors }) => errors);
  return error && (error.linePos?.[0].line ?? 1);
};

const toml: Checker = (text) => {
  try {
    parseToml(text);
  } catch (error) {
    return error instanceof TomlError ? error.line : 1;
  }
};

const script =
  (...plugins: ("typescript" | "jsx")[]): Checker =>
  (text) => {
    try {
      parseScript(text, {
        sourceType: "unambiguous",
        allowReturnOutsideFunction: true,
        plugins: [...plugins, "decorators-legacy"],
      });
    } catch (error) {
      return (error as { loc?: { line: number } }).loc?.line ?? 1;
    }
  };

/** For each kind of name, the dialects that it may be in, the strictest first. */
const CHECKERS: readonly (readonly [RegExp, readonly Checker[]])[] = [
  [/\.(jsonc?|webmanifest)$|(^|\/)\.(babel|eslint|prettier|swc)rc$/, [json(true), json(false)]],
  [/\.ya?ml$/, [yaml]],
  [/\.toml$/, [toml]],
  [/\.[cm]?jsx?$/, [script("jsx")]],
  [/\.[cm]?ts$/, [script("typescript")]],
  [/\.tsx$/, [script("typescript", "jsx")]],
];

export type Checked = { readonly version: Version | null } | { readonly brokenAt: number };

const MOST_MENDS = 50;

/**
 * `part` with the commas mended that the split has left missing or spare. `others` are the file on disk and in HEAD,
 * which show its dialect. Where neither parses, the split is not to blame.
 */
export function checkedPart(
  contents: Contents,
  path: string,
  part: Version | null,
  others: readonly [Version | null, Version | null],
): Checked {
  const [whole, base] = [linesOf(contents, others[0]), linesOf(contents, others[1])];
  const lines = linesOf(contents, part);
  const textOf = (all: readonly string[]): string => decodeText(Buffer.from(all.slice(1).join(""), "latin1"));
  const dialects = CHECKERS.find(([name]) => name.test(path))?.[1] ?? [];
  const parses = (checker: Checker, all: readonly string[]): boolean =>
    all.length > 0 && checker(textOf(all)) === undefined;
  const check =
    dialects.find((each) => parses(each, whole)) ??
    (whole.length === 0 ? dialects.find((each) => parses(each, base)) : undefined);
  if (!check || !lines.slice(1).every(isText)) return { version: part };
  const pairs = new Set(whole.map((line, index) => line + (whole[index + 1] ?? "")));
  const seams = lines.flatMap((line, index) => (index > 0 && !pairs.has(line + (lines[index + 1] ?? "")) ? index : []));
  let error = check(textOf(lines));
  if (error === undefined) return { version: part };
  for (let mends = 0; error !== undefined && mends < MOST_MENDS; mends++) {
    const at: number = error;
    const errorWith = (index: number): number =>
      check(textOf(lines.with(index, withOtherEnd(lines[index] ?? "")))) ?? Number.POSITIVE_INFINITY;
    const seam = seams
      .filter((index) => index <= at)
      .slice(-2)
      .findLast((index) => errorWith(index) > at + 1 || errorWith(index) > lines.length);
    if (seam === undefined) break;
    lines[seam] = withOtherEnd(lines[seam] ?? "");
    error = check(textOf(lines));
  }
  return error === undefined ? { version: versionFrom(contents, lines) ?? part } : { brokenAt: error };
}

/** For a part that is written to disk, with its owners. One that cannot be mended stays as it is. */
export function withCommasMended<Part extends { readonly version: Version | null; readonly weave: Weave }>(
  contents: Contents,
  path: string,
  part: Part,
  others: readonly [Version | null, Version | null],
): Part {
  const checked = checkedPart(contents, path, part.version, others);
  if (!("version" in checked) || checked.version === part.version) return part;
  const texts = linesOf(contents, checked.version).values();
  const [owner = NOBODY] = owningMarks(workIn(part.weave));
  const weave = part.weave.map((line) => (line.live ? restyle(line, texts.next().value ?? line.text, owner) : line));
  return { ...part, version: checked.version, weave };
}

/** The line without its last comma, or with one. */
const withOtherEnd = (line: string): string =>
  /,\s*$/.test(line) ? line.replace(/,(\s*)$/, "$1") : line.replace(/(?<=\S)(\s*)$/, ",$1");
