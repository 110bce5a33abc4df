// Handling somebody's work does not make it yours: moved and unstashed lines keep their owners.

import { isExact, type Target } from "../store/records.ts";
import { groupBy } from "../system/collections.ts";
import { type Tree, treesOf } from "../system/git/trees.ts";
import type { Blame } from "./blame.ts";
import { partIn, targetFinder } from "./calls.ts";
import { changesInStash, questionFor } from "./commits.ts";
import { handOver } from "./hand-over.ts";
import { NOBODY, type Weave, weaveIn } from "./lines/weave.ts";
import type { ClosingCall } from "./made-by-call.ts";
import { Makers } from "./makers.ts";
import { type Change, changesIn, isCreditedTo } from "./timeline/history.ts";

/** `changes` are those that were seen in the tree while the call was open. */
export function followMoves(closing: ClosingCall, tree: Tree, changes: readonly Change[]): void {
  const { blame, call } = closing;
  const targetFor = targetFinder(partIn(call, tree)?.targets ?? []);
  const deleted = groupBy(
    changes.filter(({ before, after, wasClean }) => before && !after && !wasClean),
    ({ before }) => before?.blob,
  );
  const makers = new Makers(blame.repo);
  for (const change of changes) {
    const { path, before, after, author, at } = change;
    const target = isCreditedTo(change, call.id) ? targetFor(path) : undefined;
    // A script has moved a file whose very content turns up under a new name.
    const [source] = (after && !before && !isExact(author) && deleted.get(after.blob)) || [];
    const weave = target?.origin
      ? weaveAtOrigin(closing, makers, target, path)
      : source && weaveBefore(blame, tree, source);
    if (!weave || !after) continue;
    const mover = { ...author, at };
    // Lines that were committed at the source are the mover's wherever they turn out to be new.
    const lines = weaveIn(weave, blame.texts.lines(after), mover).map(({ committed, added, ...line }) => ({
      ...line,
      added: added ?? (committed === undefined ? NOBODY : mover),
    }));
    handOver(blame.contents, tree, { path, version: after, weave: lines }, call.session);
  }
}

function weaveAtOrigin({ blame, call }: ClosingCall, makers: Makers, target: Target, path: string): Weave | undefined {
  const { origin } = target;
  if (origin && "stash" in origin) {
    const [made] = makers.of("stash", origin.stash);
    const change = changesInStash(blame, origin.stash).find((entry) => entry.path === path);
    const tree = treesOf(blame.repo.commonDir).find(({ id }) => id === made?.tree) ?? call.trees[0]?.tree;
    if (!change || !tree) return undefined;
    const question = questionFor(blame, tree, change, made);
    const history = made?.adopted ? [] : question.history.filter(({ at }) => at <= call.at);
    return blame.weaveFor({ tree, path }, { ...question, history, tail: made?.adopted ? made : undefined });
  }
  const tree = origin && partIn(call, { id: origin.tree })?.tree;
  const from = origin && origin.path + path.slice(target.path.length);
  const departure =
    tree && from && changesIn(blame.history(tree, from)).find((change) => isCreditedTo(change, call.id));
  return departure && !departure.wasClean ? weaveBefore(blame, tree, departure) : undefined;
}

function weaveBefore(blame: Blame, tree: Tree, { path, before, n }: Change): Weave | undefined {
  const history = blame.history(tree, path).filter((entry) => entry.n < n);
  return before
    ? blame.weaveFor({ tree, path }, { history, content: before, base: blame.base(tree, path) })
    : undefined;
}
