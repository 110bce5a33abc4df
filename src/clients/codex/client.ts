import { type ClientFacts, inHome } from "../client.ts";

export const codex: ClientFacts = {
  id: "codex",
  title: "Codex",
  programs: ["codex"],
  userFolder: (env) => env.CODEX_HOME || inHome(env, ".codex"),
  wayInto: (folder) => `Give each command the workdir ${folder} from now on, and each patch full paths in there.`,
  projectFolder: ".codex",
  file: "hooks.json",
  otherFiles: ["config.toml"],
  shell: { sessionId: "CODEX_SESSION_ID", agentId: "CODEX_THREAD_ID" },
  // Codex loads Claude Code's plugins, and puts a plugin's folder in two variables.
  isSender: (owner, _, env) =>
    owner === "claude-code" && !!env.PLUGIN_ROOT && env.PLUGIN_ROOT === env.CLAUDE_PLUGIN_ROOT,
};
