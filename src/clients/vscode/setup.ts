import { GROUPED, jsonHooks } from "../registration/json-hooks.ts";
import { claudeStyleSample } from "../registration/probe.ts";
import type { ClientSetup, HookFormat } from "../registration/setup.ts";

/** VS Code ignores the matchers. They keep Copilot CLI, which reads this file too, from running it around each call. */
const FORMAT: HookFormat = { ...GROUPED, grouped: false, windowsKey: "windows" };

export const vscodeSetup: ClientSetup = {
  format: FORMAT,
  editor: jsonHooks(FORMAT),
  sample: claudeStyleSample("run_in_terminal"),
  oldest: { version: "1.110.0", why: "has no agent hooks" },
  unguarded: "where `chat.useHooks` is off, or a policy turns hooks off",
  afterwards: "Start a new chat. These hooks follow its documentation and are untested.",
  auditPaths: [],
};
