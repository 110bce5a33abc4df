import path from "node:path";
import { Pattern } from "../../system/glob.ts";
import type { Args } from "../shell/options.ts";
import { matching, regexOf, regexSource } from "../shell/regex.ts";
import { HOLE, isKnown, joinRecords, recordsOf, sketchOf, type Word, wordOf } from "../shell/words.ts";
import type { Program, Run } from "./run.ts";

const SPEC = `e,regexp= f,file= m,max-count= A= B= C= v,invert-match i,ignore-case x,line-regexp w,word-regexp
  E,extended-regexp F,fixed-strings l,files-with-matches r,R,recursive Z,null z,null-data include= exclude= exclude-dir=
  color? q,quiet`;
const MATCHING = "regexp invert-match ignore-case line-regexp word-regexp extended-regexp fixed-strings color s I";
const LISTING = "files-with-matches recursive null include exclude exclude-dir";

export const grep: Program = (run) => {
  const isQuiet = run.command.args.some(({ text }) => /^(-[a-zA-Z]*q[a-zA-Z]*|--quiet)$/.test(text));
  return { test: isQuiet ? () => finds(run) : undefined, output: () => printed(run) };
};

function printed(run: Run): string {
  const options = run.options(SPEC);
  const files = options.operands.slice(options.has("regexp", "file") ? 0 : 1);
  if (options.has("files-with-matches")) return matchingFiles(run, options, files);
  if (files.length > 1 || !options.only(...MATCHING.split(" "), "null-data")) return HOLE;
  const [input, separator] = [run.input(files), options.has("null-data") ? "\0" : "\n"];
  return matching(() => {
    const accepts = lineTest(run, options);
    const kept = recordsOf(input, separator).filter((line) => !isKnown(line) || accepts(line));
    return joinRecords(kept, separator);
  });
}

function finds(run: Run): boolean | undefined {
  const options = run.options(SPEC);
  const files = options.operands.slice(options.has("regexp") ? 0 : 1);
  const isPlain = files.length <= 1 && options.only(...MATCHING.split(" "), "quiet");
  const input = isPlain && run.whenMissing === false ? run.input(files) : HOLE;
  const found = isKnown(input) ? matching(() => String(recordsOf(input).some(lineTest(run, options)))) : HOLE;
  return isKnown(found) ? found === "true" : undefined;
}

function lineTest({ command: { program } }: Run, options: Args): (line: string) => boolean {
  const extended = options.has("extended-regexp") || program === "egrep";
  const syntax = options.has("fixed-strings") || program === "fgrep" ? "fixed" : extended ? "extended" : "basic";
  const patterns = options.has("regexp") ? options.values("regexp") : options.operands.slice(0, 1);
  const sources = patterns.flatMap((word) => sketchOf(word).split("\n")).map((text) => regexSource(text, syntax));
  const any = `(?:${sources.join("|")})`;
  const part = options.has("word-regexp") ? `(?<!\\w)${any}(?!\\w)` : any;
  const regex = regexOf(options.has("line-regexp") ? `^${any}$` : part, options.has("ignore-case") ? "i" : "");
  return (line) => regex.test(line) !== options.has("invert-match");
}

function matchingFiles(run: Run, options: Args, operands: readonly Word[]): string {
  const starts = operands.length > 0 ? operands : [wordOf(".")];
  const followed = options.only(...`${MATCHING} ${LISTING}`.split(" "));
  const files = followed ? filesSearched(run, options, starts) : undefined;
  return namesOfMatching(run, starts, files, options.has("null") ? "\0" : "\n", () => lineTest(run, options));
}

/** What `-l` prints. Where the files cannot be searched, it is an unknown name under each folder. */
export function namesOfMatching(
  run: Run,
  starts: readonly Word[],
  files: readonly [name: string, file: string][] | undefined,
  separator: string,
  testOf: () => ((line: string) => boolean) | undefined,
): string {
  const isFolder = (word: Word): boolean => run.isFolder(run.pathOf(word) ?? HOLE);
  const vague = starts.map((word) => (isFolder(word) ? `${word.text}/${HOLE}` : sketchOf(word)));
  const texts = files?.map(([name, file]) => ({ name, text: run.disk.read(file)?.toString() }));
  const found =
    texts &&
    matching(() => {
      const accepts = testOf();
      const hits = texts.filter(({ text }) => !accepts || text === undefined || recordsOf(text).some(accepts));
      return hits.map(({ name }) => name + separator).join("");
    });
  return found === undefined || found === HOLE ? joinRecords(vague, separator) : found;
}

function filesSearched(run: Run, options: Args, starts: readonly Word[]): [name: string, file: string][] | undefined {
  const listed = (option: string, name: string): boolean =>
    options.values(option).some(({ text }) => new Pattern(text).matches(path.basename(name)));
  const files = run.filesUnder(starts, (folder) => options.has("recursive") && !listed("exclude-dir", folder));
  return files?.filter(([name]) => !listed("exclude", name) && (!options.has("include") || listed("include", name)));
}
