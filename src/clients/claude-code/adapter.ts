import type { HookEvent } from "../../guard/event.ts";
import type { Call } from "../../predict/call.ts";
import { orUndefined } from "../../system/errors.ts";
import { currentTree } from "../../system/git/trees.ts";
import { lstat } from "../../system/paths.ts";
import type { Env, Runtime } from "../../system/runtime.ts";
import {
  type Adapter,
  changeCall,
  cwdOf,
  hookRunnerPid,
  readsIn,
  replaceCall,
  shellCall,
  type Tools,
  writeCall,
} from "../adapter.ts";
import { CLAUDE_EVENTS, CLAUDE_STYLE_MCP_TOOLS, claudeStyleEvent, claudeStyleReply } from "../claude-style.ts";
import { withHomePaths } from "../paths.ts";
import { type Fields, fieldsOf, listOf, nameOf, pidOf, requiredName, textOf } from "../payload.ts";
import { toolCall } from "../tool-call.ts";
import { treeCreation, treeNamed, treeRemoval } from "../worktree-tools.ts";
import { claudeCode } from "./client.ts";
import { noteMcpCaller, takeMcpCaller } from "./mcp-calls.ts";

const TOOLS: Tools = {
  Bash: shellCall,
  PowerShell: (input) => shellCall(input, "powershell"),
  // Monitor can also watch a socket, with no command.
  Monitor: ({ command }) => (typeof command === "string" ? shellCall({ command }) : undefined),
  Edit: (input) => replaceCall(requiredName(input, "file_path"), input.old_string, input.new_string, input.replace_all),
  MultiEdit: (input) => changeCall(requiredName(input, "file_path"), ...listOf(input.edits).map(replacementIn)),
  Write: (input) => writeCall(requiredName(input, "file_path"), input.content),
  NotebookEdit: (input) => changeCall(requiredName(input, "notebook_path")),
};

const READ_TOOL = "Read";
const WORKTREE_TOOLS = ["EnterWorktree", "ExitWorktree"];

const replacementIn = (edit: Fields): unknown[] => [edit.old_string, edit.new_string, edit.replace_all];

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const where = cwdOf(runtime, payload.cwd);
  const input = fieldsOf(payload.tool_input);
  const isWorktreeTool = WORKTREE_TOOLS.includes(textOf(payload.tool_name) ?? "");
  const readCall = (): Call | undefined =>
    isWorktreeTool
      ? worktreeCall(payload, { ...where, env: runtime.env })
      : toolCall(TOOLS, CLAUDE_STYLE_MCP_TOOLS, { name: payload.tool_name, input, cwd: where.cwd });
  const pid = pidOf(runtime.env.CLAUDE_PID);
  const event = claudeStyleEvent(CLAUDE_EVENTS, payload, name, readCall);
  const { sessionId, agentId, callId } = event;
  if (name === "PreToolUse" && callId && /^mcp__.*cotenant/.test(textOf(payload.tool_name) ?? ""))
    orUndefined(() => noteMcpCaller(runtime.env, callId, { sessionId, agentId, cwd: where.cwd }));
  return {
    ...withHomePaths({ ...event, reads: readsIn(payload.tool_name === READ_TOOL, input) }, runtime.env),
    client: "claude-code",
    pid: pid ?? hookRunnerPid(runtime),
    soleSession: pid !== undefined,
    ...where,
    background: event.call && isInBackground(payload, input),
    failureOutput: name === "PostToolUseFailure" ? textOf(payload.error) : undefined,
    succeeded: name === "PostToolUse",
    movedHome: name === "PostToolUse" && isWorktreeTool,
    shellScript: name === "SessionStart" ? nameOf(runtime.env.CLAUDE_ENV_FILE) : undefined,
    canAsk: true,
    unattended: isUnattended(payload, runtime.env),
    // To enter a tree anywhere else the client needs a person's approval.
    treesIn: isUnattended(payload, runtime.env) ? ".claude/worktrees" : undefined,
  };
}

/** The person, or a time limit, can also send a running command to the background. */
const isInBackground = (payload: Fields, input: Fields): boolean =>
  payload.tool_name === "Monitor" ||
  input.run_in_background === true ||
  nameOf(fieldsOf(payload.tool_response).backgroundTaskId) !== undefined;

/** The client sets the variable to 0 under `-p`. */
const isUnattended = (payload: Fields, env: Env): boolean =>
  payload.permission_mode === "dontAsk" || env.CLAUDE_CODE_SESSION_ATTENDED === "0";

/** After the call, only the response names the tree. */
function worktreeCall(payload: Fields, place: Pick<Runtime, "cwd" | "env">): Call | undefined {
  const input = fieldsOf(payload.tool_input);
  const reported = nameOf(fieldsOf(payload.tool_response).worktreePath);
  if (payload.tool_name === "ExitWorktree") {
    const root = input.action === "remove" ? (reported ?? currentTree(place)?.root) : undefined;
    const discards = input.discard_changes === true;
    return root === undefined ? undefined : treeRemoval(root, { changes: discards, commits: discards }, place);
  }
  const name = nameOf(input.name);
  const root = name && treeNamed(claudeCode.projectFolder, name, place);
  // A tree that is there already is only entered.
  const isNew = root && (payload.hook_event_name !== "PreToolUse" || !lstat(root));
  return isNew ? treeCreation(root, "-B", place) : undefined;
}

export const claudeCodeAdapter: Adapter = {
  events: CLAUDE_EVENTS,
  tools: [...Object.keys(TOOLS), ...WORKTREE_TOOLS],
  readTool: READ_TOOL,
  mcpTools: CLAUDE_STYLE_MCP_TOOLS,
  read,
  reply: claudeStyleReply,
  mcpCaller: (meta, env) => takeMcpCaller(meta, env),
};
