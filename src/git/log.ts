import type { Git } from "./run.ts";

export interface Commit {
  readonly id: string;
  readonly subject: string;
}

/** How far back a tree's own past is searched. */
const RECENT_HEADS = 100;

export const shortId = (commit: string): string => commit.slice(0, 7);

/** What `tip` has and `base` lacks, newest first. Undefined if either is no longer there. */
export function commitsBeyond(git: Git, base: string | undefined, tip: string | undefined): Commit[] | undefined {
  if (tip === undefined) return [];
  const range = [tip, ...(base === undefined ? [] : [`^${base}`])];
  return git
    .ask(["rev-list", "--no-commit-header", "--format=%H %s", ...range, "--"])
    ?.split("\n")
    .filter(Boolean)
    .map((row) => ({ id: row.slice(0, row.indexOf(" ")), subject: row.slice(row.indexOf(" ") + 1) }));
}

/** False too if either is not there. */
export const isAncestor = (git: Git, commit: string, of: string): boolean =>
  git.run(["merge-base", "--is-ancestor", commit, of]).status === 0;

/** The commits that a tree's HEAD has lately been on, from its reflog. */
export const recentHeads = (git: Git): string[] => [
  ...new Set(git.ask(["rev-list", "-g", `-${RECENT_HEADS}`, "HEAD", "--"])?.split("\n")),
];

/** Whether any of the commits holds this blob at this path. */
export function anyHolds(git: Git, commits: readonly string[], file: string, blob: string): boolean {
  if (commits.length === 0 || /[\r\n]/.test(file)) return false;
  const input = commits.map((commit) => `${commit}:${file}\n`).join("");
  return git.lines(["cat-file", "--batch-check=%(objectname)"], { input }).includes(blob);
}
