import { settingsThatSwitchOff } from "../registration/find.ts";
import { GROUPED, jsonHooks } from "../registration/json-hooks.ts";
import { claudeStyleSample } from "../registration/probe.ts";
import type { ClientSetup, HookFormat } from "../registration/setup.ts";
import { qwen } from "./client.ts";

const FORMAT: HookFormat = { ...GROUPED, tolerates: "comments" };

export const qwenSetup: ClientSetup = {
  format: FORMAT,
  editor: jsonHooks(FORMAT),
  sample: claudeStyleSample("run_shell_command"),
  oldest: { version: "0.24.4" },
  unguarded: "with --safe-mode or --bare",
  afterwards: "Restart running sessions.",
  afterwardsInProject: "It reads a project's hooks only when started at the root of the tree.",
  sessionVariables: /^QWEN_CODE_SESSION/,
  auditPaths: [".qwen", "QWEN.md"],
  checkSwitches: settingsThatSwitchOff(qwen, "disableAllHooks"),
};
