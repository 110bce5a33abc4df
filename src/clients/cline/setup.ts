// The script for the start of a call holds the command, and those for the other events run that script.
import path from "node:path";
import { problem } from "../../system/check.ts";
import { readTextIfAny } from "../../system/paths.ts";
import { listed, shown } from "../../system/text.ts";
import { isOurCommand } from "../registration/hooks.ts";
import { GROUPED } from "../registration/json-hooks.ts";
import { MARK } from "../registration/launcher.ts";
import type { ClientSetup } from "../registration/setup.ts";
import { clineAdapter } from "./adapter.ts";
import { cline } from "./client.ts";

const HEAD = `#!/bin/sh\n# ${MARK}.\n`;
const ONWARD = `exec sh "$(dirname "$0")/${path.basename(cline.file)}"`;

const commandIn = (script: string): string => script.replace(/^#.*|\r/gm, "").trim();

export const clineSetup: ClientSetup = {
  format: { ...GROUPED, hasNoMatchers: true },
  editor: {
    find: (text) =>
      isOurCommand(commandIn(text))
        ? Object.keys(clineAdapter.events).map((event) => ({ event, handler: { command: commandIn(text) } }))
        : undefined,
    add: (text, { hooks }) => {
      if (text !== undefined && !text.includes(MARK)) throw new Error("cotenant did not write this file");
      return { text: `${HEAD}${hooks[0]?.handler.command}\n`, prior: {} };
    },
    remove: (text) => (text.includes(MARK) ? undefined : text),
    whySkipped: (bytes) => (bytes.includes("\r") ? "its lines end in CRLF, which sh cannot read" : undefined),
  },
  otherFilesText: `${HEAD}${ONWARD}\n`,
  sample: {
    event: "tool_call",
    payload: ({ sessionId, cwd, command, callId }) => ({
      taskId: sessionId,
      workspaceRoots: [cwd],
      tool_call: { id: callId, name: "run_commands", input: { commands: [command] } },
    }),
    decision: ({ overrideInput, contextModification }) => [overrideInput && "deny", contextModification],
  },
  oldest: { version: "3.0.76" },
  afterwards: "Restart running sessions.",
  auditPaths: [".cline", ".clinerules"],
  checkSwitches: ({ file }) => {
    const scripts = (cline.otherFiles ?? []).map((name) => path.join(file, "../..", name));
    const missing = scripts.filter((script) => commandIn(readTextIfAny(script) ?? "") !== ONWARD).map(shown);
    const message = `these hooks are gone or changed: ${listed(missing)}`;
    return missing.length > 0 ? [problem("events", message, "Run `cotenant install cline` again.")] : [];
  },
};
