import { type ClientFacts, inHome } from "../client.ts";

export const pi: ClientFacts = {
  id: "pi",
  title: "pi",
  programs: ["pi"],
  userFolder: (env) => env.PI_CODING_AGENT_DIR || inHome(env, ".pi/agent"),
  projectFolder: ".pi",
  file: "extensions/cotenant.js",
  otherFiles: ["settings.json"],
  shell: { sessionId: "PI_SESSION_ID" },
};
