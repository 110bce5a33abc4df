// Why a commit may not go ahead. Each refusal comes before anything has changed.

import path from "node:path";
import type { Blame } from "../../ownership/blame.ts";
import { Makers } from "../../ownership/makers.ts";
import { isInDoubt } from "../../ownership/owner.ts";
import { undoneCommits } from "../../ownership/stale-index.ts";
import { unique, uniqueBy } from "../../system/collections.ts";
import { Refusal, UserError } from "../../system/errors.ts";
import { operationIn, type Tree } from "../../system/git/trees.ts";
import { lstat } from "../../system/paths.ts";
import { listed, shellLine, shown } from "../../system/text.ts";
import { ownerTitle, type Requester } from "../shared/requester.ts";
import { dirtyIn, tanglesTitle } from "../shared/work.ts";
import { type CommitPlan, planCommit, type Selection } from "./plan.ts";

export function checkedPlan(who: Requester, blame: Blame, tree: Tree, selection: Selection): CommitPlan {
  refuseDuringOperation(who, tree);
  const plan = planCommit(who, blame, tree, selection);
  refuseIfConflicted(blame, plan);
  refuseIfTangled(who, plan);
  const unknown = selection.paths.find(
    (name) => !lstat(path.join(tree.root, name)) && dirtyIn(blame, tree, [name]).length === 0,
  );
  if (unknown !== undefined) throw new UserError(`there is no file or folder ${shown(unknown)} in this tree`);
  if (plan.files.length === 0) throw nothingToCommit(plan, selection);
  refuseIfStale(blame, plan);
  return plan;
}

export const NAME_IT = "If a change is yours, name its file: `cotenant commit -m MESSAGE -- PATH`.";

function refuseDuringOperation({ scope }: Requester, tree: Tree): void {
  const operation = operationIn(scope.runtime, tree);
  if (!operation || operation === "bisect") return;
  throw new Refusal(
    `nothing was committed, since this tree is in the middle of \`git ${operation}\``,
    `Whoever began it can finish it with \`git ${operation} --continue\`, or give it up with --abort.`,
  );
}

function refuseIfConflicted({ statuses }: Blame, { tree, files }: CommitPlan): void {
  const conflicted = files.flatMap((file) =>
    statuses.of(tree).dirty.get(file.path)?.conflicted ? shown(file.path) : [],
  );
  if (conflicted.length === 0) return;
  throw new Refusal(
    `nothing was committed, since git has an unresolved conflict in ${listed(conflicted)}`,
    "Resolve it and `git add` the file.",
  );
}

function refuseIfTangled({ scope }: Requester, { tree, files }: CommitPlan): void {
  const tangles = files.flatMap((file) => file.tangles);
  if (tangles.length === 0) return;
  const paths = unique(tangles.map((tangle) => path.relative(scope.runtime.cwd, path.join(tree.root, tangle.path))));
  const adopt = shellLine(["cotenant", "adopt", "--", ...paths]);
  throw new Refusal(
    `nothing was committed, since your lines cannot be told from others' in ${tanglesTitle(tangles)}`,
    tangles.every((tangle) => tangle.with.some(isInDoubt))
      ? `They changed while a command ran. ${NAME_IT}`
      : `Name the other paths to commit those, or agree with \`cotenant tell\` that one of you takes it all: \`${adopt}\`.`,
  );
}

/** A session's own lines are laid onto HEAD, so only unowned work can be what a lagging index makes up. */
function refuseIfStale(blame: Blame, { tree, files }: CommitPlan): void {
  const unowned = files.filter(({ marks }) => marks.some(({ by }) => by.length === 0));
  const subjects = unowned.map((file) => ({ tree, path: file.path, layer: file.layer }));
  const stale = unique(
    undoneCommits(blame, new Makers(blame.repo), tree, subjects).map(({ work }) => shown(work.path)),
  );
  if (stale.length === 0) return;
  throw new Refusal(
    `nothing was committed: the branch has moved and the index has not, so this would undo commits in ${listed(stale)}`,
    "To catch up, run `git restore --staged --worktree` on those of the files that nobody has changed.",
  );
}

function nothingToCommit({ left }: CommitPlan, { paths }: Selection): Refusal {
  const where = paths.length > 0 ? `in ${listed(paths.map((name) => shown(name || ".")))}` : "in this tree";
  if (left.length === 0) return new Refusal(`nothing to commit ${where}`);
  const doubtful = left.flatMap((file) => (file.owners.some(isInDoubt) ? shown(file.path) : []));
  if (doubtful.length > 0)
    return new Refusal(
      `nothing to commit: ${listed(doubtful)} changed while a command ran, and may be the person's`,
      NAME_IT,
    );
  const owners = uniqueBy(
    left.flatMap((file) => file.owners),
    ({ session }) => session,
  );
  const kin = owners.some(({ relation }) => relation === "kin")
    ? "--kin takes those of your parent and subagents too. "
    : "";
  return new Refusal(
    `nothing to commit: the changes ${where} are those of ${listed(owners.map(ownerTitle))}`,
    `${kin}If you were asked to commit them, \`cotenant adopt SESSION|PATH\` takes them over, and --all commits everything.`,
  );
}
