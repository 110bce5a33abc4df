// What a read-only command prints, where that may feed another command. Nothing is worked out until it is asked for.
import path from "node:path";
import { lazy, unique } from "../../base/collections.ts";
import { isUnder } from "../../base/paths.ts";
import { quotePath } from "../../git/quoting.ts";
import type { Result } from "../programs/run.ts";
import { exists } from "../world/version.ts";
import { ARCHIVING, archiveOf } from "./archive.ts";
import { Arguments, known } from "./arguments.ts";
import { ignoreTest } from "./ignore.ts";
import { type Invocation, Stop } from "./invocation.ts";
import { asOfNow, isUntouched, LISTINGS, listedByGit, patchByGit } from "./listings.ts";
import { inTree, pathspecOf } from "./pathspec.ts";
import { filesNamed, refNamed, resolve } from "./revisions.ts";

interface Question<Answer = string> {
  /** With any other option there is no answer. */
  readonly options: string;
  readonly answer: (git: Invocation, args: Arguments) => Answer | undefined;
}

const line = (text: string | undefined): string | undefined => (text === undefined ? undefined : `${text}\n`);

const QUESTIONS: Readonly<Record<string, Question>> = {
  "rev-parse": {
    options: `show-toplevel show-prefix show-cdup git-dir absolute-git-dir git-common-dir is-inside-work-tree
      path-format= abbrev-ref verify q,quiet`,
    answer: revParse,
  },
  branch: {
    options: "show-current",
    answer: (git, args) => (args.has("show-current") ? (line(git.checkout.branch) ?? "") : undefined),
  },
  "symbolic-ref": {
    options: "q,quiet short",
    answer: ({ checkout: { branch } }, args) =>
      args.operands[0]?.text === "HEAD" && branch
        ? line(args.has("short") ? branch : `refs/heads/${branch}`)
        : undefined,
  },
  "merge-base": {
    options: "",
    answer: (git, { operands }) =>
      operands.length === 2 ? line(commitOf(git, operands.map(({ text }) => text).join("..."))) : undefined,
  },
  archive: { options: ARCHIVING, answer: archiveOf },
  show: { options: "", answer: blobText },
  diff: { options: "name-only -z cached staged no-renames diff-filter= no-color no-ext-diff binary", answer: diff },
  "ls-files": { options: "m,modified o,others d,deleted c,cached exclude-standard -z full-name", answer: listFiles },
};

/** Commands that are run for their exit status, each with the options that show it. */
const TESTS: Readonly<Record<string, Question<boolean> & { readonly by: RegExp }>> = {
  diff: { by: /^--(quiet|exit-code)$/, options: "quiet exit-code cached staged", answer: showsNoChange },
  "diff-index": { by: /^--(quiet|exit-code)$/, options: "quiet exit-code cached", answer: failsOnChange },
  "diff-files": { by: /^--(quiet|exit-code)$/, options: "quiet exit-code", answer: failsOnChange },
  "rev-parse": { by: /^--verify$/, options: "verify q,quiet", answer: namesCommit },
  "show-ref": { by: /^--verify$/, options: "verify q,quiet", answer: namesCommit },
};

export function answer(git: Invocation, verb: string): Result {
  if (!git.site) return {};
  const effectsThen = git.world.effects.length;
  const inTime = <Answer>(work: () => Answer | undefined): Answer | undefined => {
    if (git.words.some((word) => !word.known) || git.world.effects.length > effectsThen) return undefined;
    try {
      return work();
    } catch (error) {
      if (error instanceof Stop) return undefined;
      throw error;
    }
  };
  const ask = <Answer>(question: Question<Answer> | undefined): Answer | undefined => {
    const args = question && new Arguments(question.options, git.words);
    return args && !args.unrecognized ? question.answer(git, args) : undefined;
  };
  const isTest = git.words.some(({ text }) => TESTS[verb]?.by.test(text));
  const test = isTest ? () => inTime(() => ask(TESTS[verb])) : undefined;
  if (!QUESTIONS[verb] && !LISTINGS[verb]) return { test };
  const stdout = lazy(() => inTime(() => ask(QUESTIONS[verb]) ?? listedByGit(git, verb)));
  return {
    test,
    get stdout() {
      return stdout();
    },
  };
}

function showsNoChange(git: Invocation, args: Arguments): boolean | undefined {
  args.assume("name-only");
  const names = git.sure && isUntouched(git) ? diff(git, args) : undefined;
  return names === undefined ? undefined : names === "";
}

/** Plumbing also fails for a file that only has a new time, so its success cannot be foreseen. */
function failsOnChange(git: Invocation, args: Arguments): false | undefined {
  return showsNoChange(git, args) === false ? false : undefined;
}

/** Only for names that can be nothing but a ref, and only while no fetch may have brought one. */
function namesCommit(git: Invocation, { operands }: Arguments): boolean | undefined {
  const [name = "", ...more] = operands.map(({ text }) => text);
  const isRef =
    git.use.verb === "show-ref" ? /^refs\/[\w./-]+$/.test(name) : /^(?![0-9a-f]+$|[A-Z_]+$)[\w./-]+$/.test(name);
  if (!isRef || name.includes("..") || more.length > 0 || !git.sure || git.repository.fetchedUnseen.size > 0)
    return undefined;
  return refNamed(git, name) !== undefined;
}

/** A commit that the line makes has no id yet, so its stand-in is printed. Later git commands read it back. */
const commitOf = (git: Invocation, revision: string): string | undefined =>
  git.sure ? resolve(git, revision) : undefined;

function revParse(git: Invocation, args: Arguments): string | undefined {
  const [revision, extra] = args.operands.map(({ text }) => text);
  const asked = [...args.inForce().keys()].filter((name) => !/^(path-format|verify|quiet)$/.test(name));
  if (extra || asked.length > 1) return undefined;
  if (revision && asked.length === 0)
    return refNamed(git, revision)?.startsWith("refs/tags/") ? undefined : line(commitOf(git, revision));
  const { checkout, prefix } = git;
  if (revision) return args.has("abbrev-ref") && revision === "HEAD" ? line(checkout.branch ?? "HEAD") : undefined;
  const facts: Record<string, string> = {
    "show-toplevel": checkout.root,
    "show-prefix": prefix && `${prefix}/`,
    "show-cdup": prefix.replace(/[^/]+\/?/g, "../"),
    "git-dir": checkout.tree.gitDir,
    "absolute-git-dir": checkout.tree.gitDir,
    "git-common-dir": checkout.tree.commonDir,
    "is-inside-work-tree": "true",
  };
  return line(facts[asked[0] ?? ""]?.replaceAll(path.sep, "/"));
}

function blobText(git: Invocation, { operands }: Arguments): string | undefined {
  const [, revision, name = ""] = (operands.length === 1 && /^([^:]*):(.+)$/s.exec(operands[0]?.text ?? "")) || [];
  if (revision === undefined || !git.sure) return undefined;
  const files = revision ? filesNamed(git, revision) : git.checkout.index.files;
  const version = files?.get(inTree(git, name, /^\.\.?\//.test(name) ? git.prefix : "") ?? "");
  const bytes = version && git.world.bytesOf(version);
  return bytes && Buffer.from(bytes.toString()).equals(bytes) ? bytes.toString() : undefined;
}

function diff(git: Invocation, args: Arguments): string | undefined {
  const { checkout } = git;
  const [first, ...rest] = args.operands;
  const base = first && args.separator !== 0 && !first.text.includes("..") ? filesNamed(git, first.text) : undefined;
  const paths = base ? rest : args.operands;
  const loose = paths.slice(0, args.separator === undefined ? undefined : args.separator - (base ? 1 : 0));
  if (loose.some((word) => !git.world.kindOf(git.setup.place(word) ?? ""))) return undefined;
  const cached = args.has("cached", "staged");
  if (!args.has("name-only")) {
    const commit = base && resolve(git, first?.text ?? "");
    const specs = paths.map(({ text }) => (text.startsWith(":") ? undefined : inTree(git, text, git.prefix)));
    const isPlain = (!base || commit) && !args.has("diff-filter") && specs.every((spec) => spec !== undefined);
    return isPlain ? patchByGit(git, { cached, commit, paths: specs }) : undefined;
  }

  const { files: index, conflicted } = checkout.index;
  const from = base ?? (cached ? checkout.headFiles : index);
  const candidates = [...(from === index ? [] : index.differing(from)), ...(cached ? conflicted : checkout.unstaged())];
  const files = pathspecOf(git, paths).select(candidates);
  const isThere = (file: string): boolean =>
    cached ? index.has(file) : checkout.isTracked(file) && exists(checkout.file(file));
  const letter = (file: string): string =>
    conflicted.has(file) ? "U" : !isThere(file) ? "D" : from.has(file) ? "M" : "A";
  const filter = args.value("diff-filter")?.text ?? "";
  const passes = (kind: string): boolean =>
    !filter.includes(kind.toLowerCase()) && (filter.includes(kind) || !/[A-Z]/.test(filter));
  return listed(
    git,
    args,
    files.filter((file) => passes(letter(file))),
  );
}

function listFiles(git: Invocation, args: Arguments): string | undefined {
  const { checkout, prefix } = git;
  if (args.has("others") && !args.has("exclude-standard") && checkout.status.ignoredFolders.length > 0)
    return undefined;
  const pathspec = pathspecOf(git, args.operands.length > 0 ? args.operands : [known(".")]);
  const isIgnored = ignoreTest(git);
  const files = pathspec.select([
    ...(args.has("others")
      ? checkout.untracked().filter((file) => !args.has("exclude-standard") || !isIgnored(file))
      : []),
    ...(args.has("modified", "deleted")
      ? checkout.unstaged().filter((file) => args.has("modified") || !exists(checkout.file(file)))
      : []),
    ...(args.has("cached") || !args.has("others", "modified", "deleted")
      ? [...pathspec.selectIn(checkout.index.files), ...checkout.index.intended]
      : []),
  ]);
  const nested = args.has("others") ? pathspec.select(checkout.status.nested) : [];
  const spelled = (file: string): string =>
    args.has("full-name") || prefix === ""
      ? file
      : isUnder(file, prefix)
        ? file.slice(prefix.length + 1)
        : path.posix.relative(prefix, file);
  return listed(git, args, [...files.map(spelled), ...nested.map((folder) => `${spelled(folder)}/`)]);
}

function listed(git: Invocation, args: Arguments, files: readonly string[]): string | undefined {
  const sorted = unique(files).sort();
  if (args.has("z")) return asOfNow(git, sorted.map((file) => `${file}\0`).join(""));
  const onlyAscii = sorted.every((file) => quotePath(file) === file) || git.enabled("core.quotepath") !== false;
  return asOfNow(git, sorted.map((file) => `${quotePath(file, onlyAscii)}\n`).join(""));
}
