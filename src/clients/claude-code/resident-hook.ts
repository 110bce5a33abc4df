// The hook without a process start: Claude Code calls the unlisted tool `hook` of `cotenant mcp`.

import { orUndefined } from "../../system/errors.ts";
import type { Runtime } from "../../system/runtime.ts";
import type { McpCaller } from "../adapter.ts";
import { answerHook } from "../hook.ts";
import { type Fields, nameOf } from "../payload.ts";
import { Standby } from "./standby.ts";

/** Claude Code puts this in the `_meta` of each call that its model makes, and of none that a hook makes. */
const MODEL_CALL = "claudecode/toolUseId";

/** Claude Code fills in a template for each field of the payload, which gives only text. These fields hold JSON. */
const STRUCTURED = ["tool_input", "tool_response", "stop_hook_active"];

/** A call that the person turns down never arrives, so the oldest callers are forgotten. */
const MOST_CALLERS = 256;

export const isModelCall = (meta: Fields): boolean => nameOf(meta[MODEL_CALL]) !== undefined;

export class ResidentHook {
  /** By the id of a call of an MCP tool. Subagents share the server, so only the call's hook shows which one calls. */
  private readonly callers = new Map<string, McpCaller>();
  private readonly standby: Standby | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly clientPid: number,
  ) {
    // Only a plugin has command hooks that wait for the server.
    this.standby = runtime.env.CLAUDE_PLUGIN_ROOT ? new Standby(runtime.env, clientPid) : undefined;
  }

  /** The event always counts as one of the server's own client, whatever the payload or an inherited variable says. */
  answer(input: Fields): string {
    const { runtime, standby } = this;
    const payload = payloadFrom(input);
    this.noteCaller(payload);
    standby?.listenFor(nameOf(payload.session_id) ?? "");
    const attended = standby?.attended ?? (runtime.env.CLAUDE_CODE_ENTRYPOINT === "sdk-cli" ? "0" : "1");
    const env = { ...runtime.env, CLAUDE_PID: String(this.clientPid), CLAUDE_CODE_SESSION_ATTENDED: attended };
    return answerHook("claude-code", JSON.stringify(payload), { ...runtime, env });
  }

  takeCaller(meta: Fields): McpCaller | undefined {
    const callId = nameOf(meta[MODEL_CALL]) ?? "";
    const caller = this.callers.get(callId);
    this.callers.delete(callId);
    return caller;
  }

  close(): void {
    this.standby?.close();
  }

  private noteCaller(payload: Fields): void {
    const [callId, sessionId] = [nameOf(payload.tool_use_id), nameOf(payload.session_id)];
    const startsTool = payload.hook_event_name === "PreToolUse" && nameOf(payload.tool_name)?.startsWith("mcp__");
    if (!startsTool || !callId || !sessionId) return;
    this.callers.set(callId, { sessionId, agentId: nameOf(payload.agent_id), cwd: nameOf(payload.cwd) });
    const [oldest = ""] = this.callers.keys();
    if (this.callers.size > MOST_CALLERS) this.callers.delete(oldest);
  }
}

/** The payload that a spawned hook would have read. */
function payloadFrom(filledIn: Fields): Fields {
  const present = Object.entries(filledIn).filter(([, value]) => value !== "");
  return Object.fromEntries(present.map(([name, value]) => [name, STRUCTURED.includes(name) ? parsed(value) : value]));
}

/** A tool's response may be plain text. */
const parsed = (value: unknown): unknown =>
  (typeof value === "string" ? orUndefined(() => JSON.parse(value)) : undefined) ?? value;
