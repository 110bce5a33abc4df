// Only three replies reach Kimi's model: a refusal, the reason to go on at the end of a turn, and text for a prompt.

import type { HookEvent } from "../../guard/event.ts";
import type { Verdict } from "../../guard/verdict.ts";
import type { Runtime } from "../../system/runtime.ts";
import {
  type Adapter,
  changeCall,
  cwdOf,
  type EventTypes,
  hookRunnerPid,
  isPipeline,
  isStopped,
  readsIn,
  refusalOf,
  shellCall,
  type Tools,
  together,
  writeCall,
} from "../adapter.ts";
import { CLAUDE_STYLE_MCP_TOOLS, claudeStyleEvent } from "../claude-style.ts";
import { withHome, withHomePaths } from "../paths.ts";
import { type Fields, fieldsOf, listOf, nameOf, requiredName, textOf } from "../payload.ts";
import { toolCall } from "../tool-call.ts";

const EVENTS: EventTypes = {
  SessionStart: "session-start",
  UserPromptSubmit: "prompt",
  PreToolUse: "before-call",
  PostToolUse: "after-call",
  PostToolUseFailure: "after-call",
  Stop: "turn-end",
  SessionEnd: "session-end",
};

const TOOLS: Tools = {
  Bash: shellCall,
  Edit: (input) => changeCall(requiredName(input, "path"), [input.old_string, input.new_string, input.replace_all]),
  Write: (input) =>
    input.mode === "append"
      ? changeCall(requiredName(input, "path"))
      : writeCall(requiredName(input, "path"), input.content),
};

const READ_TOOL = "Read";

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const input = fieldsOf(payload.tool_input);
  const use = { name: payload.tool_name, input, cwd: cwdOf(runtime, payload.cwd).cwd };
  const event = claudeStyleEvent(EVENTS, payload, name, () => toolCall(TOOLS, CLAUDE_STYLE_MCP_TOOLS, use));
  const error = textOf(fieldsOf(payload.error).message);
  const canInterrupt = name === "PreToolUse" || name === "Stop";
  return {
    ...withHomePaths({ ...event, reads: readsIn(use.name === READ_TOOL && canInterrupt, input) }, runtime.env),
    ...cwdOf(runtime, payload.cwd, withHome(textOf(input.cwd) ?? "", runtime.env)),
    client: "kimi",
    pid: hookRunnerPid(runtime),
    callId: nameOf(payload.tool_call_id),
    prompt: together(...listOf(payload.prompt).map(({ text }) => textOf(text))),
    // A refusal is reported as a failure too.
    failureOutput: error?.startsWith("cotenant") ? undefined : error,
    succeeded: name === "PostToolUse",
    background: input.run_in_background === true || /^status: running$/m.test(textOf(payload.tool_output) ?? ""),
    canAsk: false,
    unattended: isPipeline(runtime.env),
    mute: name !== "UserPromptSubmit" && !canInterrupt,
    urgentOnly: canInterrupt,
  };
}

const HELD_BACK = "This call was held back only to tell you this. Make it again if it still fits.";

function reply(verdict: Verdict, name: string): string {
  const { context, holdTurn } = verdict;
  // Even `{}` would be added to the prompt.
  if (name === "UserPromptSubmit") return context ? JSON.stringify({ message: context }) : "";
  const reason = isStopped(verdict)
    ? refusalOf(verdict)
    : together(holdTurn, context, context && name === "PreToolUse" ? HELD_BACK : undefined);
  const hookSpecificOutput = { permissionDecision: "deny", permissionDecisionReason: reason };
  return JSON.stringify(reason ? { hookSpecificOutput } : {});
}

export const kimiAdapter: Adapter = {
  events: EVENTS,
  tools: Object.keys(TOOLS),
  readTool: READ_TOOL,
  mcpTools: CLAUDE_STYLE_MCP_TOOLS,
  shell: "bash",
  read,
  reply,
};
