import path from "node:path";
import type { Env } from "../../system/runtime.ts";
import { folderOf } from "../client.ts";
import { fieldsOf, nameOf } from "../payload.ts";
import { fieldsIn } from "../registration/find.ts";
import { pluginLoader } from "../registration/plugin-loader.ts";
import type { ClientSetup, Registration } from "../registration/setup.ts";
import { pi } from "./client.ts";

export const piSetup: ClientSetup = {
  editor: pluginLoader(pi.id, "async (pi) => (await load())?.(pi)"),
  standIn: `async (plugin, { sessionId, cwd, command, callId }) => {
    const handlers = {};
    await plugin({ on: (name, handler) => (handlers[name] = handler), registerCommand: () => {} });
    const context = { cwd, hasUI: false, sessionManager: { getSessionId: () => sessionId } };
    const call = { toolName: "bash", toolCallId: callId, input: { command } };
    return handlers.tool_call && ((await handlers.tool_call(call, context))?.reason ?? "");
  }`,
  oldest: { version: "1.10.0" },
  unguarded: "with --no-extensions",
  afterwards: "Type /reload in running sessions.",
  afterwardsInProject: "Trust the project and start at its root. `pi -p` needs --approve.",
  sessionVariables: /^PI_SESSION/,
  packages: installedPackages,
};

function installedPackages(env: Env): Registration[] {
  const file = path.join(folderOf(pi, env), "settings.json");
  const { packages } = fieldsIn(file);
  return (Array.isArray(packages) ? packages : [])
    .flatMap((entry) => nameOf(entry) ?? nameOf(fieldsOf(entry).source) ?? [])
    .filter((source) => /(^|[\\/:])cotenant(\.git)?(@[^\\/]*)?[\\/]?$/.test(source))
    .map((source) => ({ scope: "user", file, hooks: [], packageRoot: path.resolve(path.dirname(file), source) }));
}
