// When a branch is moved from elsewhere, the index and files stay behind, and look like somebody's wish to undo it.
import { Refusal } from "../../base/errors.ts";
import { listed, shown } from "../../base/text.ts";
import { gitIn } from "../../git/head.ts";
import type { Blame } from "../../ownership/blame.ts";
import { changesIn } from "../../ownership/commits.ts";
import { sameVersion } from "../../snapshots/contents.ts";
import type { CommitPlan } from "./plan.ts";

const COMMITS_SEARCHED = 50;

/** A session's own lines are laid onto HEAD, so only unowned work can be stale. */
export function refuseIfStale(blame: Blame, { tree, head, files }: CommitPlan): void {
  const { dirty } = blame.statuses.of(tree);
  const suspects = files.filter(
    ({ path, marks }) => dirty.get(path)?.staged && marks.some(({ by }) => by.length === 0),
  );
  if (suspects.length === 0 || !head.commit) return;
  const git = gitIn(blame.repo.runtime, tree);
  const moves =
    git.ask([
      "log",
      "-g",
      `-${COMMITS_SEARCHED}`,
      "--no-show-signature",
      "--format=%H %gs",
      `refs/heads/${head.branch}`,
      "--",
    ]) ?? "";
  const ownMoves = new Set(
    (
      git.ask(["log", "-g", `-${COMMITS_SEARCHED}`, "--no-show-signature", "--format=%H %gs", "HEAD", "--"]) ?? ""
    ).split("\n"),
  );
  const rows = moves.split("\n");
  // The index last followed the branch at a move that this tree made with one of the commands that update both.
  const followed =
    rows.find(
      (row) => ownMoves.has(row) && /^\w+ (commit|merge|pull|rebase|cherry-pick|revert|reset|clone|am)\b/.test(row),
    ) ?? rows.at(-1);
  const since = followed?.split(" ")[0];
  if (!since || since === head.commit) return;
  const missed = changesIn(blame, git.lines(["rev-list", `-${COMMITS_SEARCHED}`, `${since}..${head.commit}`]));
  const stale = suspects.filter(({ path }) =>
    missed.some((change) => change.path === path && sameVersion(change.before, dirty.get(path)?.index)),
  );
  if (stale.length === 0) return;
  throw new Refusal(
    `nothing was committed: the branch has moved and the index has not, so this would undo commits in ${listed(stale.map(({ path }) => shown(path)))}`,
    "To catch up, run `git restore --staged --worktree` on those of the files that nobody has changed, or name the paths to commit.",
  );
}
