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
  readonly commit: string;
  readonly parent?: string;
  readonly message: string;
}

/** Newest first, and empty for a ref with no reflog. It asks git, and so works with reftable too. */
export function reflogOf(git: Git, ref: string, limit = -1): ReflogEntry[] {
  const log = git.ask(["log", "-g", `--max-count=${limit}`, "--no-show-signature", "--format=%H %P%x09%gs", ref, "--"]);
  const rows = [...(log ?? "").matchAll(/^(\w+) (\w+)?[^\t]*\t(.*)$/gm)];
  return rows.map(([, commit = "", parent, message = ""]) => ({ commit, parent, message }));
}

/** The commits that a tree's HEAD has lately been on. */
export const recentHeads = (git: Git): string[] =>
  unique(reflogOf(git, "HEAD", RECENT_HEADS).map(({ commit }) => commit));

/** Whether any of the commits holds this blob at this path or, with no blob, lacks the path. */
export function anyHolds(git: Git, commits: readonly string[], file: string, blob: string | undefined): boolean {
  if (commits.length === 0 || /[\r\n]/.test(file)) return false;
  const input = commits.map((commit) => `${commit}:${file}\n`).join("");
  const rows = git.lines(["cat-file", "--batch-check=%(objectname)"], { input });
  return rows.some((row) => (blob === undefined ? row.endsWith(" missing") : row === blob));
}

/** The commits that `tip` has, `base` lacks, and that change one of the paths. */
export const commitsTouching = (git: Git, base: string | undefined, tip: string, paths: readonly string[]): string[] =>
  git.lines(["rev-list", "--no-merges", tip, ...(base ? [`^${base}`] : []), "--", ...paths], { env: LITERAL_PATHS });

/** A commit's change to one file, by blobs. */
export interface Revision {
  /** When it was authored, rounded down to a second. */
  readonly at: number;
  readonly from: string;
  readonly to: string;
}

/** What HEAD's own line of commits has done to a file since a time, newest first. */
export function revisionsOf(git: Git, file: string, since: number): Revision[] {
  const range = ["--first-parent", `--max-age=${Math.floor(since / 1000)}`, "HEAD", "--", file];
  const raw = git.ask(["log", ...RAW_CHANGES, "--no-follow", "--format=%at", ...range], { env: LITERAL_PATHS }) ?? "";
  return [...raw.matchAll(/^(\d+)\n+:\d+ \d+ (\w+) (\w+) /gm)].map(([, seconds, from = "", to = ""]) => ({
    at: Number(seconds) * 1000,
    from,
    to,
  }));
}
