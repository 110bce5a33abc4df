import { GROUPED, jsonHooks } from "../registration/json-hooks.ts";
import { claudeStylePayload } from "../registration/probe.ts";
import type { ClientSetup, HookFormat } from "../registration/setup.ts";

const FORMAT: HookFormat = { ...GROUPED, grouped: false };

export const cursorSetup: ClientSetup = {
  format: FORMAT,
  editor: jsonHooks(FORMAT),
  sample: {
    event: "preToolUse",
    payload: (call) => ({ ...claudeStylePayload("Shell", call), conversation_id: call.sessionId }),
    decision: (reply) => [reply.permission, reply.agent_message],
  },
  oldest: { version: "2.4.0", why: "has no hook before its file tools" },
  afterwards: "Restart it. These hooks follow its documentation and are untested.",
  sessionVariables: /^CURSOR_/,
};
