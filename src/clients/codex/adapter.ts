// Interactive sessions share one daemon, so there is no process to name: liveness is judged by the heartbeat.

import type { HookEvent } from "../../guard/event.ts";
import type { Runtime } from "../../system/runtime.ts";
import {
  type Adapter,
  cwdOf,
  type EventTypes,
  isPipeline,
  patchCall,
  systemShellCall,
  type Tools,
} from "../adapter.ts";
import { CLAUDE_EVENTS, CLAUDE_STYLE_MCP_TOOLS, claudeStyleEvent, claudeStyleReply } from "../claude-style.ts";
import { type Fields, fieldsOf, nameOf, required, textOf } from "../payload.ts";
import { toolCall } from "../tool-call.ts";

const { PostToolUseFailure: _, ...SHARED_EVENTS } = CLAUDE_EVENTS;
const EVENTS: EventTypes = { ...SHARED_EVENTS, Interrupt: "turn-end" };

const TOOLS: Tools = {
  Bash: systemShellCall,
  apply_patch: (input) => patchCall(required(input, "command")),
};

const SHOWS_FAILURE = /\berror(:| TS|\[)|\w+Error\b|\bFAIL(ED)?\b|\b[1-9]\d* (failed|errors?)\b/;

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const input = fieldsOf(payload.tool_input);
  const output = textOf(payload.tool_response) ?? "";
  const where = cwdOf(runtime, payload.cwd);
  const use = { name: payload.tool_target_is_remote === true ? undefined : payload.tool_name, input, cwd: where.cwd };
  const event = claudeStyleEvent(EVENTS, payload, name, () => toolCall(TOOLS, CLAUDE_STYLE_MCP_TOOLS, use));
  return {
    ...event,
    ...where,
    client: "codex",
    // A shell call that wraps a patch has no end of its own, so the patch takes its place.
    callId: (use.name === "apply_patch" && nameOf(payload.parent_tool_use_id)) || event.callId,
    // Codex gives no exit status, so the output has to show the failure.
    failureOutput: SHOWS_FAILURE.test(output) ? output : undefined,
    // Codex answers `ask` by running the call.
    canAsk: false,
    unattended: isPipeline(runtime.env),
    cannotHold: event.cannotHold || name === "Interrupt",
  };
}

export const codexAdapter: Adapter = {
  events: EVENTS,
  tools: Object.keys(TOOLS),
  mcpTools: CLAUDE_STYLE_MCP_TOOLS,
  read,
  // One key that Codex does not know makes it ignore the whole reply.
  reply: (verdict, name) => claudeStyleReply(verdict.level === "ask" ? { ...verdict, level: "block" } : verdict, name),
  mcpCaller: (meta) => {
    const [sessionId, threadId] = [nameOf(meta.sessionId), nameOf(meta.threadId)];
    if (!sessionId || !threadId) return undefined;
    return { client: "codex", sessionId, agentId: threadId === sessionId ? undefined : threadId };
  },
};
