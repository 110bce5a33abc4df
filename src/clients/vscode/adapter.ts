// Written from the documentation of VS Code's agent mode and never run against it. It ignores matchers, so every tool
// comes here, and one that is not listed is judged by its shape.

import type { HookEvent } from "../../guard/event.ts";
import type { Verdict } from "../../guard/verdict.ts";
import type { FileEdit } from "../../predict/call.ts";
import { groupBy } from "../../system/collections.ts";
import type { Runtime } from "../../system/runtime.ts";
import {
  type Adapter,
  changeCall,
  cwdOf,
  patchCall,
  readsIn,
  replaceCall,
  replacementsOf,
  systemShellCall,
  type Tools,
  writeCall,
} from "../adapter.ts";
import { CLAUDE_EVENTS, claudeStyleEvent, claudeStyleReply } from "../claude-style.ts";
import { type Fields, fieldsOf, listOf, required, requiredName } from "../payload.ts";
import { toolCall } from "../tool-call.ts";

const { PostToolUseFailure: _, SessionEnd: __, ...EVENTS } = CLAUDE_EVENTS;

const fileIn = (input: Fields): string => requiredName(input, "filePath");

const TOOLS: Tools = {
  run_in_terminal: systemShellCall,
  create_file: (input) => writeCall(fileIn(input), input.content),
  replace_string_in_file: (input) => replaceCall(fileIn(input), input.oldString, input.newString),
  multi_replace_string_in_file: ({ replacements }) => ({
    kind: "edit",
    edits: [...groupBy(listOf(replacements), fileIn)].map(
      ([path, own]): FileEdit => ({
        type: "change",
        path,
        replacements: replacementsOf(own.map(({ oldString, newString }) => [oldString, newString])),
      }),
    ),
  }),
  insert_edit_into_file: (input) => changeCall(fileIn(input)),
  edit_notebook_file: (input) => changeCall(fileIn(input)),
  apply_patch: (input) => patchCall(required(input, "input")),
};

const READ_TOOL = "read_file";
const MCP_TOOLS = "mcp_.*";

function read(given: Fields, name: string, runtime: Runtime): HookEvent {
  const payload = { session_id: given.sessionId, ...given } as Fields;
  const input = fieldsOf(payload.tool_input);
  const where = cwdOf(runtime, payload.cwd);
  const use = { name: payload.tool_name, input, cwd: where.cwd };
  const event = claudeStyleEvent(EVENTS, payload, name, () => toolCall(TOOLS, MCP_TOOLS, use));
  return {
    ...event,
    cwd: where.cwd,
    // Its terminal keeps the folder that an earlier `cd` left it in.
    cwdIsGuess: where.cwdIsGuess || event.call?.kind === "shell",
    client: "vscode",
    reads: readsIn(use.name === READ_TOOL && name === "PreToolUse", input),
    background: input.isBackground === true || input.mode === "async",
    canAsk: true,
    mute: event.mute || name === "UserPromptSubmit",
  };
}

/** The reason to go on is read from inside `hookSpecificOutput`. */
function reply(verdict: Verdict, name: string): string {
  const { holdTurn: reason, toPerson: systemMessage } = verdict;
  if (!reason) return claudeStyleReply(verdict, name);
  return JSON.stringify({ systemMessage, hookSpecificOutput: { hookEventName: name, decision: "block", reason } });
}

export const vscodeAdapter: Adapter = { events: EVENTS, tools: Object.keys(TOOLS), readTool: READ_TOOL, read, reply };
