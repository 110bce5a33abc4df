// Takes out one session's uncommitted changes, and keeps everybody else's, even in the same file.

import { Blame } from "../../ownership/blame.ts";
import { handOverStaged } from "../../ownership/hand-over.ts";
import type { IsChosen } from "../../ownership/lines/split.ts";
import { occasion, snapshotTree } from "../../ownership/snapshot.ts";
import { touchedFiles } from "../../sessions/activity.ts";
import type { Session } from "../../sessions/session.ts";
import type { Occasion } from "../../store/records.ts";
import { restoreLine } from "../../store/restore-line.ts";
import { unique } from "../../system/collections.ts";
import { Refusal, UserError } from "../../system/errors.ts";
import { ignoredAmong } from "../../system/git/ignored.ts";
import { setEntries } from "../../system/git/index-file.ts";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import { listed, quoted, shown } from "../../system/text.ts";
import type { ChangedFile } from "../diff/diff.ts";
import { timeNamed } from "../saved/moments.ts";
import { indexEntry, stagedOwnersWithout, stagedWithout } from "../shared/entries.ts";
import { diffOf, withoutContent } from "../shared/patch.ts";
import { logAct, pathsIn, type Requester, titleOf } from "../shared/requester.ts";
import { rewriteFiles } from "../shared/rewrite.ts";
import { ownersOf, tanglesTitle, treesWorkedIn, workOf } from "../shared/work.ts";
import { tellOwners } from "../tell/tell.ts";
import { planTree, type TreePlan, type UndoStep } from "./plan.ts";
import { noteUndone, type Turn, turnsOf } from "./turns.ts";

export interface UndoRequest {
  readonly session: string;
  /** A time such as "10m". Earlier changes stay. */
  readonly since?: string;
  /** Only the changes of its last turns, counting those that changed files. */
  readonly turns?: number;
  readonly paths?: readonly string[];
}

export interface Undo {
  readonly session: Session;
  /** Each diff leads from the file as it is to the file as it will be. */
  readonly files: readonly ChangedFile[];
  /** The same the other way round: what the session has changed. */
  readonly changes: () => ChangedFile[];
  readonly turns?: readonly Turn[];
  /** The paths from whose index entries its changes are taken too. */
  readonly unstages: readonly string[];
  /** The paths with changes that may be the session's or the person's. Those stay. */
  readonly inDoubt: readonly string[];
  /** Returns the id of the snapshot that takes it back. */
  readonly apply: () => string;
}

/** Works out an undo and changes nothing. Throws `Refusal` where lines cannot be told apart. */
export function prepareUndo(who: Requester, here: Tree, request: UndoRequest): Undo {
  const { scope, sessions } = who;
  const session = sessions.named(request.session);
  const turns = request.turns === undefined ? undefined : turnsOf(sessions, session).slice(0, request.turns);
  const since = turns
    ? (turns.at(-1)?.at ?? Number.POSITIVE_INFINITY)
    : request.since === undefined
      ? undefined
      : timeOf(who, request.since);
  const isTheirs = workOf(sessions, session);
  const isChosen: IsChosen = (mark) => isTheirs(mark) && mark.at >= (since ?? 0);
  const paths = pathsIn(scope, here, request.paths);
  const blame = new Blame(scope, sessions);
  const touched = touchedFiles(scope, session.id);
  const plans = (paths.length > 0 ? [here] : treesWorkedIn(who, here, session)).map((tree) =>
    planTree(who, blame, tree, { paths, isChosen, touched, rewinds: turns !== undefined }),
  );
  const tangles = plans.flatMap((plan) => plan.tangles);
  if (tangles.length > 0) {
    throw new Refusal(
      `nothing was changed, since the lines of ${quoted(session.name)} cannot be told from others' in ${tanglesTitle(tangles)}`,
      "Name the other paths to undo those, and edit this place by hand.",
    );
  }
  return {
    session,
    turns,
    files: plans.flatMap((plan) => shownSteps(who, blame, plan)),
    changes: () => plans.flatMap((plan) => shownSteps(who, blame, { ...plan, steps: plan.steps.map(reversed) })),
    unstages: plans.flatMap(({ staged }) => staged),
    inDoubt: plans.flatMap((plan) => plan.inDoubt),
    apply: () => {
      const id = carryOut(who, blame, session, plans, isChosen);
      if (turns && paths.length === 0) noteUndone(scope, session, turns);
      return id;
    },
  };
}

const reversed = (step: UndoStep): UndoStep => ({ ...step, from: step.to, to: step.from, weave: step.was });

function timeOf({ scope }: Requester, word: string): number {
  const time = timeNamed(word, scope.runtime.now());
  if (time === undefined)
    throw new UserError(`${quoted(word)} is not a time`, "A time looks like 10m, 2h or 2026-01-31T14:00.");
  return time;
}

function shownSteps(who: Requester, { contents }: Blame, { tree, steps }: TreePlan): ChangedFile[] {
  const ignored = ignoredAmong(
    gitIn(who.scope.runtime, tree),
    steps.map(({ path }) => path),
  );
  return steps.map(({ path, from, to, presumed, others }) => {
    const diff = diffOf(contents, path, from, to);
    return {
      ...(ignored.has(path) ? withoutContent(diff) : diff),
      tree: tree.root,
      presumed,
      sharedWith: ownersOf(who, others),
      tangled: false,
    };
  });
}

function carryOut(
  who: Requester,
  blame: Blame,
  session: Session,
  plans: readonly TreePlan[],
  isChosen: IsChosen,
): string {
  const why = occasion(`cotenant undo ${session.name}`, who.caller?.id);
  const takingBack: (() => void)[] = [];
  try {
    for (const plan of plans) {
      takingBack.push(unstage(who, blame, plan, why, isChosen));
      rewriteFiles(who, blame.contents, plan.tree, why, plan.steps);
      takingBack.push(() => rewriteFiles(who, blame.contents, plan.tree, why, plan.steps.map(reversed)));
    }
  } catch (error) {
    for (const takeBack of takingBack.reverse()) takeBack();
    throw error;
  }
  const files = plans.flatMap(({ steps, staged }) => [...steps.map(({ path }) => path), ...staged]);
  logAct(who, "undo", `undid the changes of ${quoted(session.name)} to ${listed(unique(files).map(shown))}`);
  tellOwners(
    who,
    files.map((path) => ({ path, owners: [{ session: session.id }] })),
    (names) =>
      `${titleOf(who)} took your uncommitted changes out of ${names}. Read them again before you edit. \`${restoreLine(who.scope, why.id, { flags: ["--dry-run"] })}\` shows what went.`,
  );
  return why.id;
}

/** Returns the way back. */
function unstage(
  who: Requester,
  blame: Blame,
  { tree, staged }: TreePlan,
  why: Occasion,
  isChosen: IsChosen,
): () => void {
  if (staged.length === 0) return () => {};
  const git = gitIn(who.scope.runtime, tree);
  const status = blame.statuses.of(tree);
  snapshotTree(blame.contents, tree, why, { status });
  const entries = staged.map((path) => {
    const entry = stagedWithout(git, blame, tree, path, isChosen);
    if (entry !== undefined) return [path, entry] as const;
    throw new Refusal(
      `nothing was changed, since the lines that are staged for ${shown(path)} cannot be told apart`,
      "Stage the file as it is now, or unstage it.",
    );
  });
  const owned = entries.map(([path, version]) => ({
    path,
    version,
    by: stagedOwnersWithout(blame, tree, path, isChosen),
  }));
  setEntries(git, new Map(entries));
  handOverStaged(blame.contents, tree, owned);
  return () => setEntries(git, new Map(staged.map((path) => [path, indexEntry(status.dirty.get(path), null)])));
}
