// The client's side of a hook, for running a registration for real: a payload, and a reader of the reply.
import { entryFor, type Fields, fieldsOf, parsePayload, textOf } from "../payload.ts";

export interface SampleCall {
  readonly sessionId: string;
  readonly cwd: string;
  readonly command: string;
  readonly callId: string;
}

export interface Probe {
  /** The client's name for the event. */
  readonly event: string;
  readonly payload: string;
  /** The reason, if the client would stop the call on this output. Throws if it is no reply at all. */
  readonly refusalIn: (stdout: string) => string | undefined;
}

interface Sample {
  readonly events: readonly [before: string, after: string];
  readonly payload: (call: SampleCall, event: string) => Fields;
  readonly decision: (reply: Fields) => readonly [decision: unknown, reason: unknown];
}

const claudeStyle =
  (tool: string): Sample["payload"] =>
  ({ sessionId, cwd, command, callId }, event) => ({
    session_id: sessionId,
    cwd,
    hook_event_name: event,
    tool_name: tool,
    tool_input: { command },
    tool_use_id: callId,
  });

const permission: Sample["decision"] = (reply) => [reply.permissionDecision, reply.permissionDecisionReason];

const CLAUDE: Sample = {
  events: ["PreToolUse", "PostToolUse"],
  payload: claudeStyle("Bash"),
  decision: (reply) => permission(fieldsOf(reply.hookSpecificOutput)),
};

const SAMPLES: Readonly<Record<string, Sample>> = {
  "claude-code": CLAUDE,
  codex: CLAUDE,
  gemini: {
    events: ["BeforeTool", "AfterTool"],
    payload: claudeStyle("run_shell_command"),
    decision: (reply) => [reply.decision, reply.reason],
  },
  copilot: {
    events: ["preToolUse", "postToolUse"],
    payload: ({ sessionId, cwd, command }) => ({ sessionId, cwd, toolName: "bash", toolArgs: { command } }),
    decision: permission,
  },
  cursor: {
    events: ["preToolUse", "postToolUse"],
    payload: (call, event) => ({ ...claudeStyle("Shell")(call, event), conversation_id: call.sessionId }),
    decision: (reply) => [reply.permission, reply.agent_message],
  },
};

/** The start or the end of a shell call. Undefined for a client that loads a module and runs no hook. */
export function probeOf(client: string, call: SampleCall, moment: "before" | "after" = "before"): Probe | undefined {
  const sample = entryFor(SAMPLES, client);
  if (!sample) return undefined;
  const event = sample.events[moment === "before" ? 0 : 1];
  const refusalIn = (stdout: string): string | undefined => {
    // A line for the person may come first.
    const [decision, reason] = sample.decision(parsePayload(stdout.trim().split("\n").at(-1) || "{}"));
    return decision === "deny" || decision === "ask" ? (textOf(reason) ?? "") : undefined;
  };
  return { event, payload: JSON.stringify(sample.payload(call, event)), refusalIn };
}
