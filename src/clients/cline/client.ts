import { type ClientFacts, inHome } from "../client.ts";

/** Cline runs every script that is named after an event, whatever its ending. This ending leaves the usual ones to the user. */
const script = (event: string): string => `hooks/${event}.bash`;

export const cline: ClientFacts = {
  id: "cline",
  title: "Cline",
  programs: ["cline"],
  userFolder: (env) => env.CLINE_DIR || inHome(env, ".cline"),
  projectFolder: ".cline",
  file: script("PreToolUse"),
  otherFiles: [
    "PostToolUse",
    "TaskStart",
    "TaskResume",
    "TaskComplete",
    "TaskCancel",
    "TaskError",
    "SessionShutdown",
  ].map(script),
};
