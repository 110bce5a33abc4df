// Finds what `timeline/loss.ts` needs to say whether recorded changes took somebody's work.

import path from "node:path";
import type { Sessions } from "../sessions/registry.ts";
import type { Manifest } from "../store/manifest.ts";
import { type Authorship, type Intent, isExact } from "../store/records.ts";
import { sameVersion, type Version } from "../store/version.ts";
import { groupBy, lazy, unique } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import type { Blame } from "./blame.ts";
import { copyFinder } from "./copies.ts";
import { withoutLayout } from "./lines/text.ts";
import { sessionsOf } from "./timeline/author.ts";
import { authorsIn, type Change, type HistoryEntry, versionAfter } from "./timeline/history.ts";
import { type Loss, lossesIn } from "./timeline/loss.ts";
import { difference } from "./timeline/prediction.ts";

/** A change, and the history before it. */
export interface Suspicion {
  readonly change: Change;
  readonly earlier: readonly HistoryEntry[];
  /** What counts as committed, if not HEAD's version. */
  readonly base?: Version | null;
}

/** A whole-file write that drops this many uncommitted lines may be a slip, even if they were the writer's own. */
export const MANY_LINES = 15;

/** Beyond these, a moved file is known only by its whole content. */
const MOST_FILES_COMPARED = 200;

export const isWholeWrite = (intent: Intent | undefined): boolean =>
  intent?.write !== undefined && !intent.write.edit && !intent.write.byGit;

/** Lines may turn up again in the changes made `meanwhile`. Work written after `judgedAt` was unknown to the rules. */
export function lossesAmong(
  blame: Blame,
  sessions: Sessions,
  tree: Tree,
  suspicions: readonly Suspicion[],
  { meanwhile, judgedAt }: { readonly meanwhile: readonly Change[]; readonly judgedAt: number },
): Loss[] {
  const { texts } = blame;
  const arrivals = groupBy(meanwhile, ({ after }) => after?.blob);
  const wasMoved = (change: Change): boolean =>
    Boolean(
      change.before && arrivals.get(change.before.blob)?.some((other) => mayBeSameMove(other, change) && !other.before),
    );
  const atRisk = suspicions.filter((each) => !wasMoved(each.change) && mayLoseWork(blame, each, judgedAt));
  const paths = unique(atRisk.map(({ change }) => change.path));
  blame.prepareBases(tree, paths);
  const gains = lazy(() =>
    meanwhile.slice(0, MOST_FILES_COMPARED).map((change) => ({ change, lines: linesGained(blame, change) })),
  );
  const since = Math.min(judgedAt, ...unique(atRisk.map(({ earlier, change }) => earlier.at(-1)?.at ?? change.at)));
  const copiesOf = copyFinder(blame, tree, since, paths);
  return atRisk.flatMap(({ change, earlier, base = blame.base(tree, change.path) }) => {
    const subject = { tree, path: change.path };
    if (sameVersion(change.before, base)) return [];
    const weave = blame.weaveFor(subject, { history: earlier, content: change.before ?? null, base });
    const losses = lossesIn(change, weave, texts, {
      holderOf: (id) => sessions.holderOf(id)?.id,
      moved: () => new Set(gains().flatMap((gain) => (mayBeSameMove(gain.change, change) ? gain.lines : []))),
      copies: () => copiesOf(change, earlier),
    });
    return losses.length > 0 && blame.isWork(subject) ? losses : [];
  });
}

/** What another session is known to have written to another file was not moved there. */
const mayBeSameMove = (other: Change, change: Change): boolean =>
  other.path !== change.path &&
  (!isExact(other.author) || other.calls.some(({ call }) => change.calls.some((own) => own.call === call)));

const linesGained = ({ texts }: Blame, { before = null, after }: Change): string[] =>
  [...difference(texts.lines(before), texts.lines(after))].flatMap(([line, by]) => (by > 0 ? withoutLayout(line) : []));

const mayBePersons = ({ by, doubt }: Authorship): boolean => by.length === 0 || doubt === true;

/** Rules out most changes without working out the owner of each line. */
function mayLoseWork({ texts }: Blame, { change, earlier }: Suspicion, judgedAt: number): boolean {
  const { before, after, wasClean, author, calls, suspects, unconfirmed } = change;
  if (before === undefined || wasClean) return false;
  const start = earlier.findLastIndex((entry) => entry.type === "handed" || entry.wasClean || entry.clean);
  const since = earlier.slice(Math.max(0, start));
  const gained = lazy(() => difference(texts.lines(before), texts.lines(after)));
  const dropped = (): number => [...gained().values()].filter((by) => by < 0).length;
  // Adding lines takes work away only by bringing back a line that somebody had removed.
  const onlyAddsNew = (): boolean => {
    const [first] = since;
    const committed =
      first?.type === "handed" ? first.base : first?.wasClean ? first.before : first?.clean ? first.after : undefined;
    if (committed === undefined || change.clean || dropped() > 0) return false;
    const removed = difference(texts.lines(before), texts.lines(committed));
    return ![...gained().keys()].some((line) => (removed.get(line) ?? 0) > 0);
  };
  const isSure = isExact(author) && !unconfirmed;
  const actors = [...sessionsOf(isSure ? calls : suspects), ...(author.by.length === 0 ? [""] : [])];
  if (since.flatMap(authorsIn).some((id) => actors.some((actor) => actor !== id))) return !onlyAddsNew();
  const isPersons = (entry: HistoryEntry): boolean =>
    entry.type === "handed" ? entry.owners.some(mayBePersons) : mayBePersons(entry.author) && !entry.clean;
  if (!isSure) return (since.length === 0 || since.some(isPersons)) && dropped() > 0;
  if (since.some((entry) => entry.type === "change" && isPersons(entry) && entry.at > judgedAt)) return true;
  return after !== null && calls.some(isWholeWrite) && dropped() >= MANY_LINES;
}

/** A write that no look saw is lost like any other: its lines went between its result and what is there now. */
export function suspicionOfOverwritten(blame: Blame, tree: Tree, write: Change): Suspicion {
  const after = blame.contents.look(path.join(tree.root, write.path));
  const change = { ...write, before: write.after, after, author: { by: [] }, calls: [], suspects: [] };
  const history = blame.history(tree, write.path);
  const met = history.findLastIndex((entry) => sameVersion(versionAfter(entry), write.before));
  return { change, earlier: [...history.slice(0, met + 1), write], base: write.before };
}

/** Staged content that has gone from the index and that the file did not hold. `blamed` has the suspects. */
export function suspicionsInIndex(
  blame: Blame,
  tree: Tree,
  [before, after]: readonly [Manifest, Manifest],
  blamed: Pick<Change, "author" | "calls" | "suspects">,
): Suspicion[] {
  if (before.head.commit !== after.head.commit) return [];
  return [...before.staged]
    .filter(([name, staged]) => staged && !after.staged.has(name) && !sameVersion(staged, before.files.get(name)))
    .map(([name, staged]) => {
      const history = blame.history(tree, name);
      const held = history.findLastIndex((entry) => sameVersion(versionAfter(entry), staged));
      const ends = { before: staged, after: blame.contents.look(path.join(tree.root, name)) };
      const about = {
        type: "change",
        tree: tree.id,
        path: name,
        staged: true,
        n: 0,
        at: blame.repo.runtime.now(),
      } as const;
      // No look may have seen the file hold it. Then it is the work of whoever staged it.
      const staging = (): Change => {
        const { by = [], presumed, doubt } = blame.stagedBy(tree, name, staged) ?? {};
        const author = { by, presumed, doubt };
        return {
          ...about,
          before: blame.base(tree, name),
          wasClean: true,
          after: staged,
          author,
          calls: [],
          suspects: [],
        };
      };
      return { change: { ...about, ...ends, ...blamed }, earlier: held < 0 ? [staging()] : history.slice(0, held + 1) };
    });
}
