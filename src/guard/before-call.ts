import { unique } from "../base/collections.ts";
import { freshId } from "../base/hash.ts";
import { lstat, relativeTo } from "../base/paths.ts";
import { DeadlineError } from "../base/runtime.ts";
import { listed, shown } from "../base/text.ts";
import { SECOND } from "../base/time.ts";
import { yieldTree } from "../coordination/tree-locks.ts";
import { tendClaims } from "../coordination/upkeep.ts";
import type { Call } from "../effects/call.ts";
import { driftOf } from "../freshness/drift.ts";
import { commonDirAt, treeAt } from "../git/trees.ts";
import { readOpenCall } from "../ownership/open-call.ts";
import { effectsOf } from "../rules/facts.ts";
import { announceCommands } from "../sessions/caller.ts";
import { asRefused, openCallFile } from "../sessions/open-calls.ts";
import type { Occasion } from "../snapshots/snapshot.ts";
import { announce } from "./announce.ts";
import { type Assessment, assess, inquiryFor, subjectOf } from "./assess.ts";
import { closeCall } from "./close-call.ts";
import { decide, levelOfAll } from "./decide.ts";
import type { HookEvent } from "./event.ts";
import type { Share } from "./facts/index.ts";
import { noticeStaleLock } from "./faults.ts";
import { openCall, saveTreeIfDue } from "./open-call.ts";
import { outOfTime } from "./out-of-time.ts";
import { useGrants } from "./overrides.ts";
import type { Reply } from "./reply.ts";
import type { Visits } from "./visit.ts";
import { callKey, noteCallPlaces } from "./whereabouts.ts";

/** A client that runs two registrations fires them within moments. */
const SAME_FIRING = 5 * SECOND;

export function beforeCall(event: HookEvent, call: Call, visits: Visits, reply: Reply): void {
  const inquiry = inquiryFor(visits, (work) => reply.attempt("judge this call in full", work), event.cwdIsGuess);
  const assessment = assess(call, inquiry);
  const late = reply.failures.find(({ error }) => error instanceof DeadlineError);
  const rulings = decide(call, assessment, inquiry, {
    ...event,
    isAllowed: ({ visit }, files) =>
      reply.attempt("read `cotenant allow`", () => useGrants(visit.scope, files, visit.session?.id, event.callId)) ??
      false,
  });
  announce(
    late && levelOfAll(rulings) !== "block" ? [...outOfTime(call, visits, late.error), ...rulings] : rulings,
    event,
    call,
    visits,
    reply,
  );
  if (assessment.prediction.kind === "read-only") return;

  const opening = { event, call, visits, id: freshId(), before: subjectOf(call, visits.cwd) };
  if (reply.level === "block") {
    for (const share of late ? [] : assessment.shares)
      reply.attempt("save a snapshot before this call", () => openRefused(share, opening));
    return;
  }
  for (const share of assessment.shares) {
    reply.attempt("look for a stale lock", () => noticeStaleLock(share, reply));
    reply.attempt("check what has moved", () => tellDrift(share, call, reply));
    reply.attempt("save a snapshot before this call", () => open(share, opening, reply));
  }
  reply.attempt("note where this call acts", () => notePlaces(event, assessment, visits));
}

function tellDrift(share: Share, call: Call, reply: Reply): void {
  const { sessions, session } = share.visit;
  if (!session) return;
  tendClaims(sessions, session);
  const commands = effectsOf(share, "cotenant");
  const committing =
    effectsOf(share, "commit")[0]?.tree ??
    (commands.some(({ args }) => args[0] === "commit") ? treeAt(commands[0]?.cwd ?? "") : undefined);
  const writes = effectsOf(share, "write").filter(({ step, tree }) => tree && !step.git);
  const tree = committing ?? writes[0]?.tree;
  if (!tree || (call.kind === "shell" && !lstat(tree.gitDir))) return;
  const paths = writes.filter((write) => write.tree?.root === tree.root).map(({ file }) => relativeTo(tree.root, file));
  reply.toModel.push(...driftOf(sessions, session, tree, committing ? "commit" : "edit", paths));
}

interface Opening extends Occasion {
  readonly event: HookEvent;
  readonly call: Call;
  readonly visits: Visits;
}

/** A client may run a call in spite of the refusal. What it makes is then still the caller's. */
function openRefused(share: Share, { event, call, visits, id, before }: Opening): void {
  const { scope, session } = share.visit;
  if (!session) return;
  const opened = openCall(share, visits, { id, before, session: session.id }, call);
  scope.state.write(asRefused(openCallFile(session.id, callKey(event))), opened.call);
}

function open(share: Share, { event, call, visits, id, before }: Opening, reply: Reply): void {
  const { scope, session } = share.visit;
  if (!session) return;
  const file = openCallFile(session.id, callKey(event));
  const why = { id, before, session: session.id };
  const earlier = readOpenCall(scope, file);
  if (earlier?.what === before && scope.runtime.now() - earlier.startedAt < SAME_FIRING) return;
  if (earlier) closeCall(share.visit, earlier, visits, reply, { unreported: true });

  const commands = effectsOf(share, "cotenant").map(({ args }) => args);
  if (commands.length > 0) announceCommands(scope, session, callKey(event), commands);
  const opened = openCall(share, visits, why, call);
  yieldTrees(share);
  if (opened.call.trees.length > 0 || opened.call.makes?.length) scope.state.write(file, opened.call);
  if (opened.unsaved.length > 0) {
    const files = listed(opened.unsaved.map(({ file: name, why: reason }) => `${shown(name)} (${reason})`));
    const warning = `cotenant has no snapshot of ${files}, so what \`${before}\` destroys there cannot be brought back.`;
    reply.toModel.push(warning);
    reply.toPerson.push(warning);
  }
  if (call.kind === "edit") for (const { tree } of opened.call.trees) saveTreeIfDue(share, tree, why);
}

/** cotenant's own lock gives way to a removal that it lets through, unless the call lifts the lock itself and would fail without it. */
function yieldTrees(share: Share): void {
  const removals = effectsOf(share, "remove-tree");
  const unlocked = removals.flatMap(({ tree, how }) => (how === "unlock" ? tree.root : []));
  for (const { tree } of removals) if (!unlocked.includes(tree.root)) yieldTree(tree);
}

function notePlaces(event: HookEvent, { shares, prediction }: Assessment, { runtime, cwd }: Visits): void {
  const commonDirs = shares.map(({ visit }) => visit.scope.commonDir);
  const reportedFrom = unique([cwd, prediction.finalCwd].map((place) => place && commonDirAt(place, runtime.env)));
  if (commonDirs.some((commonDir) => reportedFrom.some((other) => other !== commonDir)))
    noteCallPlaces(runtime, event, commonDirs);
}
