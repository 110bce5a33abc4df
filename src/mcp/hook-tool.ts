// The hook without a process start. Claude Code fills in a template for each field, and templates give only text.

import { answerHook } from "../clients/hook.ts";
import type { Fields } from "../clients/payload.ts";
import type { Runtime } from "../system/runtime.ts";

/** The fields that are not text in a payload. */
const STRUCTURED = ["tool_input", "tool_response", "stop_hook_active"];

/** The payload that a spawned hook would have read. */
export function payloadFrom(filledIn: Fields): Fields {
  const present = Object.entries(filledIn).filter(([, value]) => value !== "");
  return Object.fromEntries(present.map(([name, value]) => [name, STRUCTURED.includes(name) ? parsed(value) : value]));
}

function parsed(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    // A tool's response may be plain text.
    return value;
  }
}

/** The process is always the server's own client, whatever the payload or an inherited variable says. */
export function answerResident(payload: Fields, runtime: Runtime, clientPid: number, attended?: string): string {
  const isPrintMode = runtime.env.CLAUDE_CODE_ENTRYPOINT === "sdk-cli";
  const given = { CLAUDE_PID: String(clientPid), CLAUDE_CODE_SESSION_ATTENDED: attended ?? (isPrintMode ? "0" : "1") };
  return answerHook("claude-code", JSON.stringify(payload), { ...runtime, env: { ...runtime.env, ...given } });
}
