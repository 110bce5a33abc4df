// What happens at the events that are not the start of a call.

import path from "node:path";
import { refreshClaims, releaseClaimsOf } from "../coordination/claims.ts";
import { type GateVerdict, runGate } from "../coordination/gate.ts";
import { givePort } from "../coordination/ports.ts";
import { holdTree } from "../coordination/tree-locks.ts";
import { withdrawCommands } from "../sessions/caller.ts";
import { isFirstMention, sendNotice } from "../sessions/notices.ts";
import { leave, moveHome } from "../sessions/presence.ts";
import { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import {
  asRefused,
  openCallFile,
  openCallFiles,
  readOpenCall,
  refusedCallFiles,
  sendToBackground,
} from "../store/open-calls.ts";
import type { Outcome } from "../store/records.ts";
import type { Scope } from "../store/repository.ts";
import { notePrompt } from "../store/topics.ts";
import { orUndefined } from "../system/errors.ts";
import { isWithin } from "../system/paths.ts";
import { startIfDue } from "../system/state/background.ts";
import { shown } from "../system/text.ts";
import { HOUR, SECOND } from "../system/time.ts";
import { closeCall } from "./close-call.ts";
import type { HookEvent } from "./event.ts";
import { briefing } from "./notices/briefing.ts";
import { driftOf, isHomeGone } from "./notices/drift.ts";
import { noteCallEnd } from "./outside/call-times.ts";
import { takeAsAgreed, takeAsDeclined } from "./questions.ts";
import type { Reply } from "./reply.ts";
import { isInRepository, type RepoContext, type RepoContexts } from "./repo-context.ts";
import { callKey, noteSessionPlace, takeCallPlaces } from "./repo-notes.ts";

/** An event of a session that stands in a repository or workspace. */
export interface SessionEvent {
  readonly event: HookEvent;
  readonly contexts: RepoContexts;
  readonly scope: Scope;
  readonly sessions: Sessions;
  readonly session: Session;
}

const COLLECT_EVERY = 6 * HOUR;

/** For a session's start, or whatever event comes first when that was missed, and after a compaction. */
export function onSessionStart({ contexts, scope, sessions, session }: SessionEvent): void {
  if (contexts.tree) holdTree(session, contexts.tree);
  if (session.agentId !== undefined) return;
  givePort(scope, session, contexts.tree);
  tell(scope, session, briefing(sessions, session, contexts.tree));
  sessions.reap();
}

export function catchUp({ contexts, scope, sessions, session }: SessionEvent): void {
  tell(scope, session, driftOf(sessions, session, contexts.tree, "prompt"));
}

/** A session that has walked out of a home that is gone lives where it stands now. */
export function followHome(sessionEvent: SessionEvent): void {
  const { event, contexts, scope, sessions, session } = sessionEvent;
  const hasLeft =
    session.isolated && contexts.tree && !isWithin(contexts.cwd, session.home ?? "") && isHomeGone(scope, session);
  if (!contexts.here || (!hasLeft && !event.movedHome)) return;
  if (!event.movedHome) catchUp(sessionEvent);
  contexts.here.session = moveHome(sessions, session, contexts.cwd);
  if (contexts.tree) holdTree(contexts.here.session, contexts.tree);
  givePort(scope, session, contexts.tree);
}

/** A turn may also begin with no prompt, as when a background command ends. */
export function endWaiting({ event, contexts, sessions, session }: SessionEvent): void {
  const isAtWork = event.type === "prompt" || event.type === "before-call";
  if (isAtWork && session.waiting && contexts.here)
    contexts.here.session = sessions.update(session, { waiting: undefined });
}

/** Most clients keep their shell in the folder that they were started in. Once in a turn is enough. */
export function remindOfTree({ event: { call }, contexts, scope, session }: SessionEvent): void {
  const { moved, home, id, turn, client } = session;
  if (!moved || !home || !call || contexts.tree?.root === home || isHomeGone(scope, session)) return;
  const isMeant =
    call.kind !== "shell" || call.command.includes(path.basename(home)) || /\bcotenant\b/.test(call.command);
  if (isMeant || !isFirstMention(scope, id, `outside ${home} ${turn}`)) return;
  const way = scope.runtime.clients.wayInto(client, home);
  tell(scope, session, [`cotenant: this ran outside your tree, ${shown(home)}, and so without your changes. ${way}`]);
}

export function startTurn(sessionEvent: SessionEvent): void {
  const { event, scope, sessions, session, contexts } = sessionEvent;
  const turn = (session.turn ?? 0) + 1;
  sessions.update(session, { turn });
  takeAsDeclined(scope, session);
  catchUp(sessionEvent);
  refreshClaims(sessions, session);
  const isOldEnough = scope.runtime.now() - (scope.registry.createdAt() ?? 0) > COLLECT_EVERY;
  if (isOldEnough)
    startIfDue(scope.registry, scope.runtime, {
      name: "gc",
      every: COLLECT_EVERY,
      cwd: contexts.cwd,
      args: ["gc", "--auto"],
    });
  // Clients also send their own notices as prompts, in tags.
  const prompt = event.prompt?.trim();
  if (prompt && !prompt.startsWith("<")) notePrompt(scope.runtime, session.id, turn, prompt);
}

export function endTurn({ event, scope, sessions, session }: SessionEvent, reply: Reply): void {
  // The gate has a time limit of its own.
  const unhurried = new Sessions({ ...scope, runtime: { ...scope.runtime, deadline: undefined } });
  const { holdTurn, toPerson }: GateVerdict = event.cannotHold ? {} : runGate(unhurried, session);
  if (!holdTurn) sessions.update(session, { waiting: true });
  reply.holdTurn = holdTurn;
  if (toPerson) reply.toPerson.push(toPerson);
}

export function endSession({ event, contexts, scope, sessions, session }: SessionEvent): void {
  leave(sessions, session);
  noteSessionPlace(scope.runtime, event, undefined);
  if (event.source === "clear") return;
  releaseClaimsOf(sessions, session);
  if (session.isolated)
    startIfDue(scope.registry, scope.runtime, {
      name: "release",
      every: SECOND,
      cwd: contexts.cwd,
      args: ["worktree", "release"],
    });
}

/** Closes the call whose end this event reports or, at a turn's edge, all that the session has left open. */
export function closeCalls(event: HookEvent, contexts: RepoContexts, reply: Reply): void {
  orUndefined(() => noteCallEnd(contexts.runtime, event));
  for (const commonDir of takeCallPlaces(contexts.runtime, event)) contexts.to(commonDir);
  for (const context of contexts.all().filter(isInRepository)) closeIn(context, event, contexts, reply);
}

function closeIn(context: RepoContext, event: HookEvent, contexts: RepoContexts, reply: Reply): void {
  const { scope, session } = context;
  if (!session) return;
  if (event.background && event.type === "after-call") {
    // The command is only starting, and closes with the turn.
    const call = readOpenCall(scope, openCallFile(session.id, callKey(event)));
    if (call && !call.background) sendToBackground(scope, call);
    return;
  }
  const isReported = event.type === "after-call";
  if (isReported) takeAsAgreed(scope, session, callKey(event));
  for (const file of isReported ? [openCallFile(session.id, callKey(event))] : openCallFiles(scope, session.id)) {
    const call = readOpenCall(scope, file) ?? (isReported ? readOpenCall(scope, asRefused(file)) : undefined);
    if (event.endsEarlierCalls && call?.background) continue;
    if (call) closeCall(context, call, outcomeOf(event), contexts, reply);
    else if (scope.state.damage.has(scope.state.path(file))) scope.state.remove(file);
  }
  if (!isReported) for (const file of refusedCallFiles(scope, session.id)) scope.state.remove(file);
  withdrawCommands(scope, session, isReported ? callKey(event) : undefined);
}

function outcomeOf({ type, succeeded }: HookEvent): Outcome {
  if (type !== "after-call") return "unreported";
  return succeeded === undefined ? "unknown" : succeeded ? "succeeded" : "failed";
}

/** As a notice, so that it waits if this event's reply cannot carry it. */
function tell(scope: Scope, session: Session, lines: readonly string[]): void {
  if (lines.length > 0) sendNotice(scope, session.id, { text: lines.join("\n") });
}
