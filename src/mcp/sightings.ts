// Subagents share their client's server, so only the hook that saw a tool call start knows whose it is.
import { type Fields, nameOf } from "../clients/payload.ts";

export interface Sighting {
  readonly sessionId: string;
  readonly agentId?: string;
  readonly cwd?: string;
  /** For a client whose sessions have no process to be known by. */
  readonly client?: string;
}

/** Codex names the conversation beside each call's arguments, where its model cannot write. */
export function sightingByCodex(meta: Fields = {}): Sighting | undefined {
  const [sessionId, threadId] = [nameOf(meta.sessionId), nameOf(meta.threadId)];
  if (!sessionId || !threadId) return undefined;
  return { client: "codex", sessionId, agentId: threadId === sessionId ? undefined : threadId };
}

/** A call that the person turns down never arrives, so the oldest are forgotten. */
const MOST_KEPT = 256;

export class Sightings {
  private readonly byCall = new Map<string, Sighting>();

  note(payload: Fields): void {
    const [callId, sessionId] = [nameOf(payload.tool_use_id), nameOf(payload.session_id)];
    const startsTool = payload.hook_event_name === "PreToolUse" && nameOf(payload.tool_name)?.startsWith("mcp__");
    if (!startsTool || !callId || !sessionId) return;
    this.byCall.set(callId, { sessionId, agentId: nameOf(payload.agent_id), cwd: nameOf(payload.cwd) });
    const [oldest = ""] = this.byCall.keys();
    if (this.byCall.size > MOST_KEPT) this.byCall.delete(oldest);
  }

  take(callId = ""): Sighting | undefined {
    const sighting = this.byCall.get(callId);
    this.byCall.delete(callId);
    return sighting;
  }
}
