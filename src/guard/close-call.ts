// After a call: whose is what it changed, and did it destroy anybody's work?
import { uniqueBy } from "../base/collections.ts";
import { lstat } from "../base/paths.ts";
import { ownMove } from "../freshness/drift.ts";
import { headOf } from "../git/head.ts";
import { gitDirOf, type Tree, treeAt } from "../git/trees.ts";
import { type Aftermath, aftermathOf, type Ending } from "../ownership/aftermath.ts";
import { type Attributed, attributeFiles, attributeStaging } from "../ownership/attribute-files.ts";
import { attributeHistory, attributeNewTree } from "../ownership/attribute-history.ts";
import { Blame } from "../ownership/blame.ts";
import { lossesElsewhere, lossesIn } from "../ownership/losses.ts";
import { Makers, recordMade } from "../ownership/makers.ts";
import type { RunningCall } from "../ownership/open-call.ts";
import { gapsDuring } from "../ownership/overwritten.ts";
import { noteActivity } from "../sessions/activity.ts";
import { isFirstMention } from "../sessions/notices.ts";
import type { Session } from "../sessions/session.ts";
import { record } from "../snapshots/history.ts";
import { readJournal } from "../state/journal.ts";
import { reportDroppedRefs } from "./dropped-refs.ts";
import type { Reply } from "./reply.ts";
import { type FoundLoss, reportLosses } from "./report-losses.ts";
import type { Visit, Visits } from "./visit.ts";

interface How {
  readonly unreported?: boolean;
  readonly succeeded?: boolean;
}

export function closeCall(
  visit: Visit,
  call: RunningCall,
  visits: Visits,
  reply: Reply,
  { unreported = false, succeeded = false }: How = {},
): void {
  const { scope, sessions } = visit;
  const blame = new Blame(scope, sessions);
  const start: Ending = {
    blame,
    call,
    others: blame.running(),
    unreported,
    succeeded,
    meanwhile: readJournal(scope.state, call.journal),
  };
  try {
    const standing = call.trees.filter(
      ({ tree }) => lstat(tree.gitDir) && (tree.linked ? gitDirOf(tree.root) : lstat(tree.root)),
    );
    const aftermaths = standing.flatMap((watched) => aftermathOf(start, watched) ?? []);
    // A call that began while the trees were being looked at may be behind what was seen.
    const running = uniqueBy([...start.others, ...new Blame(scope, sessions).running()], ({ id }) => id);
    const ending = { ...start, others: running.filter(({ id }) => id !== call.id) };
    const findings = aftermaths.map((aftermath) => ({
      aftermath,
      files: attributeFiles(ending, new Makers(scope), aftermath),
    }));
    const elsewhere = lossesElsewhere(ending, sessions);
    // Told before it is recorded: if the hook is killed in between, a notice comes twice rather than never.
    reply.attempt("check for lost work", () =>
      reportLosses(
        visit,
        call,
        [...findings.flatMap((found) => lossesOf(visit, ending, found)), ...elsewhere.losses],
        reply,
      ),
    );
    for (const found of findings) settle(visit, ending, found);
    record(scope, elsewhere.entries);
    if (aftermaths[0]) reportDroppedRefs(visit, ending, aftermaths[0], reply);
    for (const root of call.makes ?? []) claimNewTree(visits, call, root);
  } finally {
    // Last, so that whoever looks meanwhile still sees that this call may be behind a change.
    scope.state.remove(call.file);
  }
}

interface Found {
  readonly aftermath: Aftermath;
  readonly files: readonly Attributed[];
}

function lossesOf({ scope, sessions }: Visit, ending: Ending, { aftermath, files }: Found): FoundLoss[] {
  // Of the scripts that see the same gap, one speaks.
  const gaps = gapsDuring(ending, aftermath).filter(({ path, foundBy }) =>
    isFirstMention(scope, "", `gap ${foundBy} ${path}`),
  );
  // Where the call's own write is known, whatever else is gone went by another hand.
  const overtaken = [...gaps, ...files.filter(({ entries }) => entries.length > 1)].map(({ path }) => path);
  return lossesIn(ending, sessions, aftermath, [...files, ...gaps]).map((loss) => ({
    ...loss,
    byAnother: overtaken.includes(loss.path),
  }));
}

function settle(visit: Visit, ending: Ending, { aftermath, files }: Found): void {
  const { scope, sessions, session } = visit;
  const { blame, call } = ending;
  const { tree, watched, before, after } = aftermath;
  const own = files.filter(({ authors }) => authors.by.includes(call.session));
  const isRepeat = (path: string): boolean =>
    blame
      .history(tree, path)
      .findLast((entry) => entry.type === "change")
      ?.by.includes(call.session) === true;
  const newlyTouched = own.map(({ path }) => path).filter((path) => !isRepeat(path));
  record(scope, [...files.flatMap(({ entries }) => entries), ...attributeStaging(ending, aftermath)]);
  const made = attributeHistory(ending, aftermath);
  recordMade(scope, made);
  if (session && own.length > 0) {
    noteActivity(scope, session.id, tree.root, newlyTouched);
    if (own.some(({ path, authors }) => !authors.presumed || blame.statuses.of(tree).dirty.has(path)))
      noteWriter(visit, session, tree);
  }
  const moved =
    before && after && (before.head.commit !== after.head.commit || before.head.branch !== after.head.branch);
  if (session && moved && (watched.changesCheckout || made.some(({ what }) => what === "commit")))
    ownMove(sessions, session, tree, before.head, after.head);
}

function noteWriter({ scope, sessions }: Visit, session: Session, tree: Tree): void {
  const { branch } = headOf(scope.runtime, tree);
  const { writing } = sessions.find(session.id) ?? session;
  if (writing?.[tree.root] && writing[tree.root]?.branch === branch) return;
  sessions.update(session, { writing: { ...writing, [tree.root]: { since: scope.runtime.now(), branch } } });
}

function claimNewTree(visits: Visits, call: RunningCall, root: string): void {
  const tree = treeAt(root, visits.runtime.env);
  if (tree?.root !== root) return;
  const { scope, sessions } = visits.to(tree.commonDir);
  const { made, changes } = attributeNewTree(new Blame(scope, sessions), call, tree);
  recordMade(scope, made);
  record(scope, changes);
  if (changes.length > 0)
    noteActivity(
      scope,
      call.session,
      root,
      changes.map(({ path }) => path),
    );
}
