import type { HookEvent } from "../../guard/event.ts";
import type { Call } from "../../predict/call.ts";
import type { Runtime } from "../../system/runtime.ts";
import {
  type Adapter,
  changeCall,
  cwdOf,
  hookRunnerPid,
  isPipeline,
  outputIfFailed,
  readsIn,
  replaceCall,
  systemShellCall,
  type Tools,
  writeCall,
} from "../adapter.ts";
import { CLAUDE_EVENTS, CLAUDE_STYLE_MCP_TOOLS, claudeStyleEvent, claudeStyleReply } from "../claude-style.ts";
import { type Fields, fieldsOf, nameOf, requiredName, textOf } from "../payload.ts";
import { toolCall } from "../tool-call.ts";
import { treeCreation, treeNamed, treeRemoval } from "../worktree-tools.ts";
import { qwen } from "./client.ts";

const TOOLS: Tools = {
  run_shell_command: systemShellCall,
  monitor: systemShellCall,
  edit: (input) => replaceCall(requiredName(input, "file_path"), input.old_string, input.new_string, input.replace_all),
  write_file: (input) => writeCall(requiredName(input, "file_path"), input.content),
  notebook_edit: (input) => changeCall(requiredName(input, "notebook_path")),
};

const READ_TOOL = "read_file";
const WORKTREE_TOOLS = ["enter_worktree", "exit_worktree"];

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const [tool, input] = [textOf(payload.tool_name) ?? "", fieldsOf(payload.tool_input)];
  const { cwd } = cwdOf(runtime, payload.cwd);
  const readCall = (): Call | undefined =>
    WORKTREE_TOOLS.includes(tool)
      ? worktreeCall(tool, input, { ...runtime, cwd })
      : toolCall(TOOLS, CLAUDE_STYLE_MCP_TOOLS, { name: tool, input, cwd });
  // The prompt event also comes after each tool result, with no text.
  const isEcho = name === "UserPromptSubmit" && !nameOf(payload.prompt);
  const event = claudeStyleEvent(isEcho ? {} : CLAUDE_EVENTS, payload, name, readCall);
  const output = textOf(fieldsOf(payload.tool_response).llmContent);
  return {
    ...event,
    ...cwdOf(runtime, payload.cwd, event.call?.kind === "shell" && input.directory),
    client: qwen.id,
    pid: hookRunnerPid(runtime),
    reads: readsIn(tool === READ_TOOL, input),
    failureOutput: textOf(payload.error) ?? outputIfFailed(output),
    background: tool === "monitor" || input.is_background === true || /promoted to background/i.test(output ?? ""),
    canAsk: false,
    unattended: isPipeline(runtime.env),
    mute: event.mute || name === "PreToolUse",
  };
}

/** The client resets no branch, and keeps one that holds commits of its own. */
function worktreeCall(tool: string, input: Fields, runtime: Runtime): Call | undefined {
  const name = nameOf(input.name);
  const root = name && treeNamed(qwen.projectFolder, name, runtime);
  if (!root) return undefined;
  if (tool === "enter_worktree") return treeCreation(root, "-b", runtime);
  const discard = { changes: input.discard_changes === true, commits: false };
  return input.action === "remove" ? treeRemoval(root, discard, runtime) : undefined;
}

export const qwenAdapter: Adapter = {
  events: CLAUDE_EVENTS,
  tools: [...Object.keys(TOOLS), ...WORKTREE_TOOLS],
  readTool: READ_TOOL,
  mcpTools: CLAUDE_STYLE_MCP_TOOLS,
  shell: "bash",
  read,
  reply: claudeStyleReply,
};
