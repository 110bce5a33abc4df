import { type ClientFacts, inHome } from "../client.ts";

export const vscode: ClientFacts = {
  id: "vscode",
  title: "VS Code",
  programs: ["code", "code-insiders"],
  // It reads hooks from Copilot CLI's folders.
  userFolder: (env) => inHome(env, ".copilot"),
  ownFolder: (env) => inHome(env, ".vscode"),
  projectFolder: ".github",
  file: "hooks/cotenant-vscode.json",
  // It also runs the hooks of these two, whose own payloads lack either the time or the event's name.
  isSender: (owner, payload, env) =>
    (owner === "claude-code" || (owner === "copilot" && !env.COPILOT_CLI)) &&
    typeof payload.timestamp === "string" &&
    ("hook_event_name" in payload || "hookEventName" in payload),
};
