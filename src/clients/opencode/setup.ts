import { pluginLoader } from "../registration/plugin-loader.ts";
import type { ClientSetup } from "../registration/setup.ts";
import { opencode } from "./client.ts";

const EXPORTED = `{
  id: "cotenant",
  server: async (host) => (await load())?.server(host) ?? {},
  setup: async (host) => (await load())?.setup(host),
}`;

export const opencodeSetup: ClientSetup = {
  editor: pluginLoader(opencode.id, EXPORTED),
  standIn: `async (plugin, { sessionId, cwd, command, callId }) => {
    const hooks = await plugin.server({ directory: cwd, worktree: cwd, client: { tui: { showToast: async () => {} } } });
    const call = { tool: "bash", sessionID: sessionId, callID: callId };
    return hooks["tool.execute.before"]?.(call, { args: { command } }).then(() => "", (error) => error.message);
  }`,
  oldest: { version: "1.19.5" },
  unguarded: "with --pure",
  afterwards: "Restart it, and its background service if it has one.",
};
