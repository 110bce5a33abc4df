// One hook call, from a client's payload to its reply.

import { handleEvent, handleFailure, isSwitchedOff } from "../guard/pipeline.ts";
import { messageOf, UserError } from "../system/errors.ts";
import type { Env, Runtime } from "../system/runtime.ts";
import { quoted } from "../system/text.ts";
import type { Adapter } from "./adapter.ts";
import { CLIENTS, findClient, KNOWN_CLIENTS } from "./catalog.ts";
import { genericAdapter } from "./generic/adapter.ts";
import { eventNameIn, type Fields, nameOf, parsePayload } from "./payload.ts";

/** A runtime to which these functions add the clients. The hook's launcher is built without the catalog. */
type Process = Omit<Runtime, "clients">;

export const HOOK_CLIENTS = [...CLIENTS.filter(({ adapter }) => adapter).map(({ id }) => id), "generic"];

export function adapterFor(client: string | undefined): Adapter {
  const adapter = client === "generic" ? genericAdapter : findClient(client)?.adapter?.();
  if (adapter) return adapter;
  throw new UserError(
    client === undefined ? "`hook` needs the name of a client" : `there is no hook for ${quoted(client)}`,
    `Use \`cotenant hook CLIENT [EVENT]\`, where CLIENT is one of ${HOOK_CLIENTS.join(", ")}.`,
  );
}

/** Gives a valid reply to any payload. `eventName` is for a payload that names no event. Throws only for an unknown client. */
export function answerHook(client: string, payload: string, process: Process, eventName?: string): string {
  const runtime = { ...process, clients: KNOWN_CLIENTS };
  let adapter = adapterFor(client);
  let fields: Fields = {};
  let name = eventName ?? "";
  try {
    fields = parsePayload(payload);
    name = eventNameIn(fields) ?? name;
    adapter = senderOf(client, fields, runtime.env);
    return adapter.reply(handleEvent(adapter.read(fields, name, runtime), { ...runtime, shell: adapter.shell }), name);
  } catch (error) {
    return adapter.reply(handleFailure(error, { ...runtime, cwd: nameOf(fields.cwd) ?? runtime.cwd }), name);
  }
}

/** The reply when stdin could not be read. A call that is too large to read may be anything, and is stopped. */
export function answerFailure(
  client: string,
  error: unknown,
  process: Process,
  eventName = "",
  tooLarge = false,
): string {
  const runtime = { ...process, clients: KNOWN_CLIENTS };
  const adapter = adapterFor(client);
  const verdict = handleFailure(error, runtime);
  const stops = tooLarge && adapter.events[eventName] === "before-call" && !isSwitchedOff(runtime);
  const reason = `cotenant blocked this call: ${messageOf(error)}, so it cannot be judged. Do it in smaller steps. (rule unknown-state)`;
  return adapter.reply(stops ? { ...verdict, level: "block", reason } : verdict, eventName);
}

/** The adapter of the client that really sent a payload to the hook of `owner`. If several could have, the last row wins. */
export function senderOf(owner: string, payload: Fields, env: Env): Adapter {
  const adapter = CLIENTS.findLast(({ isSender }) => isSender?.(owner, payload, env))?.adapter?.();
  return adapter ? { ...adapter, reply: adapter.replyToOthersHook ?? adapter.reply } : adapterFor(owner);
}
