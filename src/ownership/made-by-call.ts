// The commits, stash entries, stopped operations and trees that a call has made.

import { ofType } from "../store/journal.ts";
import type { Manifest } from "../store/manifest.ts";
import type { OpenCall } from "../store/open-calls.ts";
import type { CallInTree, JournalRecord, Outcome } from "../store/records.ts";
import { unique } from "../system/collections.ts";
import { commitsMadeSince, type NewCommit } from "../system/git/reflog.ts";
import { shortHash } from "../system/hash.ts";
import { isUnder } from "../system/paths.ts";
import type { Blame } from "./blame.ts";
import { isUnbounded, makersOf, partIn } from "./calls.ts";
import { operationKey } from "./commits.ts";
import { CROWDED } from "./crowds.ts";
import type { Made } from "./makers.ts";
import { type Change, isCreditedTo } from "./timeline/history.ts";

export interface ClosingCall {
  readonly blame: Blame;
  readonly call: OpenCall;
  readonly outcome: Outcome;
  /** The other calls that are still running. */
  readonly others: readonly OpenCall[];
  /** What the journal has gained since the call began. */
  readonly meanwhile: readonly JournalRecord[];
}

/** One tree before and after a shell call. */
export interface TreeDiff {
  readonly part: CallInTree;
  readonly before: Manifest;
  readonly after: Manifest;
}

export function thingsMadeBy(closing: ClosingCall, { part, before, after }: TreeDiff): Made[] {
  const { call, others, outcome, meanwhile } = closing;
  const { tree } = part;
  const taken = new Set(ofType(meanwhile, "made").flatMap(({ key, presumed }) => (presumed ? [] : [key])));
  const made = (what: Made["what"], keys: readonly string[], predicted: boolean | undefined): Made[] => {
    if (!predicted && !isUnbounded(part)) return [];
    const makers = makersOf(call, others, tree, predicted === true && outcome !== "unreported");
    return keys.map((key) => ({ what, key, tree: tree.id, since: call.at, ...makers }));
  };
  const tips = [before.head.commit ?? [], ...before.branches.values()].flat();
  const commits = commitsMadeSince(closing.blame.repo.runtime, tree, part.reflog ?? 0, tips).filter(
    ({ commit }) => !taken.has(commit),
  );
  const stashed = after.stash.filter((commit) => !before.stash.includes(commit) && !taken.has(commit));
  // A session that continues a stopped operation becomes one of its makers.
  const operation = after.operation !== before.operation || part.changesCheckout ? after.operation : undefined;
  return [
    ...made("commit", ownAmong(commits, others, part), part.commits),
    ...made("stash", stashed, call.stashes),
    ...made("operation", operation ? [operationKey(tree, operation)] : [], part.changesCheckout),
  ];
}

/** Commits that raced with the call's own are told apart by their subjects. */
function ownAmong(commits: readonly NewCommit[], others: readonly OpenCall[], part: CallInTree): string[] {
  const withSubject = (subjects: readonly string[] = []): NewCommit[] =>
    commits.filter(({ message }) =>
      [message, message.replace(/^.*?: /, "")].some((text) => subjects.includes(shortHash(text))),
    );
  const own = withSubject(part.subjects);
  const theirs = others.flatMap((other) => withSubject(partIn(other, part.tree)?.subjects));
  const chosen =
    own.length > 0 && !isUnbounded(part)
      ? own
      : commits.filter((commit) => own.includes(commit) || !theirs.includes(commit));
  return chosen.map(({ commit }) => commit);
}

/** More of a crowd's followed files than anybody changes by hand. */
const FEWEST_FILLED = 100;

/** Whoever wrote many of the files that are followed in a crowd has written the others that changed during the call. */
export function crowdsFilledBy({ call }: ClosingCall, { part, after }: TreeDiff, changes: readonly Change[]): Made[] {
  const written = changes.filter((change) => change.after && isCreditedTo(change, call.id) && !change.author.doubt);
  return [...after.gaps].flatMap(([key, why]): Made[] => {
    const inside = why === CROWDED ? written.filter((change) => isUnder(change.path, key)) : [];
    const by = unique(inside.flatMap(({ author }) => author.by)).sort();
    const span = { since: call.clock, until: Date.now() };
    return inside.length < FEWEST_FILLED
      ? []
      : [{ what: "folder", key, tree: part.tree.id, ...span, by, presumed: true }];
  });
}
