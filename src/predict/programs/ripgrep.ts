// The files that ripgrep lists. Where its rules are not followed the list is longer than the real one, never shorter.
import path from "node:path";
import { ignoredIn } from "../../system/git/status.ts";
import { matchesGlob } from "../../system/glob.ts";
import { relativeTo } from "../../system/paths.ts";
import type { Args } from "../shell/options.ts";
import { regexOf, regexSource } from "../shell/regex.ts";
import { HOLE, sketchOf, type Word, wordOf } from "../shell/words.ts";
import { namesOfMatching } from "./grep.ts";
import type { Program, Run } from "./run.ts";

const FOLLOWED = `e,regexp= g,glob= t,type= l,files-with-matches files 0,null F,fixed-strings i,ignore-case S,smart-case
  w,word-regexp hidden no-ignore no-messages color= sort=`;

const TYPES = new Map(
  Object.entries({
    ts: "*.{ts,tsx,mts,cts}",
    js: "*.{js,jsx,mjs,cjs,vue}",
    py: "*.{py,pyi}",
    go: "*.go",
    rust: "*.rs",
    md: "*.{md,mdx,markdown,mdown,mdwn,mkd,mkdn}",
  }),
);

export const ripgrep: Program = (run) =>
  run.command.args.some(({ text }) => /^--(pre|hostname-bin)(=|$)/.test(text))
    ? run.opaque()
    : { output: () => listed(run) };

function listed(run: Run): string {
  const options = run.options(FOLLOWED, { wholeNames: true });
  const operands = options.operands.slice(options.has("regexp", "files") ? 0 : 1);
  const isFollowed = !options.unrecognized && !run.runtime.env.RIPGREP_CONFIG_PATH;
  if (!isFollowed || !options.has("files-with-matches", "files") || (run.command.stdin && operands.length === 0))
    return HOLE;
  const starts = operands.length > 0 ? operands : [wordOf(".")];
  const files = options.values("glob").every(({ known }) => known) ? filesSearched(run, options, starts) : undefined;
  const named = files?.map(([name, file]): [string, string] => [operands.length > 0 ? name : name.slice(2), file]);
  return namesOfMatching(run, starts, named, options.has("null") ? "\0" : "\n", () => lineTest(options));
}

function lineTest(options: Args): ((line: string) => boolean) | undefined {
  if (options.has("files")) return undefined;
  const patterns = (options.has("regexp") ? options.values("regexp") : options.operands.slice(0, 1)).map(sketchOf);
  // Rust's syntax is JavaScript's, but for its POSIX classes.
  const sourceOf = (text: string): string =>
    options.has("fixed-strings") ? regexSource(text, "fixed") : text.includes("[:") ? HOLE : text;
  const any = `(?:${patterns.map(sourceOf).join("|")})`;
  const foldsCase = options.has("ignore-case") || (options.has("smart-case") && !/(?<!\\)\p{Lu}/u.test(any));
  const regex = regexOf(options.has("word-regexp") ? `(?<!\\w)${any}(?!\\w)` : any, foldsCase ? "i" : "");
  return (line) => regex.test(line);
}

function filesSearched(run: Run, options: Args, starts: readonly Word[]): [name: string, file: string][] | undefined {
  const globs = options.values("glob").map(({ text }) => text);
  const types = options.values("type").map(({ text }) => TYPES.get(text) ?? "*");
  const isSearched = (name: string, isFolder: boolean): boolean => {
    if (starts.some(({ text }) => text === name)) return true;
    const glob = globs.findLast((each) => matchesGlob(path.posix.normalize(name), [each.replace(/^!/, "")]));
    if (glob) return !glob.startsWith("!");
    if (!isFolder && globs.some((each) => !each.startsWith("!"))) return false;
    if (!options.has("no-ignore") && isIgnored(run, name)) return false;
    if (!isFolder && types.length > 0) return matchesGlob(path.basename(name), types);
    return options.has("hidden") || !path.basename(name).startsWith(".");
  };
  return run.filesUnder(starts, (name) => isSearched(name, true))?.filter(([name]) => isSearched(name, false));
}

function isIgnored(run: Run, name: string): boolean {
  const file = run.disk.resolve(run.pathOf(wordOf(name)) ?? name);
  const { tree, root } = run.disk.repos.locate(path.dirname(file)) ?? {};
  const checkout = tree && run.disk.repos.checkout(tree, root);
  return checkout !== undefined && ignoredIn(checkout.status, relativeTo(checkout.root, file)) !== undefined;
}
