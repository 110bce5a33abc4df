// After a call: whose is what it changed, and did it destroy anybody's work?

import { type Aftermath, aftermathOf, type Ending, inLightOf } from "../ownership/aftermath.ts";
import { type Attributed, attributeFiles, attributeStaging } from "../ownership/attribute-files.ts";
import { attributeHistory, attributeNewTree } from "../ownership/attribute-history.ts";
import { Blame } from "../ownership/blame.ts";
import { lossesElsewhere, lossesIn, overtakenSince } from "../ownership/losses.ts";
import { Makers, recordMade } from "../ownership/makers.ts";
import { type RunningCall, targetFor } from "../ownership/open-call.ts";
import { provisionalChanges } from "../ownership/provisional.ts";
import { noteActivity } from "../sessions/activity.ts";
import { isFirstMention } from "../sessions/notices.ts";
import type { Session } from "../sessions/session.ts";
import { record } from "../store/history.ts";
import { journalPosition, readJournal } from "../store/journal.ts";
import { headOf } from "../system/git/head.ts";
import { gitDirOf, type Tree, treeAt } from "../system/git/trees.ts";
import { lstat } from "../system/paths.ts";
import { reportDroppedRefs } from "./dropped-refs.ts";
import { ownMove } from "./notices/drift.ts";
import type { Reply } from "./reply.ts";
import type { RepoContext, RepoContexts } from "./repo-context.ts";
import { type FoundLoss, reportLosses } from "./report-losses.ts";

interface How {
  readonly unreported?: boolean;
  readonly succeeded?: boolean;
}

export function closeCall(
  context: RepoContext,
  call: RunningCall,
  contexts: RepoContexts,
  reply: Reply,
  how: How = {},
): void {
  const { ending, findings } = recordEnd(context, call, contexts, reply, how);
  reply.attempt("check for lost work", () => {
    const losses = findings.flatMap(({ aftermath, files }) => overtakenSince(ending, aftermath.tree, files));
    reportLosses(context, call, losses, reply);
  });
}

function recordEnd(
  context: RepoContext,
  call: RunningCall,
  contexts: RepoContexts,
  reply: Reply,
  { unreported = false, succeeded }: How,
): { ending: Ending; findings: Found[] } {
  const { scope, sessions } = context;
  const blame = new Blame(scope, sessions);
  const position = journalPosition(scope.state, scope.runtime.now());
  const start = { blame, call, unreported, succeeded, meanwhile: readJournal(scope.state, call.journal) };
  try {
    const standing = call.trees.filter(
      ({ tree }) => lstat(tree.gitDir) && (tree.linked ? gitDirOf(tree.root) : lstat(tree.root)),
    );
    const seen = standing.flatMap((watched) => aftermathOf(start, watched) ?? []);
    // In this order, any call that is behind what was seen is either still running or in the journal.
    const others = blame.running().filter(({ id }) => id !== call.id);
    const late = readJournal(scope.state, position).filter(({ type }) => type !== "snapshot");
    const ending = {
      ...start,
      others,
      meanwhile: late.length > 0 ? readJournal(scope.state, call.journal) : start.meanwhile,
    };
    const aftermaths = seen.map((aftermath) => inLightOf(late, aftermath, blame.contents));
    const findings = aftermaths.map((aftermath) => ({
      aftermath,
      files: attributeFiles(ending, new Makers(scope), aftermath),
    }));
    const elsewhere = lossesElsewhere(ending, sessions);
    // Told before it is recorded: if the hook is killed in between, a notice comes twice rather than never.
    reply.attempt("check for lost work", () =>
      reportLosses(
        context,
        call,
        [...findings.flatMap((found) => lossesOf(context, ending, found)), ...elsewhere.losses],
        reply,
      ),
    );
    for (const found of findings) settle(context, ending, found);
    record(scope, elsewhere.entries);
    if (aftermaths[0]) reportDroppedRefs(context, ending, aftermaths[0], reply);
    for (const root of call.makes ?? []) claimNewTree(contexts, call, root);
    return { ending, findings };
  } finally {
    // Last, so that whoever looks meanwhile still sees that this call may be behind a change.
    scope.state.remove(call.file);
  }
}

interface Found {
  readonly aftermath: Aftermath;
  readonly files: readonly Attributed[];
}

function lossesOf({ scope, sessions }: RepoContext, ending: Ending, { aftermath, files }: Found): FoundLoss[] {
  // Of the calls that may be behind one change, the first to end speaks.
  const earlier = provisionalChanges(ending, aftermath)
    .filter(({ path, call, at }) => isFirstMention(scope, "", `change ${call} ${at} ${path}`))
    .map(({ path, before, after, by, presumed }): Attributed => {
      const target = targetFor(aftermath.watched, path);
      return {
        path,
        target,
        atStart: before,
        was: before,
        now: after,
        authors: { by, presumed },
        entries: [],
        provisional: true,
      };
    });
  // Where the call's own write is known, whatever else is gone went by another hand.
  const overtaken = new Set(
    [
      ...files.filter(({ entries }) => entries.length > 1),
      ...earlier.filter(({ target, now }) => target?.expected !== undefined && target.expected !== now?.blob),
    ].map(({ path }) => path),
  );
  return lossesIn(ending, sessions, aftermath, [...files, ...earlier]).map((loss) => ({
    ...loss,
    byAnother: overtaken.has(loss.path),
  }));
}

function settle(context: RepoContext, ending: Ending, { aftermath, files }: Found): void {
  const { scope, sessions, session } = context;
  const { blame, call } = ending;
  const { tree, watched, before, after } = aftermath;
  const own = files.filter(({ authors }) => authors.by.includes(call.session));
  const isRepeat = ({ path, recorded }: Attributed): boolean => {
    const last = blame.history(tree, path).findLast((entry) => entry.type === "change");
    return !recorded && last?.by.includes(call.session) === true;
  };
  const newlyTouched = own.filter((file) => !isRepeat(file)).map(({ path }) => path);
  record(scope, [...files.flatMap(({ entries }) => entries), ...attributeStaging(ending, aftermath)]);
  const made = attributeHistory(ending, aftermath);
  recordMade(scope, made);
  if (session && own.length > 0) {
    noteActivity(scope, session.id, tree.root, newlyTouched);
    if (own.some(({ path, authors }) => !authors.presumed || blame.statuses.of(tree).dirty.has(path)))
      noteWriter(context, session, tree);
  }
  const moved =
    before && after && (before.head.commit !== after.head.commit || before.head.branch !== after.head.branch);
  if (session && moved && (watched.changesCheckout || made.some(({ what }) => what === "commit")))
    ownMove(sessions, session, tree, before.head, after.head);
}

function noteWriter({ scope, sessions }: RepoContext, session: Session, tree: Tree): void {
  const { branch } = headOf(scope.runtime, tree);
  const { writing } = sessions.find(session.id) ?? session;
  if (writing?.[tree.root] && writing[tree.root]?.branch === branch) return;
  sessions.update(session, { writing: { ...writing, [tree.root]: { since: scope.runtime.now(), branch } } });
}

function claimNewTree(contexts: RepoContexts, call: RunningCall, root: string): void {
  const tree = treeAt(root, contexts.runtime.env);
  if (tree?.root !== root) return;
  const { scope, sessions } = contexts.to(tree.commonDir);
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
