// Narrower commands that do the caller's part. Each is only a candidate: the guard judges it before offering it.

import path from "node:path";
import { isInDoubt } from "../ownership/owner.ts";
import type { Work } from "../predict/effect.ts";
import { unique } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { relativeTo } from "../system/paths.ts";
import { type Act, effectsOf, type Facts } from "./facts.ts";
import { type Argv, isCaller } from "./rule.ts";

/** A command with more paths than this is too long to offer. */
const MOST_PATHS = 25;

const isOnlyCallers = (facts: Facts, work: Work): boolean => {
  const owners = (["file", "staged"] as const).flatMap((layer) => facts.work.ownersOf({ ...work, layer }));
  return owners.length > 0 && owners.every(isCaller);
};

const isPartlyCallers = (facts: Facts, work: Work): boolean => facts.work.ownersOf(work).some(isCaller);

/** While an operation other than a bisect is stopped, cotenant neither commits nor moves changes. */
const isMidway = ({ history }: Facts, tree: Tree): boolean =>
  (history.operationIn(tree)?.name ?? "bisect") !== "bisect";

/** The command `start` with the works' paths after it, spelled to run in the call's folder. */
function onPaths(facts: Facts, start: Argv, works: readonly Work[]): Argv | undefined {
  const tree = works[0]?.tree;
  const inTree = works.filter((work) => work.tree.root === tree?.root);
  if (!tree || unique(inTree.map((work) => work.path)).length > MOST_PATHS) return undefined;
  const [program, ...rest] = start;
  const elsewhere = program === "git" && !standsIn(facts, tree);
  const from = elsewhere ? tree.root : facts.cwd;
  const paths = unique(inTree.map((work) => relativeTo(from, path.join(tree.root, work.path))));
  const literal =
    program === "git" ? paths.map((name) => (/^:|[*?[\\]/.test(name) ? `:(literal)${name}` : name)) : paths;
  return [program ?? "", ...(elsewhere ? ["-C", relativeTo(facts.cwd, tree.root)] : []), ...rest, "--", ...literal];
}

/** Whether a plain command in the call's folder acts on this tree. */
const standsIn = ({ cwd, layout }: Facts, tree: Tree): boolean => layout.treeOf(cwd)?.root === tree.root;

/** The same discard, stash or unstaging, on the caller's files alone. */
export function ownPartOfDiscard(act: Act, facts: Facts): (Argv | undefined)[] {
  const works = effectsOf(act, "discard", "hide").map(({ work }) => work);
  const own = works.filter((work) => isOnlyCallers(facts, work));
  const untracked = own.filter((work) => work.ignored || facts.work.stateOf(work)?.untracked);
  const tracked = own.filter((work) => !untracked.includes(work));
  const { git, command } = act.step;
  const how = effectsOf(act, "hide")[0]?.how;
  if (git?.verb.startsWith("stash") && how === "stash") {
    const stashable = own.filter(({ ignored }) => !ignored);
    const flags = untracked.length > 0 ? ["--include-untracked"] : [];
    return [onPaths(facts, ["git", "stash", "push", ...flags], stashable)];
  }
  if (how === "stash" || how === "move") return [];
  // Before the first commit there is no HEAD for `git restore` to read.
  const isUnborn = git?.tree !== undefined && !facts.history.hasCommit(git.tree);
  if (git && works.every(({ layer }) => layer === "staged"))
    return [onPaths(facts, isUnborn ? ["git", "reset"] : ["git", "restore", "--staged"], own)];
  if (git?.verb === "clean")
    return [onPaths(facts, ["git", "clean", "-f", ...(own.some(({ ignored }) => ignored) ? ["-x"] : [])], untracked)];
  const removes = effectsOf(act, "write").every((write) => write.how === "remove");
  if (command && !git && removes) return [onPaths(facts, ["rm", "-f"], own)];
  if (!git) return [];
  const fromHead = git.verb === "reset" || works.some(({ layer }) => layer === "staged");
  if (fromHead && isUnborn) return [onPaths(facts, ["git", "rm", "-f"], tracked)];
  const restore = onPaths(facts, ["git", "restore", ...(fromHead ? ["--staged", "--worktree"] : [])], tracked);
  const partly = works.filter((work) => isPartlyCallers(facts, work) && facts.work.comesApart(work, "undo"));
  return partly.some((work) => !own.includes(work)) ? [undoOwn(facts, partly), restore] : [restore];
}

/** Takes the caller's lines out of files that it shares. */
function undoOwn(facts: Facts, works: readonly Work[]): Argv | undefined {
  const { caller } = facts.people;
  const tree = works[0]?.tree;
  return caller && tree && standsIn(facts, tree)
    ? onPaths(facts, ["cotenant", "undo", caller.name, "--yes"], works)
    : undefined;
}

/** The same staging or commit, of the caller's work alone. */
export function ownPartOfCommit(act: Act, facts: Facts): (Argv | undefined)[] {
  const staged = effectsOf(act, "stage").map(({ work }) => work);
  const ownStaged = staged.filter((work) => isOnlyCallers(facts, work));
  const add = onPaths(facts, ["git", "add"], ownStaged);
  const commit = effectsOf(facts, "commit").find(({ step }) => step.git?.verb === "commit");
  if (!commit) return [add];
  const options = commit.step.git?.options;
  const touched = facts.work.dirtyIn(commit.tree).filter((work) => isPartlyCallers(facts, work));
  const own = touched.filter((work) => isOnlyCallers(facts, work) || facts.work.comesApart(work, "commit"));
  const messages = (options?.get("message") ?? []).flatMap((message) => ["-m", message]);
  const whole = own.filter((work) => isOnlyCallers(facts, work) && !facts.work.stateOf(work)?.untracked);
  const amend = options?.has("amend")
    ? onPaths(facts, ["git", "commit", "--amend", ...(messages.length > 0 ? messages : ["--no-edit"])], whole)
    : undefined;
  const isKnown = commit.step.command?.args.every(({ known }) => known) && messages.length > 0;
  if (!isKnown || own.length === 0 || isMidway(facts, commit.tree)) return [amend, add];
  const wanted = [...commit.work, ...staged].map((work) => work.path);
  const chosen = own.filter((work) => wanted.includes(work.path));
  const all: Argv = ["cotenant", "commit", ...messages];
  const taken = chosen.length > 0 ? chosen : own;
  // Naming a file would commit its lines that are in doubt as well.
  const sure = taken.filter((work) => !facts.work.ownersOf(work).some(isInDoubt));
  const byLine =
    own.every((work) => taken.includes(work)) &&
    touched.every((work) => own.includes(work) || facts.work.ownersOf(work).every(({ presumed }) => presumed))
      ? all
      : onPaths(facts, all, sure);
  return [amend, standsIn(facts, commit.tree) ? byLine : onPaths(facts, ["git", "commit", ...messages], whole), add];
}

/** Takes the caller's changes into a tree of its own, on `wanted` if that can be a new branch. */
export function ownTree(facts: Facts, tree: Tree | undefined, wanted?: string): Argv | undefined {
  if (!tree || !standsIn(facts, tree) || !facts.people.caller) return undefined;
  if (isMidway(facts, tree) || !facts.history.hasCommit(tree)) return freshTree(facts, tree);
  return ["cotenant", "worktree", "move", freeBranch(facts, wanted)];
}

/** Makes a tree for an existing branch, unless some tree has that branch checked out. */
export function treeFor(facts: Facts, branch: string): Argv | undefined {
  const isTaken = facts.layout.trees().some((tree) => facts.history.branchHeldBy(tree) === branch);
  return isTaken || branch.startsWith("-") ? undefined : ["cotenant", "worktree", "new", "--existing", branch];
}

export const freshTree = (facts: Facts, tree: Tree): Argv | undefined =>
  facts.history.hasCommit(tree) && standsIn(facts, tree)
    ? ["cotenant", "worktree", "new", freeBranch(facts)]
    : undefined;

export function freeBranch({ config, history, people }: Facts, wanted?: string): string {
  const types = config.worktrees.types ?? (config.preset === "strict" ? ["feature"] : undefined);
  const fits = (name: string): boolean =>
    !types || types.some((type) => name.split("/").length === 2 && name.startsWith(`${type}/`));
  if (wanted && /^\w/.test(wanted) && fits(wanted) && !history.hasBranch(wanted)) return wanted;
  const words = people.caller?.name.toLowerCase().match(/[a-z0-9]+/g) ?? ["work"];
  const stem = `${types?.[0] ?? "feature"}/${words.join("-")}`;
  let name = stem;
  for (let count = 2; history.hasBranch(name); count++) name = `${stem}-${count}`;
  return name;
}
