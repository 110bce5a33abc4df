// The rest of the line in a tree of the caller's own.

import type { Step } from "../../predict/effect.ts";
import type { RemoteBranch } from "../../system/git/branches.ts";
import type { Tree } from "../../system/git/trees.ts";
import { matchesBranch } from "../../system/glob.ts";
import { shown } from "../../system/text.ts";
import { effectsOf, type Facts } from "../facts.ts";
import { isPeer } from "../rule.ts";
import {
  type Argv,
  gitStepsAfter,
  isPlainGit,
  noting,
  optionsWithout,
  type Remedy,
  replacing,
  standsIn,
  together,
  usesOnly,
} from "./remedy.ts";

/** While an operation other than a bisect is stopped, cotenant neither commits nor moves changes. */
export const isMidway = ({ history }: Facts, tree: Tree): boolean =>
  (history.operationIn(tree)?.name ?? "bisect") !== "bisect";

/** Goes to a new tree before `step`, with the caller's changes. `wanted` is the branch, if that can be a new one. */
export function ownTree(step: Step, tree: Tree | undefined, facts: Facts, wanted?: string): Remedy | undefined {
  if (!tree || !facts.people.caller) return undefined;
  const current = facts.history.branchOf(tree);
  const branch = freeBranch(facts, wanted);
  const note = `You are then on a new branch, ${shown(branch)}.`;
  const steps = [step, ...gitStepsAfter(step, tree, facts)];
  const base = countsPastPeer(steps, tree, facts) ? ["--base", "HEAD"] : [];
  return together(noting(moveTo(step, tree, facts, branch, ...base), note), followingOn(steps, current, facts));
}

/** A move leaves peers' commits out, and `HEAD~2` would then mean another commit. */
function countsPastPeer(steps: readonly Step[], tree: Tree, { history }: Facts): boolean {
  const depths = steps
    .flatMap(({ git }) => git?.revisions ?? [])
    .map((name) => /(?:HEAD|@)((?:~\d*|\^)+)/.exec(name)?.[1]?.match(/~\d*|\^/g) ?? [])
    .map((hops) => hops.reduce((sum, hop) => sum + Number(hop.slice(1) || 1), 0));
  const depth = Math.max(0, ...depths);
  return depth > 0 && [...history.ownersOfCommits(history.unpushed(tree).slice(0, depth)).values()].flat().some(isPeer);
}

function moveTo(before: Step, tree: Tree, facts: Facts, branch: string, ...options: Argv): Remedy | undefined {
  const { isolated, home } = facts.people.caller ?? {};
  const hasOwnTree = isolated && home !== tree.root && !facts.layout.homeIsGone();
  if (hasOwnTree || !standsIn(before, tree, facts) || !facts.history.hasCommit(tree)) return undefined;
  const verb = isMidway(facts, tree) ? "new" : "move";
  const to = facts.layout.folderFor(branch);
  // Prediction knows no session, so it must be told where this one's tree goes.
  const where = facts.people.caller?.treesIn && verb === "move" ? ["--path", to] : [];
  return {
    move: {
      before,
      argv: ["cotenant", "worktree", verb, branch, ...options, ...where],
      cwd: facts.cwd,
      from: tree.root,
      to,
    },
  };
}

/** For a switch: a tree that is where the switch, and a pull or a new branch right after it, would have led. */
export function treeForSwitch(step: Step, tree: Tree, facts: Facts): Remedy | undefined {
  const first = switchIn(step, facts);
  if (!first || !facts.people.caller) return undefined;
  const later = gitStepsAfter(step, tree, facts).filter(({ git }) => git?.verb !== "fetch");
  if (first.made) return onNewBranch(step, [], first.made, first.start, later, facts);
  const { start: branch = "" } = first;
  if (!facts.history.hasBranch(branch) && !facts.history.isOnRemote(branch)) return undefined;
  if (!isReserved(branch, facts)) return together(moveTo(step, tree, facts, branch, "--existing"), replacing(step));

  const pulled = later[0] && pulledBy(later[0], branch, facts);
  const [pulls, rest] = pulled ? [later.slice(0, 1), later.slice(1)] : [[], later];
  const base = pulled ? `${pulled.remote}/${pulled.branch}` : branch;
  const at = rest.findIndex(({ git }) => git?.verb !== "branch");
  const next = rest[at] && switchIn(rest[at], facts);
  if (next?.made) {
    const others = rest.filter((_, index) => index !== at);
    return onNewBranch(step, [...pulls, ...rest.slice(at, at + 1)], next.made, next.start ?? base, others, facts);
  }
  const landing = rest[0] && !pulled && landingBy(rest[0], branch, rest.slice(1), facts);
  if (landing) return together(replacing(step), landing);
  const own = freeBranch(facts);
  const canAdvance = pulled && !isHeld(branch, facts) && facts.history.isBehind(branch, base);
  const advance = canAdvance ? [{ argv: ["git", "fetch", pulled.remote, `${pulled.branch}:${branch}`] }] : [];
  return together(
    noting(
      moveTo(step, tree, facts, own, "--base", base),
      `${shown(branch)} stays free for the person, so you get a new branch at ${shown(base)}.`,
    ),
    replacing(step),
    ...pulls.map((pull) => replacing(pull, ...advance)),
    followingOn(rest, branch, facts),
  );
}

function onNewBranch(
  step: Step,
  folded: readonly Step[],
  branch: string,
  start: string | undefined,
  later: readonly Step[],
  facts: Facts,
): Remedy | undefined {
  const tree = step.git?.tree;
  if (!tree || freeBranch(facts, branch) !== branch) return undefined;
  const base = start === undefined || start === "HEAD" ? [] : ["--base", start];
  const tracked = facts.history.remoteBranch(start);
  return together(
    moveTo(step, tree, facts, branch, ...base),
    ...[step, ...folded].map((each) => replacing(each)),
    ...later.map((each) =>
      tracked && isBare(each, "pull") ? pullFrom(each, tracked) : (sparingOthers(each, facts) ?? {}),
    ),
  );
}

/** A switch with nothing special about it. `start` is the branch that it goes to, or where the new one starts. */
function switchIn(step: Step, facts: Facts): { made?: string; start?: string } | undefined {
  const { verb, options, revisions = [] } = step.git ?? {};
  const isSwitch = effectsOf(facts, "move-head").some((move) => move.step === step && move.how === "switch");
  if (!isSwitch || !/^(checkout|switch)$/.test(verb ?? "") || !isPlainGit(step)) return undefined;
  if (!usesOnly(step, "b B create force-create quiet progress") || !/^(\w|$)/.test(revisions[0] ?? ""))
    return undefined;
  const [made] = ["b", "B", "create", "force-create"].flatMap((name) => options?.get(name) ?? []);
  return { made, start: revisions[0] };
}

const isHeld = (branch: string, { layout, history }: Facts): boolean =>
  layout.trees().some((tree) => history.branchHeldBy(tree) === branch);

/** Git lets only one tree have a branch, and the person expects to be able to check these out. */
const isReserved = (branch: string, facts: Facts): boolean =>
  branch === facts.history.defaultBranch() ||
  matchesBranch(branch, facts.config.protectedBranches) ||
  isHeld(branch, facts);

const isBare = (step: Step, verb: string): boolean =>
  step.git?.verb === verb && isPlainGit(step) && step.git.revisions.length === 0;

function pulledBy(step: Step, branch: string, { history }: Facts): RemoteBranch | undefined {
  const [remote, named] = step.git?.revisions ?? [];
  if (step.git?.verb !== "pull" || !isPlainGit(step)) return undefined;
  if (named === undefined) return history.upstreamOf(branch);
  return remote !== undefined && named === branch ? { remote, branch } : undefined;
}

const pullFrom = (step: Step, { remote, branch }: RemoteBranch): Remedy | undefined =>
  replacing(step, { argv: ["git", "pull", ...optionsWithout(step), remote, branch] });

/** `git checkout main && git merge BRANCH`, which needs no switch. */
function landingBy(step: Step, trunk: string, later: readonly Step[], facts: Facts): Remedy | undefined {
  const [branch, ...more] = step.git?.revisions ?? [];
  const isMerge = step.git?.verb === "merge" && isPlainGit(step) && usesOnly(step, "ff-only ff quiet");
  if (
    !isMerge ||
    !branch ||
    more.length > 0 ||
    trunk !== facts.history.defaultBranch() ||
    !facts.history.hasBranch(branch)
  )
    return undefined;
  const upstream = facts.history.upstreamOf(trunk);
  return together(
    noting(
      replacing(step, { argv: ["cotenant", "land", branch, "--keep", "--yes"] }),
      "This tree stays on its branch.",
    ),
    ...later.map((each) =>
      upstream && isBare(each, "push")
        ? replacing(each, { argv: ["git", "push", ...optionsWithout(each), upstream.remote, trunk] })
        : (sparingOthers(each, facts) ?? {}),
    ),
  );
}

/** Steps that were meant to run on the branch `meant`, spelled for a new branch that has no upstream. */
function followingOn(steps: readonly Step[], meant: string | undefined, facts: Facts): Remedy | undefined {
  let branch = meant;
  const changes = steps.map((step): Remedy | undefined => {
    const upstream = facts.history.upstreamOf(branch);
    const switched = switchIn(step, facts);
    if (switched) {
      const { made, start = "" } = switched;
      branch = !made && isReserved(start, facts) ? start : undefined;
      if (branch === undefined) return {};
      const note = `HEAD is then detached at ${shown(branch)}, which stays free for the person.`;
      return noting(replacing(step, { argv: ["git", "switch", "--detach", branch] }), note);
    }
    if (upstream && isBare(step, "pull")) return pullFrom(step, upstream);
    const [remote = upstream?.remote, source = branch, ...more] = step.git?.revisions ?? [];
    const pushesIt =
      step.git?.verb === "push" && isPlainGit(step) && more.length === 0 && [branch, "HEAD"].includes(source);
    if (!pushesIt || !remote || !branch) return sparingOthers(step, facts) ?? {};
    return replacing(step, { argv: ["git", "push", ...optionsWithout(step), remote, `HEAD:refs/heads/${branch}`] });
  });
  return together(...changes);
}

/** The tree that is left keeps its branch, so the line cannot delete that. */
function sparingOthers(step: Step, facts: Facts): Remedy | undefined {
  const { verb, options, revisions = [] } = step.git ?? {};
  const held = revisions.filter((name) => isHeld(name, facts));
  if (
    verb !== "branch" ||
    !isPlainGit(step) ||
    !["delete", "D"].some((name) => options?.has(name)) ||
    held.length === 0
  )
    return undefined;
  const rest = revisions.filter((name) => !held.includes(name));
  const commands = rest.length > 0 ? [{ argv: ["git", "branch", ...optionsWithout(step), ...rest] }] : [];
  return noting(replacing(step, ...commands), `${shown(held[0] ?? "")} is not deleted, since a tree is on it.`);
}

export function freeBranch({ config, history, people }: Facts, wanted?: string): string {
  const types = config.worktrees.types ?? (config.preset === "strict" ? ["feature"] : undefined);
  const fits = (name: string): boolean =>
    !types || types.some((type) => name.split("/").length === 2 && name.startsWith(`${type}/`));
  const isFree = (name: string): boolean => !history.hasBranch(name) && !history.isOnRemote(name);
  if (wanted && /^\w/.test(wanted) && fits(wanted) && isFree(wanted)) return wanted;
  const words = people.caller?.name.toLowerCase().match(/[a-z0-9]+/g) ?? ["work"];
  const stem = `${types?.[0] ?? "feature"}/${words.join("-")}`;
  let name = stem;
  for (let count = 2; !isFree(name); count++) name = `${stem}-${count}`;
  return name;
}

/** `gh` switches the tree to delete a pull request's branch, and does its job without that too. */
export function keepingBranch(step: Step, { steps }: Facts): Remedy | undefined {
  const typed = steps.find(({ command }) => command?.typed?.offset === step.command?.typed?.offset);
  const { program, args = [] } = typed?.command ?? {};
  const words = args.map(({ text }) => text).filter((text) => text !== "--delete-branch" && text !== "-d");
  if (!typed || program !== "gh" || words.length === args.length || !args.every(({ known }) => known)) return undefined;
  return noting(replacing(typed, { argv: ["gh", ...words] }), "The branch is not deleted, since others work on it.");
}
