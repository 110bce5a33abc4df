import { type ClientFacts, inHome } from "../client.ts";

export const qwen: ClientFacts = {
  id: "qwen",
  title: "Qwen Code",
  programs: ["qwen"],
  userFolder: (env) => env.QWEN_HOME || inHome(env, ".qwen"),
  projectFolder: ".qwen",
  file: "settings.json",
  shell: { sessionId: "QWEN_CODE_SESSION_ID" },
  // It can load Claude Code's plugins.
  isSender: (owner, payload, env) =>
    owner === "claude-code" && !!env.QWEN_CODE_SESSION_ID && env.QWEN_CODE_SESSION_ID === payload.session_id,
};
