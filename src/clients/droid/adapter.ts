import type { HookEvent } from "../../guard/event.ts";
import type { Runtime } from "../../system/runtime.ts";
import {
  type Adapter,
  changeCall,
  cwdOf,
  type EventTypes,
  hookRunnerPid,
  isPipeline,
  readsIn,
  systemShellCall,
  type Tools,
  writeCall,
} from "../adapter.ts";
import { claudeStyleEvent, claudeStyleReply } from "../claude-style.ts";
import { withHomePaths } from "../paths.ts";
import { type Fields, fieldsOf, requiredName } from "../payload.ts";
import { toolCall } from "../tool-call.ts";
import { callByShape } from "../unknown-tools.ts";

const EVENTS: EventTypes = {
  SessionStart: "session-start",
  UserPromptSubmit: "prompt",
  PreToolUse: "before-call",
  PostToolUse: "after-call",
  Stop: "turn-end",
  SessionEnd: "session-end",
};

const TOOLS: Tools = {
  Execute: systemShellCall,
  Edit: (input) => changeCall(requiredName(input, "file_path"), [input.old_str, input.new_str, input.change_all]),
  Create: (input) => writeCall(requiredName(input, "file_path"), input.content),
  // Only some models get these two.
  MultiEdit: (input) => callByShape("MultiEdit", input),
  ApplyPatch: (input) => callByShape("ApplyPatch", input),
};

const READ_TOOL = "Read";
/** SERVER___TOOL. */
const MCP_TOOLS = ".+__.+";

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const input = fieldsOf(payload.tool_input);
  const where = cwdOf(runtime, payload.cwd);
  const use = { name: payload.tool_name, input, cwd: where.cwd };
  const event = claudeStyleEvent(EVENTS, payload, name, () => toolCall(TOOLS, MCP_TOOLS, use));
  return {
    ...withHomePaths({ ...event, reads: readsIn(use.name === READ_TOOL, input) }, runtime.env),
    ...where,
    client: "droid",
    pid: hookRunnerPid(runtime),
    background: input.fireAndForget === true,
    // It reports no end of a call that has failed.
    endsEarlierCalls: name === "PreToolUse",
    succeeded: name === "PostToolUse" || undefined,
    canAsk: false,
    unattended: isPipeline(runtime.env),
    mute: event.mute || name === "PreToolUse",
  };
}

export const droidAdapter: Adapter = {
  events: EVENTS,
  tools: Object.keys(TOOLS),
  readTool: READ_TOOL,
  mcpTools: MCP_TOOLS,
  shell: "bash",
  read,
  reply: claudeStyleReply,
};
