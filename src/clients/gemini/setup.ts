import path from "node:path";
import { type Check, problem, warning } from "../../system/check.ts";
import type { Tree } from "../../system/git/trees.ts";
import { canonical, isWithin } from "../../system/paths.ts";
import { type Env, isOn } from "../../system/runtime.ts";
import { shown } from "../../system/text.ts";
import { fileOf, folderOf } from "../client.ts";
import { fieldsOf } from "../payload.ts";
import { fieldsIn, lastSetting, switchedOff } from "../registration/find.ts";
import { GROUPED, jsonHooks } from "../registration/json-hooks.ts";
import { claudeStylePayload } from "../registration/probe.ts";
import type { ClientSetup, HookFormat, Registration } from "../registration/setup.ts";
import { gemini } from "./client.ts";

const FORMAT: HookFormat = { ...GROUPED, timeoutScale: 1000, tolerates: "comments" };

export const geminiSetup: ClientSetup = {
  format: FORMAT,
  editor: jsonHooks(FORMAT),
  sample: {
    event: "BeforeTool",
    payload: (call) => claudeStylePayload("run_shell_command", call),
    decision: (reply) => [reply.decision, reply.reason],
  },
  oldest: { version: "0.72.0" },
  unguarded: "in a folder that it does not trust, or by a project's hooks with --skip-trust",
  afterwards: "Restart running sessions.",
  afterwardsInProject: "It reads a project's hooks only when started at the root of the tree.",
  sessionVariables: /^GEMINI_SESSION/,
  auditPaths: [".gemini", "GEMINI.md"],
  checkSwitches,
};

function checkSwitches({ hooks }: Registration, env: Env, tree?: Tree): Check[] {
  const files = [fileOf(gemini, env), ...(tree ? [fileOf(gemini, env, tree.root)] : [])];
  const layers = files.map((file) => ({ file, fields: fieldsIn(file) }));
  const enabled = lastSetting(layers, ({ hooksConfig }) => fieldsOf(hooksConfig).enabled);
  const names = hooks.map(({ handler }) => handler.name ?? handler.command);
  const disabling = layers.filter(({ fields }) =>
    [fieldsOf(fields.hooksConfig).disabled].flat().some((name) => names.includes(name)),
  );
  const asksForTrust = fieldsOf(fieldsOf(layers[0]?.fields.security).folderTrust).enabled !== false;
  return [
    ...(enabled?.value === false ? [switchedOff('"hooksConfig.enabled"', enabled.layer.file)] : []),
    ...disabling.map(({ file }) => switchedOff('"hooksConfig.disabled"', file)),
    ...(asksForTrust ? checkFolderTrust(env, tree) : []),
  ];
}

function checkFolderTrust(env: Env, tree?: Tree): Check[] {
  if (!tree || isOn(env.GEMINI_CLI_TRUST_WORKSPACE)) return [];
  const file = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || path.join(folderOf(gemini, env), "trustedFolders.json");
  const [, level] =
    Object.entries(fieldsIn(file))
      .filter(([folder, given]) =>
        isWithin(tree.root, canonical(given === "TRUST_PARENT" ? path.dirname(folder) : folder)),
      )
      .sort(([a], [b]) => b.length - a.length)[0] ?? [];
  if (level === "TRUST_FOLDER" || level === "TRUST_PARENT") return [];
  const fix = "Start `gemini` here, and trust the folder with /permissions.";
  return [
    level === undefined
      ? warning("trusted", "this folder is not yet trusted, and no hook runs until it is", fix)
      : problem("trusted", `this folder is not trusted in ${shown(file)}, so no hook runs`, fix),
  ];
}
