// Listings that git itself is asked for, since pipes depend on their exact form. The argv is rebuilt from options that
// are known to write nothing and to start no program. The answer holds only while the line has changed nothing.
import { isUtf8 } from "node:buffer";
import { gitIn } from "../../system/git/head.ts";
import { Git } from "../../system/git/run.ts";
import { lstat } from "../../system/paths.ts";
import { Options } from "../shell/options.ts";
import type { Invocation } from "./invocation.ts";
import { resolve } from "./revisions.ts";

interface Listing {
  readonly options: string;
  /** Given whatever the line says. */
  readonly always?: readonly string[];
  /** It shows files, and not only refs and commits. */
  readonly ofFiles?: boolean;
  /** For a command that is safe to ask only in some forms. */
  readonly only?: (git: Invocation, args: Options) => boolean;
}

const COMMITS = "n,max-count= skip= reverse first-parent no-merges merges all grep= author= abbrev-commit";
const FORMATS = "format= pretty? oneline";
const REFS = "format= sort= merged? no-merged? contains? points-at=";

const DIFFS = "name-only name-status z diff-filter= no-renames p,patch binary no-color R";
const SEARCHES = `l,files-with-matches name-only L,files-without-match e= i,ignore-case w,word-regexp E,extended-regexp
  F,fixed-strings P,perl-regexp I z,null untracked cached`;
const FILES = "c,cached o,others i,ignored s,stage u,unmerged exclude-standard directory full-name z";
const NO_PROGRAMS = ["--no-ext-diff", "--no-textconv"];

/** Any other diff refreshes the index. */
function comparesCommits(git: Invocation, { operands, separator }: Options): boolean {
  const [first = "", second = ""] = operands.slice(0, separator).map(({ text }) => text);
  const [, from = first, to = second] = /^(.+?)\.{2,3}(.*)$/.exec(first) ?? [];
  return [from, first === from ? to : to || "HEAD"].every((name) => name !== "" && resolve(git, name) !== undefined);
}

export const LISTINGS: Readonly<Record<string, Listing | undefined>> = {
  status: { options: "s,short porcelain? b,branch z,null u,untracked-files? ignored? no-renames", ofFiles: true },
  clean: { options: "n,dry-run f,force d x X e,exclude=", always: ["--dry-run"], ofFiles: true },
  log: { options: `${COMMITS} ${FORMATS}`, always: ["--no-show-signature", "--no-patch"] },
  show: { options: `${DIFFS} ${FORMATS}`, always: ["--no-show-signature", ...NO_PROGRAMS] },
  diff: { options: DIFFS, always: NO_PROGRAMS, only: comparesCommits },
  "diff-tree": { options: `${DIFFS} r no-commit-id root`, always: NO_PROGRAMS },
  "format-patch": { options: "n,max-count= stdout", always: ["--stdout", ...NO_PROGRAMS] },
  grep: { options: SEARCHES, always: ["--no-textconv"], ofFiles: true },
  "ls-files": { options: FILES, ofFiles: true },
  "ls-tree": { options: "r z name-only" },
  "rev-parse": { options: "short? abbrev-ref? symbolic-full-name verify q,quiet" },
  "rev-list": { options: `${COMMITS} count` },
  "for-each-ref": { options: `${REFS} count=` },
  branch: { options: `${REFS} l,list a,all r,remotes v,verbose no-color`, always: ["--list"] },
  "stash list": { options: `n,max-count= ${FORMATS}`, always: ["--no-show-signature"] },
  "stash show": { options: DIFFS, always: NO_PROGRAMS },
  "worktree list": { options: "porcelain z" },
};

/** The line has changed nothing that git would show of this tree. */
export function isUntouched({ ownCheckout: checkout, world }: Invocation): boolean {
  return (
    checkout?.real === true &&
    !world.steps.some((step) => step.git?.changesCheckout) &&
    !world.effects.some((effect) => effect.kind === "write" && effect.tree?.root === checkout.root)
  );
}

export function listedByGit(git: Invocation, verb: string): string | undefined {
  const { world, setup, site } = git;
  const listing = LISTINGS[verb];
  if (!listing || !showsTheSameNow(git, listing) || !site?.tree || !setup.cwd || !lstat(setup.cwd)) return undefined;
  const argv = safeArguments(git, listing);
  if (!argv) return undefined;
  const real = new Git(world.runtime, setup.cwd, { GIT_DIR: site.gitDir, GIT_WORK_TREE: site.tree.root });
  const { status, stdout } = real.run([...verb.split(" "), ...(listing.always ?? []), ...argv]);
  return status === 0 && isUtf8(stdout) ? asOfNow(git, stdout.toString()) : undefined;
}

const showsTheSameNow = (git: Invocation, { ofFiles }: Listing): boolean =>
  git.ownCheckout?.real === true &&
  git.setup.overrides.length === 0 &&
  !git.variable("GIT_INDEX_FILE") &&
  !git.world.steps.some((step) => step.git) &&
  (ofFiles ? isUntouched(git) : git.sure);

/** The command's arguments, spelled anew from the listing's own table. Undefined when it has any others. */
function safeArguments(git: Invocation, listing: Listing): string[] | undefined {
  const { words } = git;
  const counted = words.map((word) => ({ ...word, text: word.text.replace(/^-(?=\d+$)/, "-n") }));
  const args = new Options(counted, listing.options, { git: true });
  // Checking a signature starts a program.
  const checksSignature = words.some(({ text }) => /%G|signature/.test(text));
  const isNegated = words.some(({ text }) => text.startsWith("--no-") && !args.has(text.slice(2).split("=")[0] ?? ""));
  const operands = args.operands.map(({ text }) => text);
  if (args.unrecognized || args.stopsEarly || checksSignature || isNegated) return undefined;
  if (operands.some((text) => text.startsWith("-")) || listing.only?.(git, args) === false) return undefined;
  // Here an operand may be the value of the option before it.
  const filter = args.last("merged", "no-merged", "contains");
  if (filter && operands.length > 1) return undefined;
  const value = filter && !args.value(filter) ? (operands.pop() ?? "HEAD") : undefined;
  const options = [...args.inForce()].flatMap(([name, values]) => {
    const given = name === filter && value ? [value] : values;
    const flag = name.length === 1 ? `-${name}` : `--${name}`;
    if (given.length === 0) return Array<string>(args.count(name)).fill(flag);
    return given.flatMap((text) => (name.length === 1 ? [flag, text] : `${flag}=${text}`));
  });
  if (args.separator !== undefined) operands.splice(args.separator, 0, "--");
  return [...options, ...operands];
}

interface Comparison {
  /** The index is compared, and not the files. */
  readonly cached?: boolean;
  /** With none, the files are compared with the index, and the index with HEAD. */
  readonly commit?: string;
  readonly paths?: readonly string[];
  /** Options that only shape the patch. */
  readonly shape?: readonly string[];
}

/** Asked of plumbing that leaves the index alone, and so right only while the line has not changed the tree. */
export function patchByGit(
  git: Invocation,
  { cached, commit, paths = [], shape = [] }: Comparison,
): string | undefined {
  if (!git.sure || !isUntouched(git)) return undefined;
  const which = cached || commit ? ["diff-index", ...(cached ? ["--cached"] : []), commit ?? "HEAD"] : ["diff-files"];
  const algorithm = `--diff-algorithm=${git.setting("diff.algorithm") ?? "default"}`;
  const options = ["-p", algorithm, ...shape, ...NO_PROGRAMS, "--ita-invisible-in-index"];
  const real = gitIn(git.world.runtime, git.checkout.tree);
  const patch = real.ask([...which, ...options, "--", ...paths.map((file) => file || ".")]);
  return patch && `${patch}\n`;
}

/**
 * After a script, a list of files may have grown by the caller's own, as a glob's may. That changes no verdict, unless
 * the list is empty now and the line tests for that.
 */
export const asOfNow = (git: Invocation, list: string): string | undefined =>
  git.sure || (list !== "" && isUntouched(git)) ? list : undefined;
