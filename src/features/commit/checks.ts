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
import { type NamedOwner, ownerTitle, type Requester } from "../shared/requester.ts";
import { dirtyIn, marksOnPath, ownersOf, tanglesTitle } from "../shared/work.ts";
import { withAgreeingLockfiles } from "./lockfiles.ts";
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
  if (selection.amend) refuseUnlessOwnCommit(who, plan);
  else if (plan.files.length === 0) throw nothingToCommit(plan, selection);
  refuseIfStale(blame, plan);
  refuseIfBroken(plan);
  const agreeing = withAgreeingLockfiles(blame, plan, selection.isChosen);
  if ("files" in agreeing) return agreeing;
  const { lockfile, manifests } = agreeing;
  const marks = [lockfile, ...manifests].flatMap((name) => marksOnPath(blame, tree, name));
  throw new Refusal(
    `nothing was committed, since ${shown(lockfile)} would not agree with ${listed(manifests.map(shown))}`,
    withThem(ownersOf(who, marks)) ?? "Commit them together.",
  );
}

/** The way on where the other lines are those of sessions. */
function withThem(owners: readonly NamedOwner[]): string | undefined {
  const names = unique(
    owners.flatMap(({ name, session, relation }) => (session && name && relation !== "caller" ? name : [])),
  );
  const options = shellLine(names.flatMap((name) => ["--with", name]));
  return names.length > 0 ? `To commit what you share, for both of you, add \`${options}\`.` : undefined;
}

function refuseIfBroken({ files }: CommitPlan): void {
  const broken = files.filter(({ brokenAt }) => brokenAt !== undefined);
  if (broken.length === 0) return;
  const places = listed(broken.map((file) => `${shown(file.path)} (line ${file.brokenAt})`));
  throw new Refusal(
    `nothing was committed, since ${places} would not parse without the lines of others`,
    withThem(broken.flatMap(({ sharedWith }) => sharedWith)) ?? "Name the other paths to commit those.",
  );
}

function refuseUnlessOwnCommit(who: Requester, { head: { commit } }: CommitPlan): void {
  if (!commit) throw new UserError("there is no commit to amend");
  const made = new Makers(who.scope).of("commit", commit);
  const makers = ownersOf(who, made.length > 0 ? made : [{ by: [] }]);
  const isOwn = ({ relation }: NamedOwner): boolean => relation === (who.caller ? "caller" : "unowned");
  if (!makers.every(isOwn))
    throw new Refusal(
      `nothing was committed, since the last commit is that of ${listed(makers.map(ownerTitle))}`,
      "Leave out --amend to make a new one.",
    );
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
      : `${withThem(tangles.flatMap((tangle) => tangle.with)) ?? `To take it all over, run \`${adopt}\`.`} Or name the other paths to commit those.`,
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
