import type { Git } from "./run.ts";

export interface Commit {
  readonly id: string;
  readonly subject: string;
}

/** How far back a tree's own past is searched. */
const RECENT_HEADS = 100;
const LITERAL = { GIT_LITERAL_PATHSPECS: "1" };

export const shortId = (commit: string): string => commit.slice(0, 7);

/** What `tip` has and `base` lacks, newest first. Undefined if either is no longer there. */
export function commitsBeyond(git: Git, base: string | undefined, tip: string | undefined): Commit[] | undefined {
  if (tip === undefined) return [];
  const range = [tip, ...(base === undefined ? [] : [`^${base}`])];
  return git
    .ask(["rev-list", "--no-commit-header", "--format=%H %s", ...range, "--"])
    ?.split("\n")
    .filter(Boolean)
    .map(commitIn);
}

/** False too if either is not there. */
export const isAncestor = (git: Git, commit: string, of: string): boolean =>
  git.run(["merge-base", "--is-ancestor", commit, of]).status === 0;

/** The commits that a tree's HEAD has lately been on, from its reflog. */
export const recentHeads = (git: Git): string[] => [
  ...new Set(
    git
      .ask(["rev-list", "-g", `-${RECENT_HEADS}`, "HEAD", "--"])
      ?.split("\n")
      .filter(Boolean),
  ),
];

/** Whether any of the commits holds this blob at this path or, with no blob, lacks the path. */
export function anyHolds(git: Git, commits: readonly string[], file: string, blob: string | undefined): boolean {
  if (commits.length === 0 || /[\r\n]/.test(file)) return false;
  const input = commits.map((commit) => `${commit}:${file}\n`).join("");
  const rows = git.lines(["cat-file", "--batch-check=%(objectname)"], { input });
  return rows.some((row) => (blob === undefined ? row.endsWith(" missing") : row === blob));
}

/** The commits that `tip` has, `base` lacks, and that change one path. */
export const commitsTouching = (git: Git, base: string | undefined, tip: string, file: string): string[] =>
  git.lines(["rev-list", "--no-merges", tip, ...(base ? [`^${base}`] : []), "--", file], { env: LITERAL });

export interface Removal extends Commit {
  readonly renamedTo?: string;
}

/** The last commit behind HEAD that took a file or folder away. */
export function removalOf(git: Git, file: string): Removal | undefined {
  const args = ["rev-list", "-1", "--no-commit-header", "--format=%H %s", "HEAD", "--", file];
  const row = git.ask(args, { env: LITERAL });
  if (!row) return undefined;
  const commit = commitIn(row);
  const changes = git.fields([
    "diff-tree",
    "-r",
    "-z",
    "-M",
    "--diff-filter=R",
    "--no-commit-id",
    "--name-status",
    commit.id,
  ]);
  const at = changes.findIndex((name, index) => index % 3 === 1 && name === file);
  return { ...commit, renamedTo: at < 0 ? undefined : changes[at + 1] };
}

function commitIn(row: string): Commit {
  const [id = "", ...words] = row.split(" ");
  return { id, subject: words.join(" ") };
}
