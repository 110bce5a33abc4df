// client payload → Event → commands → effects → owners → rules → Verdict → client reply
//                                                          └→ a look before, and one after

import { offSwitchesIn } from "../config/load.ts";
import type { Call } from "../predict/call.ts";
import { hasUrgentNotice, sendNotice, takeNotices } from "../sessions/notices.ts";
import { arrive, recognise } from "../sessions/presence.ts";
import { ensureBackup, prepareState, scopeAt } from "../store/repository.ts";
import type { Runtime } from "../system/runtime.ts";
import { beforeCall, beforePersonsCommand } from "./before-call.ts";
import type { HookEvent } from "./event.ts";
import { reportTroubles } from "./failure.ts";
import { noticeDeletedCheckout, noticeFaults } from "./faults.ts";
import {
  catchUp,
  closeCalls,
  endSession,
  endTurn,
  endWaiting,
  followHome,
  onSessionStart,
  remindOfTree,
  type SessionEvent,
  startTurn,
} from "./lifecycle.ts";
import { explainFailure } from "./notices/failures.ts";
import { plainlyReads } from "./plainly-reads.ts";
import { Reply } from "./reply.ts";
import { type Greet, isInRepository, type RepoContext, RepoContexts } from "./repo-context.ts";
import { placeOfSession } from "./repo-notes.ts";
import { noteShown } from "./shown-files.ts";
import { SILENT, type Verdict } from "./verdict.ts";
import { checkWatchedChanges, keepWatching } from "./watching.ts";

export const isSwitchedOff = ({ env }: Runtime): boolean => offSwitchesIn(env).length > 0;

/** Answers one event. It never throws, and keeps the configured deadline. */
export function handleEvent(event: HookEvent, runtime: Runtime): Verdict {
  if (isSwitchedOff(runtime)) return SILENT;
  const reply = new Reply();
  const contexts = reply.attempt("find the repository", () => checkIn(event, { ...runtime, isHook: true }, reply));
  if (contexts) {
    reply.attempt("handle this event", () => respond(event, contexts, reply));
    reply.attempt("deliver notices", () => deliverNotices(event, contexts, reply));
  }
  const visited = contexts?.all() ?? [];
  reportTroubles(reply, visited[0]?.scope, visited[0]?.session?.id);
  return reply.verdict();
}

/** Logs a failure outside the pipeline, such as a payload that cannot be read, and words it for the person. Never throws. */
export function handleFailure(error: unknown, runtime: Runtime): Verdict {
  if (isSwitchedOff(runtime)) return SILENT;
  const reply = new Reply();
  reply.failures.push({ doing: "read what the client sent, so nothing was checked", error });
  reportTroubles(
    reply,
    reply.attempt("find the repository", () => scopeAt(runtime)),
    undefined,
  );
  return reply.verdict();
}

/** Any event is a sign of life, in each repository that it concerns. */
function checkIn(event: HookEvent, runtime: Runtime, reply: Reply): RepoContexts {
  const greet: Greet = (sessions, cwd) => {
    ensureBackup(sessions.scope);
    const arrival = reply.attempt("record this session", () => {
      prepareState(sessions.scope);
      return arrive(sessions, event, cwd);
    });
    return { arrival, session: arrival?.session ?? recognise(sessions, event) };
  };
  return new RepoContexts(runtime, event.cwd, greet, () => placeOfSession(runtime, event));
}

function respond(event: HookEvent, contexts: RepoContexts, reply: Reply): void {
  const { type, call } = event;
  const isLeaving = type === "session-end" || type === "subagent-stop";
  const stage = (doing: string, act: (sessionEvent: SessionEvent) => void): void => {
    const { scope, sessions, session } = contexts.here ?? {};
    if (scope && sessions && session) reply.attempt(doing, () => act({ event, contexts, scope, sessions, session }));
  };
  const { isNew = false, silence = 0 } = contexts.here?.arrival ?? {};

  if (!isLeaving && (!contexts.here || isNew))
    reply.attempt("look for this session's checkout", () => noticeDeletedCheckout(event, contexts.runtime, reply));
  if (!isLeaving) {
    stage("check its own records", (sessionEvent) => noticeFaults(sessionEvent, reply));
    stage("record this session", endWaiting);
    stage("follow the session to its tree", followHome);
    if (type === "before-call") stage("follow the session to its tree", remindOfTree);
    if (isNew || type === "session-start" || event.compacted) stage("brief the session", onSessionStart);
    else if (type !== "prompt" && silence > (contexts.here?.scope.config.idleAfter ?? 0))
      stage("check what has moved", catchUp);
  }
  const inEachRepo = (doing: string, act: (context: RepoContext) => void): void => {
    for (const context of isLeaving ? [] : contexts.all().filter(isInRepository))
      reply.attempt(doing, () => act(context));
  };
  if (event.endsEarlierCalls) reply.attempt("record what the call changed", () => closeCalls(event, contexts, reply));
  if (type === "before-call") {
    if (call && !needsNoJudging(call, contexts)) beforeCall(event, call, contexts, reply);
  } else if (type === "person-command") {
    if (call && !needsNoJudging(call, contexts)) beforePersonsCommand(event, call, contexts, reply);
  } else if (type !== "heartbeat" && type !== "subagent-start") {
    reply.attempt("record what the call changed", () => closeCalls(event, contexts, reply));
  }

  if (event.reads || (call?.kind === "shell" && reply.level !== "block")) stage("note what was read", noteShown);
  if (
    event.failureOutput &&
    call?.kind === "shell" &&
    !/\bcotenant\b/.test(call.command) &&
    !plainlyReads(call.command)
  )
    stage("look for the cause of a failure", explainFailure);
  inEachRepo("check for lost work", (context) => checkWatchedChanges(context, contexts));
  inEachRepo("start the watcher", (context) => keepWatching(context, reply));
  if (type === "prompt") stage("check what has moved", startTurn);
  if (type === "turn-end") stage("run the stop gate", (sessionEvent) => endTurn(sessionEvent, reply));
  if (isLeaving) stage("end the session", endSession);
}

/** The user's own policies may concern any command. */
const needsNoJudging = (call: Call, { here }: RepoContexts): boolean =>
  call.kind === "shell" && call.dialect === "bash" && !here?.scope.config.policies.length && plainlyReads(call.command);

function deliverNotices(event: HookEvent, contexts: RepoContexts, reply: Reply): void {
  const { here } = contexts;
  const isLeaving = event.type === "session-end" || event.type === "subagent-stop";
  const canWait =
    event.urgentOnly &&
    reply.level !== "block" &&
    !reply.holdTurn &&
    !reply.isUrgent &&
    !contexts.all().some(({ scope, session }) => session && hasUrgentNotice(scope, session.id));
  // If the person says no, the model never sees what came with the question.
  if (event.mute || canWait || isLeaving || reply.level === "ask") {
    const text = reply.toModel.splice(0).join("\n");
    if (here?.session && text) sendNotice(here.scope, here.session.id, { text, urgent: reply.isUrgent });
    return;
  }
  for (const { scope, session } of contexts.all()) {
    const notices = session ? takeNotices(scope, session.id) : [];
    reply.toModel.unshift(...notices.flatMap(({ text, onlyToPerson }) => (onlyToPerson ? [] : text)));
    reply.toPerson.push(...notices.filter(({ toPerson }) => toPerson).map(({ text }) => text));
  }
}
