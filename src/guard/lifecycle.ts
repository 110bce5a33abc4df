// What happens at the events that are not the start of a call.
import { isWithin } from "../base/paths.ts";
import { maskSecrets } from "../base/secrets.ts";
import { printable } from "../base/text.ts";
import { HOUR, SECOND } from "../base/time.ts";
import { runGate } from "../coordination/gate.ts";
import { holdTree } from "../coordination/tree-locks.ts";
import { releaseClaimsOf, tendClaims } from "../coordination/upkeep.ts";
import { briefing } from "../freshness/briefing.ts";
import { driftOf, isHomeGone } from "../freshness/drift.ts";
import { readOpenCall } from "../ownership/open-call.ts";
import type { Scope } from "../repository/repository.ts";
import { withdrawCommands } from "../sessions/caller.ts";
import { sendNotice } from "../sessions/notices.ts";
import { asRefused, openCallFile, openCallFiles, refusedCallFiles } from "../sessions/open-calls.ts";
import { leave, moveHome } from "../sessions/presence.ts";
import { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { startIfDue } from "../state/background.ts";
import { closeCall } from "./close-call.ts";
import type { HookEvent } from "./event.ts";
import type { Reply } from "./reply.ts";
import { isInRepository, type Visit, type Visits } from "./visit.ts";
import { callKey, noteSessionPlace, takeCallPlaces } from "./whereabouts.ts";

/** An event of a session that stands in a repository or workspace. */
export interface Moment {
  readonly event: HookEvent;
  readonly visits: Visits;
  readonly scope: Scope;
  readonly sessions: Sessions;
  readonly session: Session;
}

const COLLECT_EVERY = 6 * HOUR;
const TOPIC_LENGTH = 70;

/** For a session's start, or whatever event comes first when that was missed. */
export function welcome({ visits, scope, sessions, session }: Moment): void {
  if (visits.tree) holdTree(session, visits.tree);
  if (session.agentId !== undefined) return;
  tell(scope, session, briefing(sessions, session, visits.tree));
  sessions.reap();
}

export function catchUp({ visits, scope, sessions, session }: Moment): void {
  tell(scope, session, driftOf(sessions, session, visits.tree, "prompt"));
}

/** A session that has walked out of a home that is gone lives where it stands now. */
export function rehouse(moment: Moment): void {
  const { event, visits, scope, sessions, session } = moment;
  const hasLeft =
    session.isolated && visits.tree && !isWithin(visits.cwd, session.home ?? "") && isHomeGone(scope, session);
  if (!visits.here || (!hasLeft && !event.movedHome)) return;
  if (!event.movedHome) catchUp(moment);
  visits.here.session = moveHome(sessions, session, visits.cwd);
  if (visits.tree) holdTree(visits.here.session, visits.tree);
}

export function startTurn(moment: Moment): void {
  const { event, scope, sessions, session, visits } = moment;
  // Clients also send their own notices as prompts, in tags.
  const topic = printable(maskSecrets(event.prompt?.trim() ?? ""), TOPIC_LENGTH);
  if (!session.topic && topic && !topic.startsWith("<")) sessions.update(session, { topic });
  catchUp(moment);
  tendClaims(sessions, session);
  const isOldEnough = scope.runtime.now() - (scope.registry.createdAt() ?? 0) > COLLECT_EVERY;
  if (isOldEnough)
    startIfDue(scope.registry, scope.runtime, {
      name: "gc",
      every: COLLECT_EVERY,
      cwd: visits.cwd,
      args: ["gc", "--auto"],
    });
}

export function endTurn({ event, scope, session }: Moment, reply: Reply): void {
  if (event.cannotHold) return;
  // The gate has a time limit of its own.
  const { holdTurn, toPerson } = runGate(
    new Sessions({ ...scope, runtime: { ...scope.runtime, deadline: undefined } }),
    session,
  );
  reply.holdTurn = holdTurn;
  if (toPerson) reply.toPerson.push(toPerson);
}

export function endSession({ event, visits, scope, sessions, session }: Moment): void {
  leave(sessions, session);
  noteSessionPlace(scope.runtime, event, undefined);
  if (event.source === "clear") return;
  releaseClaimsOf(sessions, session);
  if (session.isolated)
    startIfDue(scope.registry, scope.runtime, {
      name: "release",
      every: SECOND,
      cwd: visits.cwd,
      args: ["worktree", "release"],
    });
}

/** Closes the call whose end this event reports or, at a turn's edge, all that the session has left open. */
export function closeCalls(event: HookEvent, visits: Visits, reply: Reply): void {
  for (const commonDir of takeCallPlaces(visits.runtime, event)) visits.to(commonDir);
  for (const visit of visits.all().filter(isInRepository)) closeIn(visit, event, visits, reply);
}

function closeIn(visit: Visit, event: HookEvent, visits: Visits, reply: Reply): void {
  const { scope, session } = visit;
  // A command in the background is only starting, and closes with the turn.
  if (!session || event.background) return;
  const isReported = event.type === "after-call";
  for (const file of isReported ? [openCallFile(session.id, callKey(event))] : openCallFiles(scope, session.id)) {
    const call = readOpenCall(scope, file) ?? (isReported ? readOpenCall(scope, asRefused(file)) : undefined);
    if (call) closeCall(visit, call, visits, reply, { unreported: !isReported, succeeded: event.succeeded });
    else if (scope.state.damage.has(scope.state.path(file))) scope.state.remove(file);
  }
  if (!isReported) for (const file of refusedCallFiles(scope, session.id)) scope.state.remove(file);
  withdrawCommands(scope, session, isReported ? callKey(event) : undefined);
}

/** As a notice, so that it waits if this event's reply cannot carry it. */
function tell(scope: Scope, session: Session, lines: readonly string[]): void {
  if (lines.length > 0) sendNotice(scope, session.id, { text: lines.join("\n") });
}
