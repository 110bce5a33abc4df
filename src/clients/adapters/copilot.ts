// Copilot CLI also runs a project's Claude Code hooks, with Claude Code's field and tool names around its own
// arguments. Both forms of a call are read as the same event, so that it counts once.

import type { HookEvent } from "../../guard/event.ts";
import type { Verdict } from "../../guard/verdict.ts";
import type { Call } from "../../predict/call.ts";
import type { Runtime } from "../../system/runtime.ts";
import {
  type Adapter,
  changeCall,
  type EventTypes,
  hookRunnerPid,
  isPipeline,
  isStopped,
  patchCall,
  placeOf,
  refusalOf,
  shellCall,
  sourceOf,
  systemShellCall,
  type Tools,
  typeAndCall,
  writeCall,
} from "../adapter.ts";
import { entryFor, type Fields, fieldsOf, nameOf, parsePayload, required, requiredName, textOf } from "../payload.ts";
import { CLAUDE_EVENTS } from "./claude-style.ts";

const EVENTS: EventTypes = {
  sessionStart: "session-start",
  userPromptSubmitted: "prompt",
  preToolUse: "before-call",
  postToolUse: "after-call",
  postToolUseFailure: "after-call",
  agentStop: "turn-end",
  sessionEnd: "session-end",
};

/** A subagent reports its start and stop as a prompt and the end of a turn. */
const IN_SUBAGENT: Partial<EventTypes> = { prompt: "subagent-start", "turn-end": "subagent-stop" };

const create = (input: Fields): Call => writeCall(requiredName(input, "path"), input.file_text);

const edit = (input: Fields): Call =>
  typeof input.input === "string"
    ? patchCall(input.input)
    : changeCall(requiredName(input, "path"), [input.old_str, input.new_str]);

const TOOLS: Tools = {
  bash: (input) => shellCall(required(input, "command")),
  powershell: (input) => shellCall(required(input, "command"), "powershell"),
  create,
  edit,
  apply_patch: (input) => patchCall(required(input, "input")),
};

const CLAUDE_TOOLS: Tools = { Bash: (input) => systemShellCall(required(input, "command")), Write: create, Edit: edit };

/** The events whose reply can carry text to the model. */
const HEARD: readonly (HookEvent["type"] | undefined)[] = ["session-start", "prompt", "before-call", "after-call"];

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const events = { ...EVENTS, ...CLAUDE_EVENTS };
  const input = argumentsOf(payload.toolArgs ?? payload.tool_input);
  const tool = entryFor({ ...TOOLS, ...CLAUDE_TOOLS }, payload.toolName ?? payload.tool_name);
  const parent = nameOf(payload.parentAgentId ?? payload.parent_agent_id);
  const step = typeAndCall(events, name || eventShownBy(payload), () => tool?.(input));
  const own = requiredName(payload, "session_id" in payload ? "session_id" : "sessionId");
  return {
    ...step,
    type: (parent && IN_SUBAGENT[step.type]) || step.type,
    ...placeOf(runtime, payload.cwd),
    client: "copilot",
    sessionId: parent ?? own,
    agentId: parent && (nameOf(payload.agent_id) ?? own),
    agentType: nameOf(payload.agentType ?? payload.agent_type),
    pid: hookRunnerPid(),
    source: sourceOf(step.type, payload.source === "new" ? "startup" : payload.source),
    prompt: step.type === "prompt" ? textOf(payload.prompt) : undefined,
    background: input.mode === "async" || input.detach === true,
    canAsk: true,
    unattended: isPipeline(runtime.env),
    mute: !HEARD.includes(entryFor(events, name)) || /failure$/i.test(name),
    cannotHold: payload.stop_hook_active === true,
  };
}

/** A patch comes as bare text, and other arguments may come as JSON text. */
function argumentsOf(value: unknown): Fields {
  if (typeof value !== "string") return fieldsOf(value);
  return value.startsWith("{") ? parsePayload(value) : { input: value };
}

/** The payload names no event. If the registration does not either, a call must still be judged. */
function eventShownBy(payload: Fields): string {
  if (!("toolName" in payload)) return "";
  return "toolResult" in payload || "error" in payload ? "postToolUse" : "preToolUse";
}

/** Never `allow`, which would skip the person's own approval. */
function reply(verdict: Verdict): string {
  const { level, context, toPerson, holdTurn } = verdict;
  const answer = isStopped(verdict)
    ? { permissionDecision: level === "ask" ? "ask" : "deny", permissionDecisionReason: refusalOf(verdict) }
    : { additionalContext: context, ...(holdTurn ? { decision: "block", reason: holdTurn } : {}) };
  const lines = toPerson ? [{ type: "progress", message: toPerson }, answer] : [answer];
  return lines.map((line) => JSON.stringify(line)).join("\n");
}

export const copilot: Adapter = { events: EVENTS, tools: Object.keys(TOOLS), read, reply };
