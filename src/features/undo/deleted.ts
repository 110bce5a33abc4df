// A reverted file, or a deleted one that git never tracked, looks clean, so only its history says whose work went.

import type { Blame } from "../../ownership/blame.ts";
import { type Weave, weaveIn, workIn } from "../../ownership/lines/weave.ts";
import { type Change, changesIn, isCreditedTo, withoutCheckpoints } from "../../ownership/timeline/history.ts";
import { sameVersion } from "../../store/version.ts";
import { LITERAL_PATHS } from "../../system/git/run.ts";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import { onDisk } from "../saved/saved-version.ts";

/** Its lines, each removed by whoever deleted it. Undefined unless it is such a file, and was not just moved. */
export function weaveOfDeleted(blame: Blame, tree: Tree, path: string): Weave | undefined {
  const history = [...blame.history(tree, path)];
  const last = history.pop();
  if (last?.type !== "change" || last.after || !last.before || last.before.skipped) return undefined;
  if (onDisk(blame.contents, { tree, path }) || !blame.isWork({ tree, path })) return undefined;
  const { before, author, at, calls } = last;
  const isArrival = (change: Change): boolean =>
    change.after?.blob === before.blob && (change.at === at || calls.some(({ call }) => isCreditedTo(change, call)));
  const isMoved = blame.statuses
    .of(tree)
    .dirty.keys()
    .some((other) => changesIn(blame.history(tree, other)).some(isArrival));
  const git = gitIn(blame.repo.runtime, tree);
  const wasTracked = (): boolean => Boolean(git.ask(["rev-list", "-1", "--all", "--", path], { env: LITERAL_PATHS }));
  if (isMoved || wasTracked()) return undefined;
  return weaveIn(blame.weaveFor({ tree, path }, { history, content: before, base: null }), [], { ...author, at });
}

/** Its lines, with those that the revert removed. Undefined unless all that went was sessions' uncommitted work. */
export function weaveOfReverted(blame: Blame, tree: Tree, path: string): Weave | undefined {
  const history = withoutCheckpoints(blame.history(tree, path));
  const last = history.pop();
  const base = blame.base(tree, path);
  if (last?.type !== "change" || !last.before || last.wasClean || !base || !sameVersion(last.after, base))
    return undefined;
  const weave = blame.weaveFor({ tree, path }, { history, content: last.before, base });
  if (workIn(weave).some(({ mark }) => mark.by.length === 0)) return undefined;
  return weaveIn(weave, blame.texts.lines(base), { ...last.author, at: last.at });
}
