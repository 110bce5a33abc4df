// A change is checked for a loss when a call that may have made it closes. With no such call, whoever saw it checks it.
import { Blame } from "../ownership/blame.ts";
import { checkpoint } from "../ownership/hand-over.ts";
import { lossesAmong, type Suspicion } from "../ownership/losses.ts";
import type { Change } from "../ownership/timeline/history.ts";
import type { Seen } from "../store/records.ts";
import { groupBy, unique } from "../system/collections.ts";
import type { Statuses } from "../system/git/statuses.ts";
import type { Tree } from "../system/git/trees.ts";
import type { RepoContext } from "./repo-context.ts";
import { reportLosses } from "./report-losses.ts";

/** The changes that these records show, each with the history before it. */
export function changesShownBy(blame: Blame, tree: Tree, seen: readonly Pick<Seen, "path" | "n">[]): Suspicion[] {
  return [...groupBy(seen, ({ path }) => path)].flatMap(([path, records]) => {
    const numbers = records.map(({ n }) => n);
    const { entries } = blame.historyFrom(tree, path, Math.min(...numbers));
    return entries.flatMap((change, index) =>
      change.type === "change" && numbers.includes(change.n) ? { change, earlier: entries.slice(0, index) } : [],
    );
  });
}

/** A script that is still running may yet put back what it took. */
export const isLeftToOthers = (blame: Blame, { suspects }: Change): boolean =>
  suspects.some(({ call, rewrite }) => rewrite || blame.running().some(({ id }) => id === call));

/** For a look that closes no call. */
export function checkSeen(context: RepoContext, tree: Tree, seen: readonly Seen[], statuses?: Statuses): void {
  if (seen.some(({ was, wasClean }) => was !== undefined && !wasClean)) checkChanges(context, tree, seen, statuses);
}

export function checkChanges(
  context: RepoContext,
  tree: Tree,
  seen: readonly Pick<Seen, "path" | "n">[],
  statuses?: Statuses,
): void {
  const { scope, sessions } = context;
  const blame = new Blame(scope, sessions, statuses);
  const shown = changesShownBy(blame, tree, seen);
  const suspicions = shown.filter(({ change }) => !isLeftToOthers(blame, change));
  const window = { meanwhile: shown.map(({ change }) => change), judgedAt: scope.runtime.now() };
  reportLosses(context, tree, lossesAmong(blame, sessions, tree, suspicions, window));
  checkpoint(blame, tree, unique(suspicions.map(({ change }) => change.path)));
}
