// The commands that only read, and whose output or exit status is followed.
import path from "node:path";
import { textIn } from "../../content.ts";
import type { Args } from "../../shell/options.ts";
import { ifKnown } from "../../shell/words.ts";
import { diff as diffOf, failsOnChange, listFiles, showsNoChange } from "../changed-files.ts";
import { NO_PROGRAMS } from "../output.ts";
import { inTree } from "../pathspec.ts";
import { filesNamed, refNamed, resolve } from "../revisions.ts";
import type { GitRun, SafeQuery, Verb } from "../run.ts";
import { diffing, reading, unforeseeable } from "./others.ts";

const COMMITS = "n,max-count= skip= reverse first-parent no-merges merges all grep= author= abbrev-commit";
const FORMATS = "format= pretty? oneline";
const DIFFS = "name-only name-status z diff-filter= no-renames p,patch binary no-color R";
const QUIET = /^--(quiet|exit-code)$/;
const VERIFYING = { when: /^--verify$/, options: "verify q,quiet", answer: namesCommit };

const queried = (options: string, rest?: Partial<SafeQuery>, base = reading): Verb => ({
  ...base,
  query: { options, ...rest },
});

export const status = queried("s,short porcelain? b,branch z,null u,untracked-files? ignored? no-renames", {
  ofFiles: true,
});
export const log = queried(`${COMMITS} ${FORMATS}`, { always: ["--no-show-signature", "--no-patch"] }, diffing);
export const revList = queried(`${COMMITS} count`, {}, diffing);
export const lsTree = queried("r z name-only");
export const forEachRef = queried("format= sort= merged? no-merged? contains? points-at= count=");
export const stashList = queried(`n,max-count= ${FORMATS}`, { always: ["--no-show-signature"] });
export const stashShow = queried(DIFFS, { always: NO_PROGRAMS });
export const worktreeList = queried("porcelain z");
export const diffTree = queried(`${DIFFS} r no-commit-id root`, { always: NO_PROGRAMS }, diffing);
export const showRef: Verb = { ...reading, succeeds: VERIFYING };

export const grep = queried(
  `l,files-with-matches name-only L,files-without-match e= i,ignore-case w,word-regexp E,extended-regexp
  F,fixed-strings P,perl-regexp I z,null untracked cached`,
  { always: ["--no-textconv"], ofFiles: true },
);

export const formatPatch: Verb = {
  ...queried("n,max-count= stdout", { always: ["--stdout", ...NO_PROGRAMS] }, unforeseeable),
  options: "stdout",
  readOnly: (args) => args.has("stdout"),
};

export const lsFiles: Verb = {
  ...queried("c,cached o,others i,ignored s,stage u,unmerged exclude-standard directory full-name z", {
    ofFiles: true,
  }),
  prints: { options: "m,modified o,others d,deleted c,cached exclude-standard z full-name", answer: listFiles },
};

export const show: Verb = {
  ...queried(`${DIFFS} ${FORMATS}`, { always: ["--no-show-signature", ...NO_PROGRAMS] }, diffing),
  prints: { options: "", answer: blobText },
};

export const diff: Verb = {
  ...queried(DIFFS, { always: NO_PROGRAMS, only: comparesCommits }, diffing),
  prints: { options: `${DIFFS} cached staged no-ext-diff U,unified? no-prefix`, answer: diffOf },
  succeeds: { when: QUIET, options: "quiet exit-code cached staged", answer: showsNoChange },
};

/** `diff-index` and `diff-files`. */
export const diffPlumbing: Verb = {
  ...diffing,
  succeeds: { when: QUIET, options: "quiet exit-code cached", answer: failsOnChange },
};

export const mergeBase: Verb = { ...reading, prints: { options: "", answer: baseOf } };

export const revParse: Verb = {
  ...queried("short? abbrev-ref? symbolic-full-name verify q,quiet"),
  prints: {
    options: `show-toplevel show-prefix show-cdup git-dir absolute-git-dir git-common-dir is-inside-work-tree
      path-format= abbrev-ref verify q,quiet`,
    answer: parsed,
  },
  succeeds: VERIFYING,
};

const line = (text: string | undefined): string | undefined => (text === undefined ? undefined : `${text}\n`);

function baseOf(git: GitRun, { operands }: Args): string | undefined {
  return operands.length === 2 ? line(commitOf(git, operands.map(({ text }) => text).join("..."))) : undefined;
}

/** Only a diff of two commits is safe to ask for. Any other rewrites the index file. */
function comparesCommits(git: GitRun, { operands, separator }: Args): boolean {
  const [first = "", second = ""] = operands.slice(0, separator).map(({ text }) => text);
  const [, from = first, to = second] = /^(.+?)\.{2,3}(.*)$/.exec(first) ?? [];
  return [from, first === from ? to : to || "HEAD"].every((name) => name !== "" && resolve(git, name) !== undefined);
}

/** Whether a ref exists. There is no answer for a name that may be an object id, or that a fetch may have brought. */
function namesCommit(git: GitRun, { operands }: Args): boolean | undefined {
  const [name = "", ...more] = operands.map(({ text }) => text);
  if (name === "HEAD" && more.length === 0 && git.sure) return git.checkout.head !== undefined;
  const isRef =
    git.use.verb === "show-ref" ? /^refs\/[\w./-]+$/.test(name) : /^(?![0-9a-f]+$|[A-Z_]+$)[\w./-]+$/.test(name);
  if (!isRef || name.includes("..") || more.length > 0 || !git.sure || git.repository.fetchedUnseen.size > 0)
    return undefined;
  return refNamed(git, name) !== undefined;
}

/** A commit that the line makes has no id yet, so its stand-in is printed. Later git commands read it back. */
const commitOf = (git: GitRun, revision: string): string | undefined => (git.sure ? resolve(git, revision) : undefined);

function parsed(git: GitRun, args: Args): string | undefined {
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

function blobText(git: GitRun, { operands }: Args): string | undefined {
  const [, revision, name = ""] = (operands.length === 1 && /^([^:]*):(.+)$/s.exec(operands[0]?.text ?? "")) || [];
  if (revision === undefined || !git.sure) return undefined;
  const files = revision ? filesNamed(git, revision) : git.checkout.index.files;
  const version = files?.get(inTree(git, name, /^\.\.?\//.test(name) ? git.prefix : "") ?? "");
  return ifKnown(textIn(version && git.world.bytesOf(version)));
}
