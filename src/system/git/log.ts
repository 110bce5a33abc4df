import { unique } from "../collections.ts";
import { type Git, type GitOptions, LITERAL_PATHS } from "./run.ts";

export interface CommitSummary {
  readonly id: string;
  readonly subject: string;
}

/** How many entries of HEAD's reflog count as recent. */
const RECENT_HEADS = 100;

/** Makes `git log` list changes by their blobs, whatever the user has configured. */
export const RAW_CHANGES: readonly string[] = ["--no-show-signature", "--raw", "--no-abbrev", "--no-renames"];

export const shortId = (commit: string): string => commit.slice(0, 7);

/** What `git rev-list` finds for these arguments, newest first. Undefined if it fails. */
export function listCommits(git: Git, args: readonly string[], options?: GitOptions): CommitSummary[] | undefined {
  const rows = git.ask(["rev-list", "--no-commit-header", "--format=%H %s", ...args], options)?.split("\n");
  return rows?.filter(Boolean).map((row) => {
    const [id = "", ...words] = row.split(" ");
    return { id, subject: words.join(" ") };
  });
}

/** What `tip` has and `base` lacks, newest first. Undefined if either is no longer there. */
export function commitsBeyond(
  git: Git,
  base: string | undefined,
  tip: string | undefined,
): CommitSummary[] | undefined {
  return tip === undefined ? [] : listCommits(git, [tip, ...(base === undefined ? [] : [`^${base}`]), "--"]);
}

/** Also false if either commit is missing. */
export const isAncestor = (git: Git, commit: string, of: string): boolean =>
  git.run(["merge-base", "--is-ancestor", commit, of]).status === 0;

export interface ReflogEntry {
  /** Rounded down to a second. */
  readonly at: number;
  readonly commit: string;
  readonly parent?: string;
  readonly message: string;
}

/** Newest first, and empty for a ref with no reflog. It asks git, and so works with reftable too. */
export function reflogOf(git: Git, ref: string, limit = -1): ReflogEntry[] {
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

/** The commits that `tip` has, `base` lacks, and that change one of the paths. */
export const commitsTouching = (git: Git, base: string | undefined, tip: string, paths: readonly string[]): string[] =>
  git.lines(["rev-list", "--no-merges", tip, ...(base ? [`^${base}`] : []), "--", ...paths], { env: LITERAL_PATHS });
