// The client's side of a hook call, for running a registration for real.
import { type Fields, fieldsOf, parsePayload, textOf } from "../payload.ts";
import type { HookSetup, SampleCall } from "./setup.ts";

export const claudeStylePayload = (tool: string, { sessionId, cwd, command, callId }: SampleCall): Fields => ({
  session_id: sessionId,
  cwd,
  tool_name: tool,
  tool_input: { command },
  tool_use_id: callId,
});

export const claudeStyleSample = (shellTool: string): HookSetup["sample"] => ({
  event: "PreToolUse",
  payload: (call) => claudeStylePayload(shellTool, call),
  decision: ({ hookSpecificOutput }) => {
    const { permissionDecision, permissionDecisionReason } = fieldsOf(hookSpecificOutput);
    return [permissionDecision, permissionDecisionReason];
  },
});

/** A hook's command line may use these variables. Other clients have copied them from Claude Code. */
export const hookVariables = (projectFolder: string, packageRoot?: string): Record<string, string | undefined> => ({
  CLAUDE_PROJECT_DIR: projectFolder,
  CLAUDE_PLUGIN_ROOT: packageRoot,
});

/** The payload for a shell call. By default it is for the event that comes before the call. */
export function samplePayload({ format, sample }: HookSetup, call: SampleCall, event = sample.event): string {
  return JSON.stringify({ ...sample.payload(call), ...(format.namesEvent ? {} : { hook_event_name: event }) });
}

/** The reason, if the client would stop the call on this output. Throws if the output is no reply at all. */
export function refusalIn({ format, sample }: HookSetup, stdout: string): string | undefined {
  // Only the clients with ungrouped hooks accept a line for the person before the reply.
  const reply = format.grouped ? stdout.trim() : stdout.trim().split("\n").at(-1);
  const [decision, reason] = sample.decision(parsePayload(reply || "{}"));
  return decision === "deny" || decision === "ask" ? (textOf(reason) ?? "") : undefined;
}
