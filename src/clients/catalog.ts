// The list of clients. Each has a folder beside this file, and CONTRIBUTING.md says how to add one.

import path from "node:path";
import { UserError } from "../system/errors.ts";
import type { KnownClients } from "../system/runtime.ts";
import { nearest, quoted, shellWord } from "../system/text.ts";
import { claudeCodeAdapter } from "./claude-code/adapter.ts";
import { claudeCode } from "./claude-code/client.ts";
import { claudeCodeSetup } from "./claude-code/setup.ts";
import { filesOf, folderOf } from "./client.ts";
import { clineAdapter } from "./cline/adapter.ts";
import { cline } from "./cline/client.ts";
import { clineSetup } from "./cline/setup.ts";
import { codexAdapter } from "./codex/adapter.ts";
import { codex } from "./codex/client.ts";
import { codexSetup } from "./codex/setup.ts";
import { copilotAdapter } from "./copilot/adapter.ts";
import { copilot } from "./copilot/client.ts";
import { copilotSetup } from "./copilot/setup.ts";
import { cursorAdapter } from "./cursor/adapter.ts";
import { cursor } from "./cursor/client.ts";
import { cursorSetup } from "./cursor/setup.ts";
import { droidAdapter } from "./droid/adapter.ts";
import { droid } from "./droid/client.ts";
import { droidSetup } from "./droid/setup.ts";
import { geminiAdapter } from "./gemini/adapter.ts";
import { gemini } from "./gemini/client.ts";
import { geminiSetup } from "./gemini/setup.ts";
import { kimiAdapter } from "./kimi/adapter.ts";
import { kimi } from "./kimi/client.ts";
import { kimiSetup } from "./kimi/setup.ts";
import { opencode } from "./opencode/client.ts";
import { opencodeSetup } from "./opencode/setup.ts";
import { pi } from "./pi/client.ts";
import { piSetup } from "./pi/setup.ts";
import { qwenAdapter } from "./qwen/adapter.ts";
import { qwen } from "./qwen/client.ts";
import { qwenSetup } from "./qwen/setup.ts";
import type { Client } from "./registration/setup.ts";
import { vscodeAdapter } from "./vscode/adapter.ts";
import { vscode } from "./vscode/client.ts";
import { vscodeSetup } from "./vscode/setup.ts";

/** The hook evaluates a module on its first use, so with these functions a call loads one adapter and no setup. */
export const CLIENTS: readonly Client[] = [
  { ...claudeCode, adapter: () => claudeCodeAdapter, setup: () => claudeCodeSetup },
  { ...codex, adapter: () => codexAdapter, setup: () => codexSetup },
  { ...gemini, adapter: () => geminiAdapter, setup: () => geminiSetup },
  { ...vscode, adapter: () => vscodeAdapter, setup: () => vscodeSetup },
  { ...copilot, adapter: () => copilotAdapter, setup: () => copilotSetup },
  { ...cursor, adapter: () => cursorAdapter, setup: () => cursorSetup },
  { ...qwen, adapter: () => qwenAdapter, setup: () => qwenSetup },
  { ...droid, adapter: () => droidAdapter, setup: () => droidSetup },
  { ...kimi, adapter: () => kimiAdapter, setup: () => kimiSetup },
  { ...cline, adapter: () => clineAdapter, setup: () => clineSetup },
  { ...pi, setup: () => piSetup },
  { ...opencode, setup: () => opencodeSetup },
];

export const findClient = (id: string | undefined): Client | undefined => CLIENTS.find((client) => client.id === id);

/** By its id, or by the name of its program. */
export function clientNamed(word: string): Client {
  const client = CLIENTS.find(({ id, programs }) => [id, ...programs].includes(word.toLowerCase()));
  if (client) return client;
  const ids = CLIENTS.map(({ id }) => id);
  const meant = nearest(word, ids);
  throw new UserError(
    `no client is called ${quoted(word)}`,
    meant ? `Did you mean ${meant}?` : `The clients are ${ids.join(", ")}.`,
  );
}

/** The generic hook takes any name for a client, so an unknown id is made safe to show. */
export const clientTitle = (id: string): string => findClient(id)?.title ?? id.replace(/[^\w .-]/g, "?").slice(0, 30);

export const KNOWN_CLIENTS: KnownClients = {
  titleOf: clientTitle,
  wayInto: (id, root) =>
    findClient(id)?.wayInto?.(JSON.stringify(root)) ??
    `Begin each command with \`cd ${shellWord(root)} &&\`, and give file tools paths in there.`,
  sessionVariables: CLIENTS.flatMap(({ shell }) => shell?.sessionId ?? []),
  registrationFiles: (env, treeRoot) =>
    CLIENTS.flatMap((client) => [
      ...filesOf(client, env),
      ...filesOf(client, env, treeRoot),
      ...(client.serverFile ? [path.join(folderOf(client, env), client.serverFile)] : []),
    ]),
  // A link may lead to a name such as "claude-settings.json", so a file's name need only contain "settings".
  mayBeRegistration: (file) =>
    CLIENTS.flatMap((client) => [client.file, client.otherFiles ?? [], client.serverFile ?? []].flat()).some((name) =>
      path.basename(file).includes(name.replace(/^.*\/|\..*$/g, "")),
    ),
};
