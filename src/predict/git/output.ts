// What a read-only command prints, where that may feed another command. Nothing is worked out until it is asked for.
import path from "node:path";
import { lazy } from "../../system/collections.ts";
import { textIn } from "../content.ts";
import type { Result } from "../programs/run.ts";
import { Options } from "../shell/options.ts";
import { ifKnown } from "../shell/words.ts";
import { ARCHIVING, archiveOf } from "./archive.ts";
import { diff, failsOnChange, listFiles, showsNoChange } from "./changed-files.ts";
import { type Invocation, Stop } from "./invocation.ts";
import { LISTINGS, listedByGit } from "./listings.ts";
import { inTree } from "./pathspec.ts";
import { filesNamed, refNamed, resolve } from "./revisions.ts";

interface Question<Answer = string> {
  /** With any other option there is no answer. */
  readonly options: string;
  readonly answer: (git: Invocation, args: Options) => Answer | undefined;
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
  diff: {
    options: `name-only name-status z cached staged no-renames diff-filter= no-color no-ext-diff binary R U,unified?
      no-prefix p,patch`,
    answer: diff,
  },
  "ls-files": { options: "m,modified o,others d,deleted c,cached exclude-standard z full-name", answer: listFiles },
};

/** Commands that are run for their exit status, each with the options that show it. */
const TESTS: Readonly<Record<string, Question<boolean> & { readonly by: RegExp }>> = {
  diff: { by: /^--(quiet|exit-code)$/, options: "quiet exit-code cached staged", answer: showsNoChange },
  "diff-index": { by: /^--(quiet|exit-code)$/, options: "quiet exit-code cached", answer: failsOnChange },
  "diff-files": { by: /^--(quiet|exit-code)$/, options: "quiet exit-code", answer: failsOnChange },
  "rev-parse": { by: /^--verify$/, options: "verify q,quiet", answer: namesCommit },
  "show-ref": { by: /^--verify$/, options: "verify q,quiet", answer: namesCommit },
};

export function outputOf(git: Invocation, verb: string): Result {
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
    const args = question && new Options(git.words, question.options, { git: true });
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

/** Only for names that can be nothing but a ref, and only while no fetch may have brought one. */
function namesCommit(git: Invocation, { operands }: Options): boolean | undefined {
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

function revParse(git: Invocation, args: Options): string | undefined {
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

function blobText(git: Invocation, { operands }: Options): string | undefined {
  const [, revision, name = ""] = (operands.length === 1 && /^([^:]*):(.+)$/s.exec(operands[0]?.text ?? "")) || [];
  if (revision === undefined || !git.sure) return undefined;
  const files = revision ? filesNamed(git, revision) : git.checkout.index.files;
  const version = files?.get(inTree(git, name, /^\.\.?\//.test(name) ? git.prefix : "") ?? "");
  return ifKnown(textIn(version && git.world.bytesOf(version)));
}
