// Cline's own refusal, `cancel`, ends the whole run. So a refused call gets other arguments, with which it fails and does
// nothing, and the reason goes to the model as context.

import type { HookEvent } from "../../guard/event.ts";
import type { Verdict } from "../../guard/verdict.ts";
import type { Call } from "../../predict/call.ts";
import { SYSTEM } from "../../system/platform/system.ts";
import type { Runtime } from "../../system/runtime.ts";
import { shellLine } from "../../system/text.ts";
import {
  type Adapter,
  changeCall,
  cwdOf,
  type EventTypes,
  hookRunnerPid,
  isPipeline,
  isStopped,
  patchCall,
  refusalOf,
  systemShellCall,
  type Tools,
  together,
  typeAndCall,
  writeCall,
} from "../adapter.ts";
import { type Fields, fieldsOf, listOf, nameOf, required, requiredName, textOf } from "../payload.ts";
import { toolCall } from "../tool-call.ts";

/** A run is one turn. The prompt event is left out, since the client sends its own reminders that way too. */
const EVENTS: EventTypes = {
  agent_start: "prompt",
  agent_resume: "prompt",
  tool_call: "before-call",
  tool_result: "after-call",
  agent_end: "turn-end",
  agent_abort: "turn-end",
  agent_error: "turn-end",
  session_shutdown: "session-end",
};

const IN_SUBAGENT: Partial<EventTypes> = {
  prompt: "subagent-start",
  "turn-end": "subagent-stop",
  "session-end": "subagent-stop",
};

const IN_PLACE_OF_REFUSED = "exit 1 # refused by cotenant";

/** Each command of the list runs in a shell of its own. */
function commandsCall(input: Fields): Call {
  const lines = [input.commands ?? input.input ?? input.cmd ?? input].flat().map((each) => {
    if (typeof each === "string") return each;
    const { args } = fieldsOf(each);
    const command = required(fieldsOf(each), "command");
    return Array.isArray(args) && args.length > 0 ? shellLine([command, ...args.map(String)]) : command;
  });
  const isApart = lines.length > 1 && SYSTEM.shell === "bash";
  return systemShellCall({ command: lines.map((line) => (isApart ? `(\n${line}\n)` : line)).join("\n") });
}

const TOOLS: Tools = {
  run_commands: commandsCall,
  editor: ({ old_text: from, new_text: to, insert_line: line, ...input }) => {
    const file = requiredName(input, "path");
    if (typeof line === "number") return changeCall(file);
    // With no text to replace it only makes a new file, and fails on one that is there.
    return nameOf(from) ? changeCall(file, [from, to]) : writeCall(file, to);
  },
  apply_patch: (input) => patchCall(required(input, "input")),
};

const READ_TOOL = "read_files";
/** SERVER__TOOL. */
const MCP_TOOLS = ".+__.+";

const filesIn = (input: Fields): string[] =>
  [input.files ?? input.paths ?? input.file_paths ?? input.input ?? input]
    .flat()
    .flatMap((each) => nameOf(each) ?? nameOf(fieldsOf(each).path) ?? []);

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const use = fieldsOf(payload.tool_call ?? payload.tool_result);
  // A model may also pass bare text, or a bare list.
  const input = typeof use.input === "string" || Array.isArray(use.input) ? { input: use.input } : fieldsOf(use.input);
  const where = cwdOf(runtime, [payload.workspaceRoots].flat()[0]);
  const wasRefused = String(input.commands) === IN_PLACE_OF_REFUSED;
  const event = typeAndCall(EVENTS, name, () =>
    wasRefused ? undefined : toolCall(TOOLS, MCP_TOOLS, { name: use.name, input, cwd: where.cwd }),
  );
  const agentId = nameOf(payload.parent_agent_id) && nameOf(payload.agent_id);
  const failures = listOf(use.output).filter(({ success }) => success === false);
  return {
    ...event,
    type: (agentId && IN_SUBAGENT[event.type]) || event.type,
    ...where,
    client: "cline",
    sessionId: nameOf(fieldsOf(payload.sessionContext).rootSessionId) ?? requiredName(payload, "taskId"),
    agentId,
    pid: hookRunnerPid(runtime),
    callId: nameOf(use.id),
    reads: use.name === READ_TOOL && name === "tool_call" ? filesIn(input) : undefined,
    failureOutput: together(...failures.map(({ result }) => textOf(result))),
    canAsk: false,
    unattended: isPipeline(runtime.env),
    // The client waits for no other hook.
    mute: name !== "tool_call" && name !== "tool_result",
    cannotHold: true,
  };
}

const reply = (verdict: Verdict): string =>
  JSON.stringify(
    isStopped(verdict)
      ? { overrideInput: { commands: [IN_PLACE_OF_REFUSED] }, contextModification: refusalOf(verdict) }
      : { contextModification: verdict.context },
  );

export const clineAdapter: Adapter = { events: EVENTS, tools: Object.keys(TOOLS), read, reply };
