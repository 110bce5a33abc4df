// A project's registration came with the clone, and may say anything. It is run only if it is word for word what
// `install --project` writes, or if the person has trusted it as it is now.

import { CLIENTS } from "../../clients/catalog.ts";
import { textOf } from "../../clients/payload.ts";
import { registrationsOf } from "../../clients/registration/find.ts";
import { expectedHooks } from "../../clients/registration/hooks.ts";
import type { Client, Hook, HookFormat, Registration } from "../../clients/registration/setup.ts";
import type { LoadedConfig } from "../../config/config.ts";
import { Trust } from "../../config/trust.ts";
import { unique } from "../../system/collections.ts";
import type { Runtime } from "../../system/runtime.ts";
import { shellLine } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";

const KEY = "hooks";

/** The line that the client runs on this system. Undefined for a hook that is no command. */
export function commandOf({ handler }: Hook, { commandKey, windowsKey = commandKey }: HookFormat): string | undefined {
  const command = textOf(
    process.platform === "win32" ? (handler[windowsKey] ?? handler[commandKey]) : handler[commandKey],
  );
  return command && Array.isArray(handler.args) ? shellLine([command, ...handler.args.map(String)]) : command;
}

/** What a registration would run that `install` does not write. */
export function customCode({ env }: Runtime, client: Client, { scope, file, hooks }: Registration): string[] {
  const { format, editor } = client.setup();
  if (!format) {
    const source = readTextFile(file).replaceAll("\r\n", "\n");
    return source === editor.add(undefined, { hooks: [] }).text ? [] : [source];
  }
  const commandsOf = (some: readonly Hook[]): string[] => unique(some.flatMap((hook) => commandOf(hook, format) ?? []));
  const own = commandsOf(expectedHooks(client, { scope, env, platform: process.platform }));
  return commandsOf(hooks).filter((command) => !own.includes(command));
}

/** The project's registrations that wait for `cotenant trust`, in the form that `trustSettings` takes. */
export const untrustedHooks = (runtime: Runtime, treeRoot: string | undefined): LoadedConfig["untrusted"] =>
  CLIENTS.flatMap((client) =>
    registrationsOf(client, runtime.env, treeRoot)
      .found.filter(({ scope }) => scope === "project")
      .map((registration) => ({ file: registration.file, key: KEY, value: customCode(runtime, client, registration) }))
      .filter(({ file, value }) => value.length > 0 && !new Trust(runtime, file).covers(KEY, value)),
  );
