// What `diff` and `ls-files` print, worked out from the model so that it holds in the middle of a line too.
import path from "node:path";
import { unique } from "../../system/collections.ts";
import { quotePath } from "../../system/git/quoting.ts";
import type { Args } from "../shell/options.ts";
import { type Word, wordOf } from "../shell/words.ts";
import type { Listing } from "../world/listing.ts";
import { exists } from "../world/version.ts";
import { ignoreTest } from "./ignore.ts";
import { asOfNow, isUntouched, patchByGit } from "./output.ts";
import { inTree, pathspecOf } from "./pathspec.ts";
import { filesNamed, resolve } from "./revisions.ts";
import type { GitRun } from "./run.ts";

export function diff(git: GitRun, args: Args): string | undefined {
  const [first, ...rest] = args.operands;
  const base = first && args.separator !== 0 && !first.text.includes("..") ? filesNamed(git, first.text) : undefined;
  const paths = base ? rest : args.operands;
  // Before `--`, a word that names no file may be a second revision.
  const loose = args.operands.slice(base ? 1 : 0, args.separator);
  if (loose.some((word) => !git.world.kindOf(git.setup.pathOf(word) ?? ""))) return undefined;
  if (!args.has("name-only", "name-status")) return patchOf(git, args, base && first, paths);
  return args.has("R") || (args.has("name-status") && args.has("z")) ? undefined : namesOf(git, args, base, paths);
}

function patchOf(git: GitRun, args: Args, revision: Word | undefined, words: readonly Word[]): string | undefined {
  const commit = revision && resolve(git, revision.text);
  const paths = words.map(({ text }) => (text.startsWith(":") ? undefined : inTree(git, text, git.prefix)));
  if ((revision && !commit) || args.has("diff-filter") || !paths.every((file) => file !== undefined)) return undefined;
  const shape = [
    ...(args.has("R") ? ["-R"] : []),
    ...(args.has("no-prefix") ? ["--no-prefix"] : []),
    ...args.values("unified").map(({ text }) => `--unified=${text}`),
  ];
  return patchByGit(git, { cached: args.has("cached", "staged"), commit, paths, shape });
}

function namesOf(git: GitRun, args: Args, base: Listing | undefined, paths: readonly Word[]): string | undefined {
  const { checkout } = git;
  const { files: index, conflicted } = checkout.index;
  const cached = args.has("cached", "staged");
  const from = base ?? (cached ? checkout.headFiles : index);
  const candidates = [...(from === index ? [] : index.differing(from)), ...(cached ? conflicted : checkout.unstaged())];
  const letterOf = (file: string): string => {
    if (conflicted.has(file)) return "U";
    const isThere = cached ? index.has(file) : checkout.isTracked(file) && exists(checkout.file(file));
    if (!isThere) return "D";
    return from.has(file) ? "M" : "A";
  };
  const filter = args.value("diff-filter")?.text ?? "";
  const passes = (letter: string): boolean =>
    !filter.includes(letter.toLowerCase()) && (filter.includes(letter) || !/[A-Z]/.test(filter));
  const files = pathspecOf(git, paths)
    .select(candidates)
    .filter((file) => passes(letterOf(file)));
  return listed(git, args, files, (file) => (args.has("name-status") ? `${letterOf(file)}\t` : ""));
}

export function showsNoChange(git: GitRun, args: Args): boolean | undefined {
  args.assume("name-only");
  const names = git.sure && isUntouched(git) ? diff(git, args) : undefined;
  return names === undefined ? undefined : names === "";
}

/** `diff-index` and `diff-files` also fail for a file that was only touched, so only failure can be foreseen. */
export function failsOnChange(git: GitRun, args: Args): false | undefined {
  return showsNoChange(git, args) === false ? false : undefined;
}

export function listFiles(git: GitRun, args: Args): string | undefined {
  const { checkout, prefix } = git;
  const skipsIgnored = args.has("exclude-standard");
  if (args.has("others") && !skipsIgnored && checkout.status.ignoredFolders.length > 0) return undefined;
  const pathspec = pathspecOf(git, args.operands.length > 0 ? args.operands : [wordOf(".")]);
  const isIgnored = ignoreTest(git);
  const showsIndex = args.has("cached") || !args.has("others", "modified", "deleted");
  const others = args.has("others") ? checkout.untracked() : [];
  const changed = args.has("modified", "deleted") ? checkout.unstaged() : [];
  const files = pathspec.select([
    ...others.filter((file) => !skipsIgnored || !isIgnored(file)),
    ...changed.filter((file) => args.has("modified") || !exists(checkout.file(file))),
    ...(showsIndex ? [...pathspec.selectIn(checkout.index.files), ...checkout.index.intended] : []),
  ]);
  const nested = args.has("others") ? pathspec.select(checkout.status.nested) : [];
  const spelled = (file: string): string =>
    args.has("full-name") || !prefix ? file : path.posix.relative(`/${prefix}`, `/${file}`);
  return listed(git, args, [...files.map(spelled), ...nested.map((folder) => `${spelled(folder)}/`)]);
}

function listed(
  git: GitRun,
  args: Args,
  files: readonly string[],
  labelOf?: (file: string) => string,
): string | undefined {
  const sorted = unique(files).sort();
  if (args.has("z")) return asOfNow(git, sorted.map((file) => `${file}\0`).join(""));
  const onlyAscii = sorted.every((file) => quotePath(file) === file) || git.enabled("core.quotepath") !== false;
  return asOfNow(git, sorted.map((file) => `${labelOf?.(file) ?? ""}${quotePath(file, onlyAscii)}\n`).join(""));
}
