import { GROUPED } from "../registration/json-hooks.ts";
import { claudeStyleSample } from "../registration/probe.ts";
import type { ClientSetup } from "../registration/setup.ts";
import { tomlHooks } from "./toml-hooks.ts";

export const kimiSetup: ClientSetup = {
  format: { ...GROUPED, longestTimeout: 600 },
  editor: tomlHooks,
  sample: claudeStyleSample("Bash"),
  oldest: { version: "2.1.0" },
  afterwards: "Restart running sessions.",
};
