// The commits, stash entries, stopped operations and trees that a call has made.
import path from "node:path";
import type { ChangeEntry } from "../store/history.ts";
import { ofType } from "../store/journal.ts";
import { commitsMadeSince, type NewCommit } from "../system/git/reflog.ts";
import type { Tree } from "../system/git/trees.ts";
import type { Aftermath, Ending } from "./aftermath.ts";
import { type Blame, changeTime } from "./blame.ts";
import { operationKey } from "./commits.ts";
import type { MadeEntry } from "./makers.ts";
import { authorsIn, type RunningCall, watchedIn } from "./open-call.ts";

type Made = Omit<MadeEntry, "type" | "at">;

export function attributeHistory(ending: Ending, aftermath: Aftermath): Made[] {
  const { call, others, unreported, meanwhile } = ending;
  const { watched, tree, before, after } = aftermath;
  if (!before || !after) return [];
  const taken = new Set(ofType<MadeEntry>(meanwhile, "made").flatMap(({ key, presumed }) => (presumed ? [] : [key])));
  const made = (what: Made["what"], keys: readonly string[], predicted: boolean | undefined): Made[] => {
    if (!predicted && !watched.opaque) return [];
    const authors = authorsIn(call, others, tree, predicted === true && !unreported);
    return keys.map((key) => ({ what, key, tree: tree.id, since: call.startedAt, ...authors }));
  };
  const tips = [before.head.commit ?? [], ...before.branches.values()].flat();
  const commits = commitsMadeSince(ending.blame.repo.runtime, tree, watched.reflog ?? 0, tips).filter(
    ({ commit }) => !taken.has(commit),
  );
  const stashed = after.stash.filter((commit) => !before.stash.includes(commit) && !taken.has(commit));
  // Whoever carries on with an operation is at it from then on.
  const isAtOperation = after.operation && (after.operation !== before.operation || watched.changesCheckout);
  return [
    ...made("commit", ownAmong(commits, ending, aftermath), watched.commits),
    ...made("stash", stashed, call.stashes),
    ...made(
      "operation",
      isAtOperation && after.operation ? [operationKey(tree, after.operation)] : [],
      watched.changesCheckout,
    ),
  ];
}

/** Commits that raced with the call's own are told apart by their subjects. */
function ownAmong(commits: readonly NewCommit[], { others }: Ending, { watched, tree }: Aftermath): string[] {
  const withSubject = (subjects: readonly string[] = []): NewCommit[] =>
    commits.filter(({ message }) => subjects.some((subject) => message.endsWith(subject)));
  const own = withSubject(watched.subjects);
  const theirs = others.flatMap((other) => withSubject(watchedIn(other, tree)?.subjects));
  const chosen =
    own.length > 0 && !watched.opaque
      ? own
      : commits.filter((commit) => own.includes(commit) || !theirs.includes(commit));
  return chosen.map(({ commit }) => commit);
}

/** A tree that the call made is the caller's, with whatever the same call then wrote or committed in it. */
export function attributeNewTree(
  blame: Blame,
  call: RunningCall,
  tree: Tree,
): { made: Made[]; changes: ChangeEntry[] } {
  const { runtime } = blame.repo;
  const by = [call.session];
  const commits = commitsMadeSince(runtime, tree, 0, []).map(
    ({ commit }): Made => ({ what: "commit", key: commit, tree: tree.id, by }),
  );
  const written = [...blame.statuses.of(tree).dirty.values()].filter(
    (entry) => changeTime(path.join(tree.root, entry.path)) >= call.clock,
  );
  const shared = {
    type: "change",
    at: runtime.now(),
    since: call.startedAt,
    call: call.id,
    tree: tree.id,
    by,
    presumed: call.opaque,
  } as const;
  return {
    made: [{ what: "tree", key: tree.root, by }, ...commits],
    changes: written.slice(0, blame.repo.config.snapshots.maxFiles).map((entry) => ({
      ...shared,
      path: entry.path,
      before: entry.head ?? null,
      after: blame.contents.save(path.join(tree.root, entry.path)),
    })),
  };
}
