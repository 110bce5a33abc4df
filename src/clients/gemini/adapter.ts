import type { HookEvent } from "../../guard/event.ts";
import type { Verdict } from "../../guard/verdict.ts";
import type { Runtime } from "../../system/runtime.ts";
import {
  type Adapter,
  cwdOf,
  type EventTypes,
  hookRunnerPid,
  isPipeline,
  isStopped,
  outputIfFailed,
  readsIn,
  refusalOf,
  replaceCall,
  systemShellCall,
  type Tools,
  writeCall,
} from "../adapter.ts";
import { claudeStyleEvent } from "../claude-style.ts";
import { withPaths } from "../paths.ts";
import { type Fields, fieldsOf, requiredName, textOf } from "../payload.ts";
import { toolCall } from "../tool-call.ts";
import { locate } from "./paths.ts";

const EVENTS: EventTypes = {
  SessionStart: "session-start",
  BeforeAgent: "prompt",
  BeforeTool: "before-call",
  AfterTool: "after-call",
  AfterAgent: "turn-end",
  SessionEnd: "session-end",
};

const TOOLS: Tools = {
  run_shell_command: systemShellCall,
  write_file: (input) => writeCall(requiredName(input, "file_path"), input.content),
  replace: (input) =>
    replaceCall(requiredName(input, "file_path"), input.old_string, input.new_string, input.allow_multiple),
};

const READ_TOOL = "read_file";
const MCP_TOOLS = "mcp_.*";

/** The events whose reply can carry text to the model. */
const REACHES_MODEL = ["SessionStart", "BeforeAgent", "AfterTool"];

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const input = fieldsOf(payload.tool_input);
  const use = { name: payload.tool_name, input, cwd: cwdOf(runtime, payload.cwd).cwd };
  const event = claudeStyleEvent(EVENTS, payload, name, () => toolCall(TOOLS, MCP_TOOLS, use));
  const output = textOf(fieldsOf(payload.tool_response).llmContent);
  return {
    ...withPaths({ ...event, reads: readsIn(payload.tool_name === READ_TOOL, input) }, (file) =>
      file.startsWith("@") || use.name === "replace"
        ? locate(file, use.name === "replace", { ...runtime, cwd: use.cwd })
        : file,
    ),
    ...cwdOf(runtime, payload.cwd, event.call?.kind === "shell" && input.dir_path),
    client: "gemini",
    pid: hookRunnerPid(runtime),
    // Only the client itself sets the variable, so the process above the hook is then surely the client.
    soleSession: runtime.env.GEMINI_SESSION_ID === event.sessionId,
    failureOutput: outputIfFailed(output),
    background: input.is_background === true || output?.startsWith("Command moved to background"),
    // A headless run cannot be detected, and a question would wait for ever in one.
    canAsk: false,
    unattended: isPipeline(runtime.env),
    mute: !REACHES_MODEL.includes(name),
  };
}

function reply(verdict: Verdict, name: string): string {
  const { context, toPerson, holdTurn } = verdict;
  const reason = name === "BeforeTool" && isStopped(verdict) ? refusalOf(verdict) : holdTurn;
  return JSON.stringify({
    ...(reason ? { decision: "deny", reason } : {}),
    systemMessage: toPerson,
    ...(context && REACHES_MODEL.includes(name)
      ? { hookSpecificOutput: { hookEventName: name, additionalContext: context } }
      : {}),
  });
}

export const geminiAdapter: Adapter = {
  events: EVENTS,
  tools: Object.keys(TOOLS),
  readTool: READ_TOOL,
  mcpTools: MCP_TOOLS,
  shell: "bash",
  read,
  reply,
};
