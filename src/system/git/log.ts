import { type Git, LITERAL_PATHS } from "./run.ts";

export interface CommitSummary {
  readonly id: string;
  readonly at: number;
  readonly parents: readonly string[];
  readonly subject: string;
}

/** Makes `git log` list changes by their blobs, whatever the user has configured. */
export const RAW_CHANGES: readonly string[] = ["--no-show-signature", "--raw", "--no-abbrev", "--no-renames"];

export const shortId = (commit: string): string => commit.slice(0, 7);

/** What `git rev-list` finds for these arguments, newest first. Undefined if it fails. */
export function listCommits(git: Git, args: readonly string[], input?: string): CommitSummary[] | undefined {
  const format = ["--no-commit-header", "--format=%H%x09%ct%x09%P%x09%s"];
  const rows = git.ask(["rev-list", ...format, ...args], { input, env: LITERAL_PATHS })?.split("\n");
  return rows?.filter(Boolean).map((row) => {
    const [id = "", seconds, parents = "", ...words] = row.split("\t");
    return { id, at: Number(seconds) * 1000, parents: parents.split(" ").filter(Boolean), subject: words.join("\t") };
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

/** The commits that `tip` has, `base` lacks, and that change one of the paths. */
export const commitsTouching = (git: Git, base: string | undefined, tip: string, paths: readonly string[]): string[] =>
  git.lines(["rev-list", "--no-merges", tip, ...(base ? [`^${base}`] : []), "--", ...paths], { env: LITERAL_PATHS });

/** The newest commits that `git rev-list` finds for these arguments. None if it fails. */
export const newestCommits = (git: Git, args: readonly string[], input?: string): CommitSummary[] =>
  listCommits(git, ["--max-count=500", ...args], input) ?? [];

export const summariesOf = (git: Git, commits: readonly string[]): CommitSummary[] =>
  commits.length === 0 ? [] : newestCommits(git, ["--no-walk", "--stdin"], `${commits.join("\n")}\n`);

export function danglingObjects(git: Git): { commits: string[]; blobs: string[] } {
  const report = git.run(["fsck", "--connectivity-only", "--dangling", "--no-progress"]).stdout.toString();
  const ofKind = (kind: string): string[] =>
    [...report.matchAll(new RegExp(`^dangling ${kind} (\\w+)$`, "gm"))].map(([, id = ""]) => id);
  return { commits: ofKind("commit"), blobs: ofKind("blob") };
}

/** Whether a commit looks like a stash entry. */
export const isStashCommit = ({ parents, subject }: CommitSummary): boolean =>
  parents.length > 1 && /^(WIP on|On) \S.*: /.test(subject);

/** The versions that commits on any branch have brought in since a time, each as "BLOB PATH". */
export function versionsCommittedSince(git: Git, since: number): Set<string> {
  const range = ["--branches", "--ignore-missing", "HEAD", `--max-age=${Math.floor(since / 1000) - 1}`, "--"];
  const raw = git.ask(["log", ...RAW_CHANGES, "-z", "--format=", ...range]) ?? "";
  return new Set([...raw.matchAll(/:\d+ \d+ \w+ (\w+) \w\0([^\0]+)\0/g)].map(([, blob, path]) => `${blob} ${path}`));
}
