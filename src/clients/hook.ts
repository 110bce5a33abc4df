// One hook call, from a client's payload to its reply.
import { UserError } from "../base/errors.ts";
import type { Runtime } from "../base/runtime.ts";
import { quoted } from "../base/text.ts";
import { handleEvent, handleFailure } from "../guard/pipeline.ts";
import type { Adapter } from "./adapter.ts";
import { claudeCode } from "./adapters/claude-code.ts";
import { entryFor, type Fields, nameOf, parsePayload } from "./payload.ts";

const ADAPTERS: Readonly<Record<string, Adapter>> = {
  "claude-code": claudeCode,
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
  const adapter = adapterFor(client);
  let fields: Fields = {};
  let name = eventName ?? "";
  try {
    fields = parsePayload(payload);
    name = nameOf(fields.hook_event_name) ?? name;
    return adapter.reply(handleEvent(adapter.read(fields, name, runtime), runtime), name, fields);
  } catch (error) {
    return adapter.reply(handleFailure(error, { ...runtime, cwd: nameOf(fields.cwd) ?? runtime.cwd }), name, fields);
  }
}

/** The reply when the payload itself could not be had. */
export const answerFailure = (client: string, error: unknown, runtime: Runtime, eventName = ""): string =>
  adapterFor(client).reply(handleFailure(error, runtime), eventName, {});
