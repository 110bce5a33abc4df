// Written from Cursor's documentation and never run against it. The arguments of its file tools are not documented,
// so the usual spellings are all read.

import type { HookEvent } from "../../guard/event.ts";
import type { Verdict } from "../../guard/verdict.ts";
import type { Call } from "../../predict/call.ts";
import type { Runtime } from "../../system/runtime.ts";
import {
  type Adapter,
  changeCall,
  cwdOf,
  type EventTypes,
  isPipeline,
  isStopped,
  readsIn,
  refusalOf,
  sourceOf,
  systemShellCall,
  type Tools,
  typeAndCall,
  writeCall,
} from "../adapter.ts";
import { CLAUDE_EVENTS } from "../claude-style.ts";
import { withHome, withHomePaths } from "../paths.ts";
import { type Fields, fieldsOf, nameOf, requiredName, textOf } from "../payload.ts";
import { toolCall } from "../tool-call.ts";

const EVENTS: EventTypes = {
  sessionStart: "session-start",
  beforeSubmitPrompt: "prompt",
  preToolUse: "before-call",
  postToolUse: "after-call",
  postToolUseFailure: "after-call",
  stop: "turn-end",
  sessionEnd: "session-end",
};

/** With the events that people register by hand, and those of Claude Code, whose hooks Cursor can run. */
const ALL_EVENTS: EventTypes = {
  ...EVENTS,
  ...CLAUDE_EVENTS,
  beforeShellExecution: "before-call",
  afterShellExecution: "after-call",
};

const fileIn = (input: Fields): string => requiredName(input, "path" in input ? "path" : "file_path");

const TOOLS: Tools = {
  Shell: systemShellCall,
  Write: (input): Call => {
    const content = input.content ?? input.contents;
    return content === undefined
      ? changeCall(fileIn(input), [input.old_string, input.new_string, input.replace_all])
      : writeCall(fileIn(input), content);
  },
  Delete: (input) => ({ kind: "edit", edits: [{ type: "delete", path: fileIn(input) }] }),
};

const READ_TOOL = "Read";
const MCP_TOOLS = "MCP:.*";

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const isShellEvent = name.endsWith("ShellExecution");
  const input = isShellEvent ? payload : fieldsOf(payload.tool_input);
  const named = nameOf(input.working_directory) ?? nameOf(input.cwd);
  const where = cwdOf(
    runtime,
    nameOf(payload.cwd) ?? workspaceOf(payload, runtime),
    named && withHome(named, runtime.env),
  );
  const use = { name: isShellEvent ? "Shell" : payload.tool_name, input, cwd: where.cwd };
  const event = typeAndCall(ALL_EVENTS, name, () => toolCall(TOOLS, MCP_TOOLS, use));
  return {
    ...withHomePaths({ ...event, reads: readsIn(use.name === READ_TOOL, input) }, runtime.env),
    cwd: where.cwd,
    // Cursor's terminal keeps the folder that an earlier `cd` left it in.
    cwdIsGuess: event.call?.kind === "shell" && !named && !nameOf(payload.cwd),
    client: "cursor",
    sessionId: requiredName(payload, "conversation_id" in payload ? "conversation_id" : "session_id"),
    source: sourceOf(event.type, payload.source),
    prompt: event.type === "prompt" ? textOf(payload.prompt) : undefined,
    failureOutput: textOf(payload.error_message),
    callId: nameOf(payload.tool_use_id),
    // Elsewhere `ask` is accepted but not enforced.
    canAsk: name === "beforeShellExecution",
    unattended: isPipeline(runtime.env),
    mute: !/^(sessionStart|postToolUse)$/i.test(name),
    cannotHold: Number(payload.loop_count) > 0 || (payload.status ?? "completed") !== "completed",
  };
}

/** A user's hooks run in Cursor's own folder, so the hook's directory says nothing. */
const workspaceOf = ({ workspace_roots: roots }: Fields, { env }: Runtime): unknown =>
  (Array.isArray(roots) ? roots[0] : undefined) ?? env.CURSOR_PROJECT_DIR;

function reply(verdict: Verdict, name: string): string {
  const { level, reason, context, toPerson, holdTurn } = verdict;
  if (isStopped(verdict)) {
    const permission = level === "ask" && name === "beforeShellExecution" ? "ask" : "deny";
    return JSON.stringify({ permission, user_message: reason, agent_message: refusalOf(verdict) });
  }
  return JSON.stringify({
    ...(name === "beforeSubmitPrompt" ? { continue: true } : {}),
    user_message: toPerson,
    additional_context: context,
    followup_message: holdTurn,
  });
}

export const cursorAdapter: Adapter = {
  events: EVENTS,
  tools: Object.keys(TOOLS),
  readTool: READ_TOOL,
  mcpTools: MCP_TOOLS,
  read,
  reply,
};
