// A branch that was fast-forwarded into another and one that was never used look alike, but for their reflogs.
import { reflogOf } from "./log.ts";
import type { Git } from "./run.ts";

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
