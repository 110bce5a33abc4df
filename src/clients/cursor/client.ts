import { type ClientFacts, inHome } from "../client.ts";

export const cursor: ClientFacts = {
  id: "cursor",
  title: "Cursor",
  programs: ["cursor", "cursor-agent"],
  userFolder: (env) => inHome(env, ".cursor"),
  projectFolder: ".cursor",
  file: "hooks.json",
  isSender: (owner, payload) => owner === "claude-code" && "cursor_version" in payload,
};
