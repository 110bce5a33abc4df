// The parts of Claude Code's payload and reply that other clients have copied.

import type { HookEvent } from "../guard/event.ts";
import type { Verdict } from "../guard/verdict.ts";
import type { Call } from "../predict/call.ts";
import { type EventTypes, refusalOf, sourceOf, typeAndCall } from "./adapter.ts";
import { type Fields, nameOf, requiredName, textOf } from "./payload.ts";

export const CLAUDE_EVENTS: EventTypes = {
  SessionStart: "session-start",
  UserPromptSubmit: "prompt",
  PreToolUse: "before-call",
  PostToolUse: "after-call",
  PostToolUseFailure: "after-call",
  SubagentStart: "subagent-start",
  SubagentStop: "subagent-stop",
  Stop: "turn-end",
  SessionEnd: "session-end",
};

export const CLAUDE_STYLE_MCP_TOOLS = "mcp__.*";

/** The events whose reply can carry text to the model. */
const REACHES_MODEL = [
  "SessionStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "SubagentStart",
];

export function claudeStyleEvent(
  types: EventTypes,
  payload: Fields,
  name: string,
  readCall: () => Call | undefined,
): Omit<HookEvent, "client" | "cwd" | "canAsk"> {
  // A compaction reports a start, but the conversation goes on.
  const event = typeAndCall(payload.source === "compact" ? {} : types, name, readCall);
  return {
    ...event,
    sessionId: requiredName(payload, "session_id"),
    agentId: nameOf(payload.agent_id),
    agentType: nameOf(payload.agent_type),
    title: nameOf(payload.session_title),
    source: sourceOf(event.type, payload.source ?? payload.reason),
    prompt: event.type === "prompt" ? textOf(payload.prompt) : undefined,
    compacted: payload.source === "compact",
    callId: nameOf(payload.tool_use_id),
    cannotHold: payload.stop_hook_active === true,
    mute: !REACHES_MODEL.includes(name),
  };
}

export function claudeStyleReply(verdict: Verdict, name: string): string {
  const { toPerson, holdTurn } = verdict;
  const specific = specificOutput(verdict, name);
  return JSON.stringify({
    ...(holdTurn ? { decision: "block", reason: holdTurn } : {}),
    systemMessage: toPerson,
    ...(specific ? { hookSpecificOutput: { hookEventName: name, ...specific } } : {}),
  });
}

/** Never `allow`, which would skip the person's own permission prompt. */
function specificOutput(verdict: Verdict, name: string): Fields | undefined {
  const { level, reason, context } = verdict;
  if (name === "PreToolUse" && level === "ask")
    return { permissionDecision: "ask", permissionDecisionReason: reason, additionalContext: context };
  if (name === "PreToolUse" && level === "block")
    return { permissionDecision: "deny", permissionDecisionReason: refusalOf(verdict) };
  return context && REACHES_MODEL.includes(name) ? { additionalContext: context } : undefined;
}
