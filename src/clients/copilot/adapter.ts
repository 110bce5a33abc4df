// Copilot CLI also runs a project's Claude Code hooks, with Claude Code's names for fields and tools but its own
// tool arguments. Both forms of a call are read as the same event, so that it counts once.

import type { HookEvent } from "../../guard/event.ts";
import type { Verdict } from "../../guard/verdict.ts";
import type { Call } from "../../predict/call.ts";
import type { Runtime } from "../../system/runtime.ts";
import {
  type Adapter,
  changeCall,
  cwdOf,
  type EventTypes,
  hookRunnerPid,
  isPipeline,
  isStopped,
  outputIfFailed,
  patchCall,
  readsIn,
  refusalOf,
  shellCall,
  sourceOf,
  systemShellCall,
  type Tools,
  typeAndCall,
  writeCall,
} from "../adapter.ts";
import { CLAUDE_EVENTS, claudeStyleReply } from "../claude-style.ts";
import { withHomePaths } from "../paths.ts";
import { entryFor, type Fields, fieldsOf, nameOf, parsePayload, required, requiredName, textOf } from "../payload.ts";
import { toolCall } from "../tool-call.ts";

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
  bash: shellCall,
  powershell: (input) => shellCall(input, "powershell"),
  create,
  edit,
  apply_patch: (input) => patchCall(required(input, "input")),
};

const READ_TOOL = "view";

/** After a first wait, a slow command is reported as ended with these words. */
const STILL_RUNNING = /<command with [^>]* is still running/i;

/** SERVER-TOOL. No tool of its own has a dash in its name. */
const MCP_TOOLS = ".+-.+";

/** The same tools by Claude Code's names. */
const BORROWED_NAMES: Tools = { Bash: systemShellCall, Write: create, Edit: edit };

/** The events whose reply can carry text to the model. */
const REACHES_MODEL: readonly (HookEvent["type"] | undefined)[] = [
  "session-start",
  "prompt",
  "before-call",
  "after-call",
];

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const events = { ...EVENTS, ...CLAUDE_EVENTS };
  const input = argumentsOf(payload.toolArgs ?? payload.tool_input);
  const where = cwdOf(runtime, payload.cwd);
  const use = { name: payload.toolName ?? payload.tool_name, input, cwd: where.cwd };
  const parent = nameOf(payload.parentAgentId ?? payload.parent_agent_id);
  const event = typeAndCall(events, name || eventShownBy(payload), () =>
    toolCall({ ...TOOLS, ...BORROWED_NAMES }, MCP_TOOLS, use),
  );
  const output = textOf(
    fieldsOf(payload.toolResult).textResultForLlm ?? fieldsOf(payload.tool_result).text_result_for_llm,
  );
  const own = requiredName(payload, "session_id" in payload ? "session_id" : "sessionId");
  return {
    ...withHomePaths({ ...event, reads: readsIn(use.name === READ_TOOL || use.name === "Read", input) }, runtime.env),
    type: (parent && IN_SUBAGENT[event.type]) || event.type,
    ...where,
    client: "copilot",
    sessionId: parent ?? own,
    agentId: parent && (nameOf(payload.agent_id) ?? own),
    agentType: nameOf(payload.agentType ?? payload.agent_type),
    pid: hookRunnerPid(runtime),
    source: sourceOf(event.type, payload.source === "new" ? "startup" : payload.source),
    prompt: event.type === "prompt" ? textOf(payload.prompt) : undefined,
    failureOutput: outputIfFailed(output),
    background: input.mode === "async" || input.detach === true || STILL_RUNNING.test(output ?? ""),
    canAsk: true,
    unattended: isPipeline(runtime.env),
    mute: !REACHES_MODEL.includes(entryFor(events, name)) || /failure$/i.test(name),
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

export const copilotAdapter: Adapter = {
  events: EVENTS,
  tools: Object.keys(TOOLS),
  readTool: READ_TOOL,
  mcpTools: MCP_TOOLS,
  shell: "bash",
  read,
  reply,
  replyToOthersHook: claudeStyleReply,
};
