import { canonical } from "../../base/paths.ts";
import type { Env, Runtime } from "../../base/runtime.ts";
import { shellLine } from "../../base/text.ts";
import type { Call } from "../../effects/call.ts";
import { treeAt } from "../../git/trees.ts";
import type { HookEvent } from "../../guard/event.ts";
import type { Verdict } from "../../guard/verdict.ts";
import {
  type Adapter,
  changeCall,
  type EventTypes,
  hookRunnerPid,
  isStopped,
  refusalOf,
  shellCall,
  sourceOf,
  type Tools,
  typeAndCall,
  writeCall,
} from "../adapter.ts";
import { entryFor, type Fields, fieldsOf, listOf, nameOf, pidOf, required, requiredName, textOf } from "../payload.ts";

export const CLAUDE_EVENTS: EventTypes = {
  SessionStart: "session-start",
  UserPromptSubmit: "prompt",
  PreToolUse: "before-call",
  PostToolUse: "after-call",
  PostToolUseFailure: "after-call",
  SubagentStart: "subagent-start",
  SubagentStop: "subagent-stop",
  Stop: "turn-end",
  SessionEnd: "session-end",
};

const TOOLS: Tools = {
  Bash: (input) => shellCall(required(input, "command")),
  PowerShell: (input) => shellCall(required(input, "command"), "powershell"),
  // It can also watch a socket, with no command.
  Monitor: ({ command }) => (typeof command === "string" ? shellCall(command) : undefined),
  Edit: (input) =>
    // An empty text to replace makes a new file.
    input.old_string === ""
      ? writeCall(requiredName(input, "file_path"), input.new_string)
      : changeCall(requiredName(input, "file_path"), replacementIn(input)),
  MultiEdit: (input) => changeCall(requiredName(input, "file_path"), ...listOf(input.edits).map(replacementIn)),
  Write: (input) => writeCall(requiredName(input, "file_path"), input.content),
  NotebookEdit: (input) => changeCall(requiredName(input, "notebook_path")),
};

const WORKTREE_TOOLS = ["EnterWorktree", "ExitWorktree"];

export const CLAUDE_TOOL_NAMES: readonly string[] = [...Object.keys(TOOLS), ...WORKTREE_TOOLS];

/** The events whose reply can carry text to the model. */
const HEARD = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "SubagentStart"];

const replacementIn = (edit: Fields): unknown[] => [edit.old_string, edit.new_string, edit.replace_all];

function read(payload: Fields, name: string, runtime: Runtime): HookEvent {
  const cwd = nameOf(payload.cwd) ?? runtime.cwd;
  const input = fieldsOf(payload.tool_input);
  const readCall = (): Call | undefined =>
    payload.tool_name === "ExitWorktree"
      ? treeRemoval(payload, cwd, runtime.env)
      : entryFor(TOOLS, payload.tool_name)?.(input);
  const pid = pidOf(runtime.env.CLAUDE_PID);
  const step = claudeStyleStep(CLAUDE_EVENTS, payload, name, readCall);
  return {
    ...step,
    client: "claude-code",
    pid: pid ?? hookRunnerPid(),
    soleSession: pid !== undefined,
    cwd,
    background: step.call && runsOn(payload, input),
    movedHome: name === "PostToolUse" && WORKTREE_TOOLS.includes(textOf(payload.tool_name) ?? ""),
    canAsk: true,
    unattended: isUnattended(payload, runtime.env),
    mute: !HEARD.includes(name),
  };
}

type Step = Pick<
  HookEvent,
  "type" | "call" | "callId" | "sessionId" | "agentId" | "agentType" | "source" | "prompt" | "cannotHold"
>;

/** The fields that other clients have copied from Claude Code's payload. */
export function claudeStyleStep(
  types: EventTypes,
  payload: Fields,
  name: string,
  readCall: () => Call | undefined,
): Step {
  // A compaction reports a start, but the conversation goes on.
  const step = typeAndCall(payload.source === "compact" ? {} : types, name, readCall);
  return {
    ...step,
    sessionId: requiredName(payload, "session_id"),
    agentId: nameOf(payload.agent_id),
    agentType: nameOf(payload.agent_type),
    source: sourceOf(step.type, payload.source ?? payload.reason),
    prompt: step.type === "prompt" ? textOf(payload.prompt) : undefined,
    callId: nameOf(payload.tool_use_id),
    cannotHold: payload.stop_hook_active === true,
  };
}

/** The person, or a time limit, can also send a running command to the background. */
const runsOn = (payload: Fields, input: Fields): boolean =>
  payload.tool_name === "Monitor" ||
  input.run_in_background === true ||
  nameOf(fieldsOf(payload.tool_response).backgroundTaskId) !== undefined;

const isUnattended = (payload: Fields, env: Env): boolean =>
  payload.permission_mode === "dontAsk" || env.CLAUDE_CODE_SESSION_ATTENDED === "0";

/** Leaving a worktree with `remove` does what these commands do. Once it has run, `cwd` is no longer that tree. */
function treeRemoval(payload: Fields, cwd: string, env: Env): Call | undefined {
  const input = fieldsOf(payload.tool_input);
  if (input.action !== "remove") return undefined;
  const root = nameOf(fieldsOf(payload.tool_response).worktreePath) ?? treeAt(canonical(cwd), env)?.root;
  if (root === undefined) return undefined;
  const force = input.discard_changes === true ? ["--force"] : [];
  const unlock = shellLine(["git", "worktree", "unlock", root]);
  return shellCall(`${unlock}; ${shellLine(["git", "worktree", "remove", ...force, root])}`);
}

/** Never `allow`, which would skip the person's own permission prompt. */
export function claudeStyleReply(verdict: Verdict, name: string): string {
  const { level, reason, context, toPerson, holdTurn } = verdict;
  const specific =
    name === "PreToolUse" && isStopped(verdict)
      ? level === "ask"
        ? { permissionDecision: "ask", permissionDecisionReason: reason, additionalContext: context }
        : { permissionDecision: "deny", permissionDecisionReason: refusalOf(verdict) }
      : context && HEARD.includes(name) && { additionalContext: context };
  return JSON.stringify({
    ...(holdTurn ? { decision: "block", reason: holdTurn } : {}),
    systemMessage: toPerson,
    ...(specific ? { hookSpecificOutput: { hookEventName: name, ...specific } } : {}),
  });
}

export const claudeCode: Adapter = { read, reply: claudeStyleReply };
