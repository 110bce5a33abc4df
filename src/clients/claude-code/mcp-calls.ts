// Subagents share one MCP server, and a request names only its call. So the hook before that call notes who makes it.

import { CALL_PLACES } from "../../guard/repo-notes.ts";
import { shortHash } from "../../system/hash.ts";
import { userFolder } from "../../system/paths.ts";
import type { Env } from "../../system/runtime.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { State } from "../../system/state/state.ts";
import type { McpCaller } from "../adapter.ts";
import { type Fields, nameOf } from "../payload.ts";

const noteFor = (callId: string): string => `${CALL_PLACES}/mcp-${shortHash(callId)}.json`;

export function noteMcpCaller(env: Env, callId: string, caller: McpCaller): void {
  new State(userFolder("state", env)).write(noteFor(callId), caller);
}

export function takeMcpCaller(meta: Fields, env: Env): McpCaller | undefined {
  const [state, callId] = [new State(userFolder("state", env)), nameOf(meta["claudecode/toolUseId"])];
  const caller = callId ? state.read(noteFor(callId), shapeOf<McpCaller>({ sessionId: "string" })) : undefined;
  if (callId && caller) state.remove(noteFor(callId));
  return caller;
}
