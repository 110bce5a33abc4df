import { type ClientFacts, inHome } from "../client.ts";

export const copilot: ClientFacts = {
  id: "copilot",
  title: "Copilot CLI",
  programs: ["copilot"],
  userFolder: (env) => env.COPILOT_HOME || inHome(env, ".copilot"),
  projectFolder: ".github",
  file: "hooks/cotenant.json",
  shell: { sessionId: "COPILOT_AGENT_SESSION_ID" },
  isSender: (owner, payload, env) =>
    (owner === "claude-code" || owner === "vscode") && !!env.COPILOT_CLI && "timestamp" in payload,
};
