import path from "node:path";
import { unique } from "../../system/collections.ts";
import { unquotePath } from "../../system/git/quoting.ts";
import { Pattern } from "../../system/glob.ts";
import { isUnder, isWithin, relativeTo } from "../../system/paths.ts";
import { fromGitBash } from "../../system/platform/git-bash.ts";
import { isOn } from "../../system/runtime.ts";
import { type Word, wordOf } from "../shell/words.ts";
import type { Listing } from "../world/listing.ts";
import type { GitRun } from "./run.ts";

/** The characters that make git read a pathspec as a pattern. */
export const WILDCARD = /[*?[\\]/;

export interface PathspecItem {
  /** From the root of the tree. */
  readonly pattern: string;
  /** The file or folder that holds all its matches. */
  readonly base: string;
  readonly wild: boolean;
  readonly exclude: boolean;
  readonly word: Word;
  readonly matches: (file: string) => boolean;
}

export class Pathspec {
  readonly included: readonly PathspecItem[];
  private readonly excluded: readonly PathspecItem[];
  private readonly exact: ReadonlyMap<string, PathspecItem>;

  constructor(
    items: readonly PathspecItem[],
    private readonly only?: ReadonlySet<string>,
  ) {
    this.included = items.filter((item) => !item.exclude);
    this.excluded = items.filter((item) => item.exclude);
    this.exact = new Map(this.included.map((item) => [item.pattern, item]));
  }

  get isEmpty(): boolean {
    return this.included.length === 0;
  }

  /** With no items it matches everything. */
  matches(file: string): boolean {
    const included = this.isEmpty || this.exact.has(file) || this.included.some((item) => item.matches(file));
    return included && this.only?.has(file) !== false && !this.excluded.some((item) => item.matches(file));
  }

  /** The same, matching no file but these. */
  among(files: readonly string[]): Pathspec {
    return new Pathspec([...this.included, ...this.excluded], new Set(files));
  }

  select(files: Iterable<string>): string[] {
    return unique(files).filter((file) => this.matches(file));
  }

  /** The caller named this very file. */
  names(file: string): boolean {
    const item = this.exact.get(file);
    return item !== undefined && !item.word.indirect;
  }

  /** All that it matches in a commit or an index. */
  selectIn(files: Listing): string[] {
    const bases = this.isEmpty ? [""] : unique(this.included.map((item) => item.base));
    return this.select(files.under(...bases));
  }

  /** The items that match none of `files` and nothing in `listings`, which are read only if need be. */
  unmatched(files: readonly string[], ...listings: Listing[]): PathspecItem[] {
    const wholeTree = (item: PathspecItem): boolean => item.pattern === "" && listings.some((listing) => listing.base);
    let open = this.included.filter((item) => item.word.known && !wholeTree(item) && !files.some(item.matches));
    for (const listing of listings) {
      const held = listing.under(...open.map((item) => item.base));
      open = open.filter((item) => !held.some(item.matches));
    }
    return open;
  }
}

/**
 * The pathspec of a command: `words`, or what `--pathspec-from-file` holds. An unknown word stands for all that it
 * could match, unless the command is `destructive` or in a script: then it is unresolved, and matches nothing.
 */
export function pathspecOf(git: GitRun, words: readonly Word[], destructive = false): Pathspec {
  const list = git.args.value("pathspec-from-file");
  const all = [...words, ...(list ? pathsIn(git.input(list), git.args.has("pathspec-file-nul")) : [])];
  const items = all.map((word) => (word.known ? itemOf(git, word) : unknownItem(git, word, destructive)));
  if (items.length > 0 && items.every((item) => item.exclude)) items.push(itemOf(git, wordOf(".")));
  const isFile = ({ pattern, wild, word }: PathspecItem): boolean =>
    word.known && !word.indirect && !wild && git.world.kindOf(git.checkout.pathOf(pattern)) !== "folder";
  git.use.namesFiles = items.length > 0 && items.every((item) => item.exclude || isFile(item));
  git.use.revisions = git.args.operands.filter((word) => !words.includes(word)).map((word) => word.text);
  return new Pathspec(items);
}

/** The paths in a list that git reads from a file or from standard input. */
export function pathsIn(list: Word, nulSeparated: boolean): Word[] {
  if (!list.known) return [{ text: list.text, known: false }];
  const names = nulSeparated ? list.text.split("\0") : list.text.split(/\r?\n/).map(unquotePath);
  return names.filter(Boolean).map((text) => ({ text, known: true, indirect: true }));
}

function unknownItem(git: GitRun, word: Word, isDestructive: boolean): PathspecItem {
  const isUnresolved = isDestructive || git.isInScript;
  const prefix = word.prefix ?? "";
  const folder = /^[:-]/.test(prefix) ? "" : prefix.slice(0, prefix.lastIndexOf("/") + 1);
  const base = (prefix && inTree(git, folder || ".", git.prefix)) || "";
  git.doubt();
  git.world.log.sure = false;
  if (isUnresolved) git.unresolved(word, undefined, git.checkout.pathOf(base));
  const matches = (file: string): boolean => !isUnresolved && isUnder(file, base);
  return { pattern: `${base}/*`, base, wild: true, exclude: false, word, matches };
}

function itemOf(git: GitRun, word: Word): PathspecItem {
  if (word.text === "") git.refuse();
  const { magic, text } = readMagic(git, word.text);
  const pattern = inTree(git, text, magic.has("top") ? "" : git.prefix) ?? git.refuse();
  const ignoreCase = magic.has("icase");
  const wild = !magic.has("literal") && WILDCARD.test(text);
  const fold = (name: string): string => (ignoreCase ? name.toLowerCase() : name);
  const glob = wild
    ? new Pattern(pattern + (text.endsWith("/") ? "/" : ""), {
        dialect: "git",
        byFolder: magic.has("glob"),
        ignoreCase,
      })
    : undefined;
  const matches = (file: string): boolean => isUnder(fold(file), fold(pattern)) || glob?.matches(file) === true;
  const fixed = wild ? pattern.slice(0, Math.max(0, pattern.lastIndexOf("/", pattern.search(WILDCARD)))) : pattern;
  return { pattern, base: ignoreCase ? "" : fixed, wild, exclude: magic.has("exclude"), word, matches };
}

function readMagic(git: GitRun, text: string): { magic: Set<string>; text: string } {
  const isSet = (name: string): boolean => isOn(git.setup.variable(`GIT_${name}_PATHSPECS`)?.text);
  if (isSet("LITERAL")) return { magic: new Set(["literal"]), text };
  const [prefix = "", long, short = ""] = /^:(?:\(([^)]*)\)|([/!^]*):?)/.exec(text) ?? [];
  const magic = new Set(long?.split(",") ?? [...short].map((sign) => (sign === "/" ? "top" : "exclude")));
  if (isSet("ICASE")) magic.add("icase");
  if (isSet("GLOB") && !magic.has("literal")) magic.add("glob");
  if (isSet("NOGLOB") && !magic.has("glob")) magic.add("literal");
  // Attributes are not read, so such an item includes all that it might, and excludes nothing.
  const byAttribute = [...magic].some((name) => name.startsWith("attr:"));
  if (byAttribute) git.doubt();
  return { magic, text: byAttribute && magic.has("exclude") ? ".git" : text.slice(prefix.length) };
}

/** A path as the index spells it, or undefined when it lies outside the tree. */
export function inTree(git: GitRun, text: string, prefix: string): string | undefined {
  const { root } = git.checkout;
  const spelled = fromGitBash(text);
  if (path.isAbsolute(spelled)) {
    const fullPath = [
      path.resolve(spelled),
      git.world.overlay.resolve(spelled, false),
      git.world.resolve(spelled),
    ].find((candidate) => isWithin(candidate, root));
    return fullPath && relativeTo(root, fullPath);
  }
  const file = path.posix.join(prefix || ".", spelled.split(path.sep).join("/")).replace(/\/$/, "");
  if (isUnder(file, "..")) return undefined;
  return file === "." ? "" : file;
}
