import { type ClientFacts, inHome } from "../client.ts";

export const droid: ClientFacts = {
  id: "droid",
  title: "Droid",
  programs: ["droid"],
  userFolder: (env) => inHome(env, ".factory"),
  projectFolder: ".factory",
  file: "settings.json",
  otherFiles: ["settings.local.json"],
  // It can load Claude Code's plugins.
  isSender: (owner, payload, env) =>
    owner === "claude-code" && !!env.DROID_PROJECT_DIR && String(payload.transcript_path).includes(".factory"),
};
