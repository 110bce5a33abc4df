import { type ClientFacts, inHome } from "../client.ts";

export const gemini: ClientFacts = {
  id: "gemini",
  title: "Gemini CLI",
  programs: ["gemini"],
  userFolder: (env) => (env.GEMINI_CLI_HOME ? `${env.GEMINI_CLI_HOME}/.gemini` : inHome(env, ".gemini")),
  projectFolder: ".gemini",
  file: "settings.json",
};
