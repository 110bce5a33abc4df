// What HEAD and the branches have been through.

import fs from "node:fs";
import path from "node:path";
import { unique } from "../collections.ts";
import { lstat, readTextIfAny } from "../paths.ts";
import type { Runtime } from "../runtime.ts";
import { listCommits } from "./log.ts";
import type { Git } from "./run.ts";
import { gitIn, headOf, stashOf, type Tree } from "./trees.ts";

export interface NewCommit {
  readonly commit: string;
  /** The reflog's message, which ends in the commit's subject. */
  readonly message: string;
}

const MAKES_COMMIT =
  /^(?:(?:commit|cherry-pick|revert|am)\b(?!: fast-forward)|(?:merge|pull).*?: Merge made|(?:rebase|pull).*?\((?:pick|continue|reword|squash|fixup|edit|merge)\))/;
const UPDATES_CHECKOUT = /^(commit|merge|pull|checkout|rebase|cherry-pick|am|revert|clone|initial)\b/;
const RECENT_MOVES = 20;
/** How many entries of HEAD's reflog count as recent. */
const RECENT_HEADS = 100;

interface ReflogEntry {
  /** Rounded down to a second. */
  readonly at: number;
  readonly commit: string;
  readonly parent?: string;
  readonly message: string;
}

/** Newest first, and empty for a ref with no reflog. It asks git, and so works with reftable too. */
function reflogOf(git: Git, ref: string, limit = -1): ReflogEntry[] {
  const format = ["--no-show-signature", "--date=unix", "--format=%H %P%x09%gd%x09%gs"];
  const log = git.ask(["log", "-g", `--max-count=${limit}`, ...format, ref, "--"]);
  const rows = [...(log ?? "").matchAll(/^(\w+) (\w+)?[^\t]*\t[^\t]*\{(\d+)\}\t(.*)$/gm)];
  return rows.map(([, commit = "", parent, seconds, message = ""]) => ({
    commit,
    parent,
    at: Number(seconds) * 1000,
    message,
  }));
}

/** The commits that a tree's HEAD has lately been on. */
export const recentHeads = (git: Git): string[] =>
  unique(reflogOf(git, "HEAD", RECENT_HEADS).map(({ commit }) => commit));

const logFile = (tree: Tree): string => path.join(tree.gitDir, "logs/HEAD");

export const reflogSize = (tree: Tree): number => lstat(logFile(tree))?.size ?? 0;

/** On a branch with no commit yet, the commit that the tree's files come from, as after `checkout --orphan`. */
export const commitLeftBehind = (tree: Tree): string | undefined =>
  /^\w+ (?!0+ )(\w+) /.exec(readTextIfAny(logFile(tree))?.trimEnd().split("\n").at(-1) ?? "")?.[1];

/** The commits made, and not fetched, in a tree since its reflog had this `size` and it had these `tips`. */
export function commitsMadeSince(runtime: Runtime, tree: Tree, size: number, tips: readonly string[]): NewCommit[] {
  if (reflogSize(tree) === 0) return unpushedBeyond(runtime, tree, tips);
  if (reflogSize(tree) <= size) return [];
  const rows = fs.readFileSync(logFile(tree)).toString("utf8", size).split("\n");
  return rows
    .map((row) => ({ commit: row.split(" ")[1] ?? "", message: row.split("\t")[1] ?? "" }))
    .filter(({ message }) => MAKES_COMMIT.test(message));
}

/** For a repository that keeps no reflog file. */
function unpushedBeyond(runtime: Runtime, tree: Tree, tips: readonly string[]): NewCommit[] {
  const { commit } = headOf(runtime, tree);
  if (!commit || tips.includes(commit)) return [];
  const input = [commit, ...tips.map((tip) => `^${tip}`), ""].join("\n");
  const commits = listCommits(gitIn(runtime, tree), ["--stdin", "--not", "--remotes"], input) ?? [];
  return commits.map(({ id, subject }) => ({ commit: id, message: subject }));
}

/** Recent commits that reached HEAD by a move that left the index and the files as they were, such as `update-ref`. */
export function commitsBehindIndex(runtime: Runtime, tree: Tree): string[] {
  const git = gitIn(runtime, tree);
  const head = headOf(runtime, tree).commit;
  if (!head) return [];
  const moves: ReflogEntry[] = [{ commit: head, message: "", at: 0 }, ...reflogOf(git, "HEAD", RECENT_MOVES)];
  return moves.flatMap(({ commit, parent, message }, index) => {
    const earlier = moves[index + 1]?.commit;
    // When another tree moves the branch, this reflog has no entry. The next commit's parent then gives the move away.
    const arrived = !UPDATES_CHECKOUT.test(message) ? commit : message.startsWith("commit:") ? parent : undefined;
    return earlier && arrived && arrived !== earlier
      ? git.lines(["rev-list", "-50", "--no-merges", `${earlier}..${arrived}`])
      : [];
  });
}

export interface KeptCommits {
  /** If HEAD has moved: those that it has been at, and that it or a branch still holds. */
  readonly heads: readonly string[];
  /** Those that were made here, and that HEAD or a branch holds. */
  readonly made: readonly string[];
  readonly stashed: readonly string[];
}

export function commitsKeptSince(runtime: Runtime, tree: Tree, since: number): KeptCommits {
  const git = gitIn(runtime, tree);
  const isLater = (move: ReflogEntry | undefined): boolean => move !== undefined && move.at + 1000 > since;
  const moves = reflogOf(git, "HEAD", RECENT_MOVES);
  const heads = moves.filter((move, index) => isLater(moves[index - 1] ?? move)).map(({ commit }) => commit);
  const dropped =
    heads.length > 0 ? git.lines(["rev-list", ...heads, "--not", "--branches", "--remotes", "HEAD", "--"]) : [];
  const isKept = (commit: string): boolean => !dropped.includes(commit);
  const stashes = stashOf(runtime, tree.commonDir).length > 0 ? reflogOf(git, "refs/stash", RECENT_MOVES) : [];
  return {
    heads: heads.filter(isKept),
    made: moves.flatMap((move) => (isLater(move) && MAKES_COMMIT.test(move.message) ? move.commit : [])).filter(isKept),
    stashed: stashes.filter(isLater).map(({ commit }) => commit),
  };
}

/** Where a branch stood when HEAD last left it. */
export function lastSeenTip(git: Git, branch: string): string | undefined {
  const moves = reflogOf(git, "HEAD");
  const left = moves.findIndex(({ message }) => message.startsWith(`checkout: moving from ${branch} to `));
  return left < 0 ? undefined : moves[left + 1]?.commit;
}

// A branch that was fast-forwarded into another and one that was never used look alike, but for their reflogs.

const MADE_A_COMMIT = /^(commit|cherry-pick|revert|am)\b|^(merge|pull)\b.*: Merge made/;

const reasonsFor = (git: Git, ref: string): string[] => reflogOf(git, ref).map(({ message }) => message);

/** Whether a local branch ever had a commit of its own. Undefined if its reflog does not reach its creation. */
export function hadOwnCommits(git: Git, branch: string): boolean | undefined {
  const reasons = reasonsFor(git, `refs/heads/${branch}`);
  if (reasons.some((reason) => MADE_A_COMMIT.test(reason))) return true;
  const start = /^branch: Created from (.*)/.exec(reasons.at(-1) ?? "")?.[1];
  // A branch created from the remote branch of the same name has that branch's commits.
  return start === undefined ? undefined : /^(?:refs\/remotes\/)?[^/]+\/(.+)$/.exec(start)?.[1] === branch;
}

/** Whether a commit was made in a tree since its last checkout. `git` is that tree's. */
export function hasCommittedSinceCheckout(git: Git): boolean {
  const last = reasonsFor(git, "HEAD").find((reason) => MADE_A_COMMIT.test(reason) || reason.startsWith("checkout: "));
  return last !== undefined && MADE_A_COMMIT.test(last);
}
