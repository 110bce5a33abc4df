import { settingsThatSwitchOff } from "../registration/find.ts";
import { GROUPED, jsonHooks } from "../registration/json-hooks.ts";
import { claudeStyleSample } from "../registration/probe.ts";
import type { ClientSetup, HookFormat } from "../registration/setup.ts";
import { droid } from "./client.ts";

const FORMAT: HookFormat = { ...GROUPED, tolerates: "comments" };

export const droidSetup: ClientSetup = {
  format: FORMAT,
  editor: jsonHooks(FORMAT),
  sample: claudeStyleSample("Execute"),
  oldest: { version: "0.215.0" },
  afterwards: "Restart running sessions.",
  sessionVariables: /^DROID_/,
  checkSwitches: settingsThatSwitchOff(droid, "hooksDisabled"),
};
