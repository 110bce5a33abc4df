// After a call: look at what it could have changed, record its end, and see whether it destroyed anybody's work.

import path from "node:path";
import { Blame } from "../ownership/blame.ts";
import { intentFinder, isRunning, recordClosed, savedFirst } from "../ownership/calls.ts";
import { checkpoint } from "../ownership/hand-over.ts";
import { lossesAmong, type Suspicion, suspicionOfOverwritten, suspicionsInIndex } from "../ownership/losses.ts";
import { type ClosingCall, crowdsFilledBy, type TreeDiff, thingsMadeBy } from "../ownership/made-by-call.ts";
import { recordMade } from "../ownership/makers.ts";
import { followMoves } from "../ownership/moves.ts";
import { observe } from "../ownership/observe.ts";
import { snapshotTree } from "../ownership/snapshot.ts";
import { type Change, isCreditedTo } from "../ownership/timeline/history.ts";
import { noteActivity, touchedFiles } from "../sessions/activity.ts";
import type { Session } from "../sessions/session.ts";
import { Contents } from "../store/contents.ts";
import { ofType, readJournal } from "../store/journal.ts";
import { recentManifest } from "../store/manifest.ts";
import { END, type OpenCall, openCalls } from "../store/open-calls.ts";
import type { CallInTree, Outcome, Seen } from "../store/records.ts";
import { unique } from "../system/collections.ts";
import { commitsMadeSince } from "../system/git/reflog.ts";
import { Statuses } from "../system/git/statuses.ts";
import { gitDirOf, headOf, type Tree, treeAt, treesOf } from "../system/git/trees.ts";
import { changeTime, isWithin, lstat, namesIn } from "../system/paths.ts";
import { DeadlineError } from "../system/runtime.ts";
import { changesShownBy, isLeftToOthers } from "./check-changes.ts";
import { reportDroppedRefs } from "./dropped-refs.ts";
import { reportDeletedTrees } from "./nested-trees.ts";
import { ownMove } from "./notices/drift.ts";
import type { Reply } from "./reply.ts";
import type { RepoContext, RepoContexts } from "./repo-context.ts";
import { reportLosses } from "./report-losses.ts";

/** The last look at one tree. */
interface Look {
  readonly part: CallInTree;
  readonly seen: readonly Seen[];
  /** Absent for an edit, which looks at its own files alone. */
  readonly diff?: TreeDiff;
}

export function closeCall(
  context: RepoContext,
  call: OpenCall,
  outcome: Outcome,
  contexts: RepoContexts,
  reply: Reply,
): void {
  const { scope, sessions } = context;
  try {
    const statuses = new Statuses(scope.runtime);
    const looks = [
      ...call.trees.flatMap((part) => lookAt(context, call, part, statuses) ?? []),
      ...lookElsewhere(context, call),
    ];
    const meanwhile = readJournal(scope.state, call.journal);
    const isAborted = outcome === "failed" && call.trees.every(({ manifest }) => manifest === undefined);
    recordClosed(scope, call, isAborted ? "aborted" : outcome, ofType(meanwhile, "seen"));
    const blame = new Blame(scope, sessions, statuses);
    const closing = { blame, call, outcome, meanwhile, others: blame.running().filter(({ id }) => id !== call.id) };
    const changed = looks.map((look) => ({ tree: look.part.tree, paths: settle(context, closing, look, reply) }));
    if (looks[0]?.diff) reportDroppedRefs(context, closing, looks[0].diff, reply);
    if (call.nested) reportDeletedTrees(context, closing, reply);
    for (const root of call.makes ?? []) takeNewTree(contexts, call, root);
    // Last, so that a hook that is killed leaves the call to be closed at the next turn.
    scope.state.remove(call.file);
    for (const { tree, paths } of changed) checkpoint(blame, tree, paths, call.id);
  } catch (error) {
    // Left open, a call that ran out of time still gets the changes that the next look finds.
    if (!(error instanceof DeadlineError) || outcome === "unreported") scope.state.remove(call.file);
    throw error;
  }
}

function lookAt({ scope }: RepoContext, call: OpenCall, part: CallInTree, statuses: Statuses): Look | undefined {
  const { tree, manifest, targets } = part;
  if (
    !lstat(tree.gitDir) ||
    !(isWithin(tree.gitDir, tree.root) ? lstat(tree.root) : gitDirOf(tree.root) || isBorrowed(tree))
  )
    return undefined;
  const [contents, id, first] = [new Contents(scope), call.id + END, savedFirst(targets)];
  if (manifest === undefined) return { part, seen: observe(contents, tree, { id, paths: first, closing: call }).seen };
  const why = { id, session: call.session, before: `the end of ${call.what}` };
  const options = { status: statuses.of(tree), first, onlyIfNew: true, closing: call };
  const { manifest: after, seen } = snapshotTree(contents, tree, why, options);
  const before = recentManifest(contents, manifest);
  return { part, seen, diff: before && { part, before, after } };
}

/** A folder that `--work-tree` names has no `.git`. Nor has the folder that is left of a wiped submodule, which is empty. */
const isBorrowed = ({ linked, root }: Tree): boolean => !linked && namesIn(root).length > 0;

/**
 * A script can reach into any tree. Those that were not saved for it are checked cheaply: only the files that live
 * sessions have touched there, and only if their times have changed. The script is a suspect there, but owns nothing.
 * A change that a call in that tree can explain is left to that call.
 */
function lookElsewhere({ scope, sessions }: RepoContext, call: OpenCall): Look[] {
  const heads = new Map(call.otherHeads);
  const trees = (heads.size > 0 ? treesOf(scope.commonDir) : []).filter(
    (tree) => heads.has(tree.id) && gitDirOf(tree.root) && heads.get(tree.id) === headOf(scope.runtime, tree).commit,
  );
  const peers = trees.length > 0 ? sessions.active().filter(({ id }) => id !== call.session) : [];
  const touched = peers.flatMap(({ id }) => touchedFiles(scope, id));
  return trees.map((tree) => {
    const part = { tree, targets: [] };
    const names = unique(touched.flatMap(({ root, path: name }) => (root === tree.root ? name : [])));
    const intentsOn = intentFinder(
      openCalls(scope).filter((other) => isRunning(sessions, other)),
      tree,
    );
    const paths = names.filter((name) => {
      const changedAt = changeTime(path.join(tree.root, name));
      return changedAt >= call.clock && intentsOn({ path: name, changedAt }).length === 0;
    });
    const closing = { ...call, trees: [part], destructive: true };
    return { part, seen: observe(new Contents(scope), tree, { id: call.id + END, paths, closing }).seen };
  });
}

/** Reports losses, and records moves and commits. Gives the paths that may be due for a checkpoint. */
function settle(context: RepoContext, closing: ClosingCall, { part, seen, diff }: Look, reply: Reply): string[] {
  const { scope, sessions, session } = context;
  const { blame, call, meanwhile } = closing;
  const { tree } = part;
  const inWindow = ofType(meanwhile, "seen").filter((record) => record.tree === tree.id && record.n > 0);
  const isOwn = ({ look, during }: Seen): boolean =>
    look === call.id + END || during.some((intent) => intent.call === call.id);
  const shown = changesShownBy(blame, tree, inWindow.filter(isOwn));
  const changes = shown.map(({ change }) => change);
  const foundHere = new Set(seen.map(({ path: name, n }) => `${n} ${name}`));
  const isToCheck = ({ change }: Suspicion): boolean =>
    change.suspects.some((intent) => intent.call === call.id) ||
    (foundHere.has(`${change.n} ${change.path}`) && !isLeftToOthers(blame, change));
  reply.attempt("check for lost work", () => {
    const suspicions = [
      ...shown.filter(isToCheck),
      ...overwrittenWrites(closing, part),
      ...goneFromIndex(closing, diff),
    ];
    const losses = lossesAmong(blame, sessions, tree, suspicions, { meanwhile: changes, judgedAt: call.at });
    reportLosses(context, tree, losses, { call, reply, snapshot: diff?.before.files });
  });
  followMoves(closing, tree, changes);
  const credited = unique(changes.flatMap((change) => (isCreditedTo(change, call.id) ? change.path : [])));
  if (session && credited.length > 0) noteChanges(context, session, closing, tree, shown);
  const made = diff ? [...thingsMadeBy(closing, diff), ...crowdsFilledBy(closing, diff, changes)] : [];
  recordMade(scope, made);
  const { before, after } = diff ?? {};
  const hasMoved =
    before && after && (before.head.commit !== after.head.commit || before.head.branch !== after.head.branch);
  if (session && hasMoved && (part.changesCheckout || made.some(({ what }) => what === "commit")))
    ownMove(sessions, session, tree, before.head, after.head);
  return unique([...credited, ...seen.map((record) => record.path)]);
}

/** An opaque call may have replaced its own write. */
function overwrittenWrites({ blame, call }: ClosingCall, { tree, targets, opaque }: CallInTree): Suspicion[] {
  const overwritten = (name: string, from: number): Change[] =>
    blame.historyFrom(tree, name, from).overwritten.filter((write) => isCreditedTo(write, call.id));
  // The write may have shown before the last checkpoint, so the whole history has the last word.
  return (opaque ? [] : savedFirst(targets))
    .flatMap((name) => (overwritten(name, Number.POSITIVE_INFINITY).length > 0 ? overwritten(name, 0) : []))
    .map((write) => suspicionOfOverwritten(blame, tree, write));
}

function goneFromIndex({ blame, call }: ClosingCall, diff: TreeDiff | undefined): Suspicion[] {
  if (!diff?.part.opaque) return [];
  const calls = [{ call: call.id, session: call.session, opaque: true }];
  const author = { by: call.session ? [call.session] : [], presumed: true };
  return suspicionsInIndex(blame, diff.part.tree, [diff.before, diff.after], { author, calls, suspects: calls });
}

function noteChanges(
  context: RepoContext,
  session: Session,
  { blame, call }: ClosingCall,
  tree: Tree,
  shown: readonly Suspicion[],
): void {
  const { scope, sessions } = context;
  const own = shown.filter(({ change }) => isCreditedTo(change, call.id));
  const isRepeat = ({ earlier }: Suspicion): boolean => {
    const last = earlier.at(-1);
    return (
      last?.type === "change" &&
      last.author.by.includes(session.id) &&
      !last.author.presumed &&
      !isCreditedTo(last, call.id)
    );
  };
  noteActivity(scope, session.id, tree.root, unique(own.flatMap((each) => (isRepeat(each) ? [] : each.change.path))));
  if (!own.some(({ change }) => !change.author.presumed || blame.statuses.of(tree).dirty.has(change.path))) return;
  const { branch } = headOf(scope.runtime, tree);
  const { writing } = sessions.find(session.id) ?? session;
  if (writing?.[tree.root] && writing[tree.root]?.branch === branch) return;
  sessions.update(session, { writing: { ...writing, [tree.root]: { since: scope.runtime.now(), branch } } });
}

/** A tree that the call made is the caller's, with whatever the same call then wrote or committed in it. */
function takeNewTree(contexts: RepoContexts, call: OpenCall, root: string): void {
  const tree = treeAt(root, contexts.runtime.env);
  if (tree?.root !== root || call.session === undefined) return;
  const { scope } = contexts.to(tree.commonDir);
  const by = [call.session];
  const commits = commitsMadeSince(scope.runtime, tree, 0, []).map(
    ({ commit }) => ({ what: "commit", key: commit, tree: tree.id, by }) as const,
  );
  recordMade(scope, [{ what: "tree", key: root, by }, ...commits]);
  const part = call.opaque ? { tree, opaque: true, targets: [] } : { tree, targets: [{ path: "", folder: true }] };
  const why = { id: call.id + END, session: call.session, before: `the end of ${call.what}` };
  const { seen } = snapshotTree(new Contents(scope), tree, why, {
    onlyIfNew: true,
    closing: { ...call, trees: [part] },
  });
  const written = seen.flatMap((record) => (record.during.length > 0 ? record.path : []));
  if (written.length > 0) noteActivity(scope, call.session, root, written);
}
