import path from "node:path";
import { folderOf } from "../client.ts";
import { fieldsIn, switchedOff } from "../registration/find.ts";
import { jsonHooks } from "../registration/json-hooks.ts";
import type { ClientSetup, HookFormat } from "../registration/setup.ts";
import { copilot } from "./client.ts";

const FORMAT: HookFormat = {
  grouped: false,
  commandKey: "bash",
  windowsKey: "powershell",
  timeoutKey: "timeoutSec",
  timeoutScale: 1,
  namesEvent: true,
};

export const copilotSetup: ClientSetup = {
  format: FORMAT,
  editor: jsonHooks(FORMAT),
  sample: {
    event: "preToolUse",
    payload: ({ sessionId, cwd, command }) => ({ sessionId, cwd, toolName: "bash", toolArgs: { command } }),
    decision: (reply) => [reply.permissionDecision, reply.permissionDecisionReason],
  },
  oldest: { version: "1.0.102" },
  unguarded: "by a project's hooks in a folder that it does not trust",
  afterwards: "Restart running sessions.",
  afterwardsInProject: "Trust the folder, or `copilot -p` skips its hooks silently.",
  sessionVariables: /^COPILOT_CLI$/,
  auditPaths: ["hooks", "prompts", "agents", "skills", "copilot-instructions.md"].map((name) => `.github/${name}`),
  checkSwitches: ({ file }, env) =>
    [file, ...["settings.json", "config.json"].map((name) => path.join(folderOf(copilot, env), name))]
      .filter((each) => fieldsIn(each).disableAllHooks === true)
      .map((each) => switchedOff('"disableAllHooks"', each)),
};
