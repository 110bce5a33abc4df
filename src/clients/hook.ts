// One hook call, from a client's payload to its reply.

import { handleEvent, handleFailure, isSwitchedOff } from "../guard/pipeline.ts";
import { messageOf, UserError } from "../system/errors.ts";
import type { Env, Runtime } from "../system/runtime.ts";
import { quoted } from "../system/text.ts";
import type { Adapter } from "./adapter.ts";
import { claudeCode } from "./adapters/claude-code.ts";
import { claudeStyleReply } from "./adapters/claude-style.ts";
import { codex } from "./adapters/codex.ts";
import { copilot } from "./adapters/copilot.ts";
import { cursor } from "./adapters/cursor.ts";
import { gemini } from "./adapters/gemini.ts";
import { generic } from "./adapters/generic.ts";
import { entryFor, type Fields, nameOf, parsePayload } from "./payload.ts";

const ADAPTERS: Readonly<Record<string, Adapter>> = {
  "claude-code": claudeCode,
  codex,
  gemini,
  copilot,
  cursor,
  generic,
};

export const HOOK_CLIENTS: readonly string[] = Object.keys(ADAPTERS);

export function adapterFor(client: string | undefined): Adapter {
  const adapter = entryFor(ADAPTERS, client);
  if (adapter) return adapter;
  throw new UserError(
    client === undefined ? "`hook` needs the name of a client" : `there is no hook for ${quoted(client)}`,
    `Use \`cotenant hook CLIENT [EVENT]\`, where CLIENT is one of ${HOOK_CLIENTS.join(", ")}.`,
  );
}

/** Gives a valid reply to any payload. `eventName` is for one that names no event. Throws only for an unknown client. */
export function answerHook(client: string, payload: string, runtime: Runtime, eventName?: string): string {
  let adapter = adapterFor(client);
  let fields: Fields = {};
  let name = eventName ?? "";
  try {
    fields = parsePayload(payload);
    name = nameOf(fields.hook_event_name) ?? name;
    adapter = speakerOf(client, fields, runtime.env);
    return adapter.reply(handleEvent(adapter.read(fields, name, runtime), runtime), name);
  } catch (error) {
    return adapter.reply(handleFailure(error, { ...runtime, cwd: nameOf(fields.cwd) ?? runtime.cwd }), name);
  }
}

/** The reply when the payload itself could not be had. A call that is too large to read may be anything, and is stopped. */
export function answerFailure(
  client: string,
  error: unknown,
  runtime: Runtime,
  eventName = "",
  tooLarge = false,
): string {
  const adapter = adapterFor(client);
  const verdict = handleFailure(error, runtime);
  const stops = tooLarge && adapter.events[eventName] === "before-call" && !isSwitchedOff(runtime);
  const reason = `cotenant blocked this call: ${messageOf(error)}, so it cannot be judged. Do it in smaller steps. (rule unknown-state)`;
  return adapter.reply(stops ? { ...verdict, level: "block", reason } : verdict, eventName);
}

/**
 * The adapter of the client that really sent this: others run Claude Code's hooks as well as their own. A variable
 * alone proves nothing, since one client may have been started from another's shell.
 */
export function speakerOf(client: string, payload: Fields, env: Env): Adapter {
  if (client !== "claude-code") return adapterFor(client);
  if ("cursor_version" in payload) return cursor;
  if (env.COPILOT_CLI && "timestamp" in payload) return { ...copilot, reply: claudeStyleReply };
  // Codex loads Claude Code's plugins, and names their folder in two ways.
  return env.PLUGIN_ROOT && env.PLUGIN_ROOT === env.CLAUDE_PLUGIN_ROOT ? codex : claudeCode;
}
