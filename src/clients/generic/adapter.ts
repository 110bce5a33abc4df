// For any other client: the payload is the guard's own event, checked field by field. docs/clients.md describes it.

import type { HookEvent } from "../../guard/event.ts";
import type { Verdict } from "../../guard/verdict.ts";
import type { Call, FileEdit } from "../../predict/call.ts";
import { unique } from "../../system/collections.ts";
import { UserError } from "../../system/errors.ts";
import type { Runtime } from "../../system/runtime.ts";
import { quoted } from "../../system/text.ts";
import { type Adapter, cwdOf, type EventTypes, replacementsOf, shellCall, sourceOf, typeAndCall } from "../adapter.ts";
import { entryFor, type Fields, fieldsOf, listOf, nameOf, pidOf, required, requiredName, textOf } from "../payload.ts";
import type { GenericReply } from "./protocol.ts";

const TYPES = [
  "session-start",
  "prompt",
  "before-call",
  "after-call",
  "turn-end",
  "subagent-start",
  "subagent-stop",
  "session-end",
  "person-command",
  "heartbeat",
] as const;

const EVENTS: EventTypes = Object.fromEntries(TYPES.map((type) => [type, type]));

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const type = nameOf(payload.type) ?? (name || required(payload, "type"));
  // If an unknown type counted as a heartbeat, a misspelt "before-call" would let every call through unjudged.
  if (!entryFor(EVENTS, type))
    throw new UserError(`the payload's "type" is ${quoted(type)}, and must be one of ${TYPES.join(", ")}`);
  const event = typeAndCall(EVENTS, type, () => callIn(fieldsOf(payload.call)));
  const where = cwdOf(runtime, payload.cwd);
  return {
    ...event,
    cwd: where.cwd,
    cwdIsGuess: where.cwdIsGuess || payload.cwdIsGuess === true,
    client: nameOf(payload.client) ?? "generic",
    sessionId: requiredName(payload, "sessionId"),
    agentId: nameOf(payload.agentId),
    agentType: nameOf(payload.agentType),
    title: nameOf(payload.title),
    pid: pidOf(payload.pid),
    soleSession: payload.soleSession === true,
    source: sourceOf(event.type, payload.source),
    prompt: textOf(payload.prompt),
    callId: nameOf(payload.callId),
    succeeded: typeof payload.succeeded === "boolean" ? payload.succeeded : undefined,
    reads: Array.isArray(payload.reads) ? payload.reads.flatMap((each) => nameOf(each) ?? []) : undefined,
    failureOutput: textOf(payload.failureOutput),
    compacted: payload.compacted === true,
    background: payload.background === true,
    movedHome: payload.movedHome === true,
    canAsk: payload.canAsk === true,
    unattended: payload.unattended === true,
    mute: payload.mute === true,
    cannotHold: payload.cannotHold === true,
  };
}

function callIn(call: Fields): Call {
  if (call.kind === "shell") return shellCall(call, call.dialect === "powershell" ? "powershell" : "bash");
  if (call.kind === "edit" && Array.isArray(call.edits)) return { kind: "edit", edits: listOf(call.edits).map(editIn) };
  if (call.kind === "tool")
    return {
      kind: "tool",
      name: requiredName(call, "name"),
      args: [call.args].flat().flatMap((each) => textOf(each) ?? []),
    };
  throw new UserError(
    '"call" in the payload must be of kind "shell" with a command, "edit" with edits, or "tool" with a name',
  );
}

function editIn(edit: Fields): FileEdit {
  const path = requiredName(edit, "path");
  switch (edit.type) {
    case "write":
      return { type: "write", path, content: textOf(edit.content) };
    case "change":
      return {
        type: "change",
        path,
        replacements: replacementsOf(listOf(edit.replacements).map(({ from, to, all }) => [from, to, all])),
      };
    case "delete":
      return { type: "delete", path };
    case "move":
      return { type: "move", path, to: requiredName(edit, "to") };
    default:
      throw new UserError('the "type" of an edit in the payload must be "write", "change", "delete" or "move"');
  }
}

export function genericReply({ level, findings, reason, context, toPerson, holdTurn }: Verdict): GenericReply {
  return { level, rules: unique(findings.map(({ rule }) => rule)), reason, context, toPerson, holdTurn };
}

export const genericAdapter: Adapter = {
  events: EVENTS,
  tools: [],
  read,
  reply: (verdict) => JSON.stringify(genericReply(verdict)),
};
