import { type ClientFacts, inHome } from "../client.ts";

export const claudeCode: ClientFacts = {
  id: "claude-code",
  title: "Claude Code",
  programs: ["claude"],
  userFolder: (env) => env.CLAUDE_CONFIG_DIR || inHome(env, ".claude"),
  projectFolder: ".claude",
  file: "settings.json",
  otherFiles: ["settings.local.json"],
  // Claude Code loads a skill that has a manifest as a plugin, so no more of the user's files need editing.
  serverFile: "skills/cotenant/.claude-plugin/plugin.json",
  wayInto: (folder) =>
    `Now call the EnterWorktree tool with path ${folder}. Without that your shell goes back to the old tree.`,
  shell: { sessionId: "CLAUDE_CODE_SESSION_ID", pid: "CLAUDE_PID" },
};
