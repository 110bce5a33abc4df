import path from "node:path";
import { version } from "../../../package.json";
import { offSwitchesIn } from "../../config/load.ts";
import { type Check, problem } from "../../system/check.ts";
import type { Tree } from "../../system/git/trees.ts";
import type { Env } from "../../system/runtime.ts";
import { shown } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";
import { fileOf, filesOf, folderOf } from "../client.ts";
import { type Fields, fieldsOf, listOf, nameOf } from "../payload.ts";
import { fieldsIn, lastSetting, switchedOff } from "../registration/find.ts";
import { hooksIn, jsonHooks } from "../registration/json-hooks.ts";
import { inQuotes, MARK } from "../registration/launcher.ts";
import { launcherFile } from "../registration/own-files.ts";
import { claudeStyleSample } from "../registration/probe.ts";
import type { ClientSetup, Registration } from "../registration/setup.ts";
import { claudeCode } from "./client.ts";
import { allowRules } from "./permissions/allow.ts";
import { checkPermissions } from "./permissions/dead.ts";
import { claudeSettings, FORMAT, type SettingsFile } from "./settings.ts";

export const claudeCodeSetup: ClientSetup = {
  format: FORMAT,
  editor: jsonHooks(FORMAT),
  sample: claudeStyleSample("Bash"),
  oldest: { version: "2.1.358" },
  unguarded: "with --bare or --safe-mode, or with --setting-sources that leave its registration out",
  afterwards: "Restart running sessions.",
  afterwardsInProject: "It reads a project's hooks only when started at the root of the tree.",
  sessionVariables: /^CLAUDE/,
  auditPaths: [".claude", "CLAUDE.md"],
  commandsFolder: "commands",
  serverManifest: manifestFor,
  launcherLines: (bin) => `# Refusals advise cotenant commands. Claude Code reads this file into its agent's shell.
if [ "$1 $2" = "hook claude-code" ] && [ -n "$CLAUDE_ENV_FILE" ]; then
  printf '%s\\n' ${inQuotes(`export PATH="$PATH":${inQuotes(bin)}`)} >>"$CLAUDE_ENV_FILE"
fi
`,
  packages: enabledPlugins,
  checkSwitches,
  checkPermissions,
  allowRules,
};

function enabledPlugins(env: Env, treeRoot?: string): Registration[] {
  const files = [fileOf(claudeCode, env), ...(treeRoot ? filesOf(claudeCode, env, treeRoot) : [])];
  const enabled: Fields = Object.assign({}, ...files.map((file) => fieldsOf(fieldsIn(file).enabledPlugins)));
  const installed = fieldsOf(fieldsIn(path.join(folderOf(claudeCode, env), "plugins/installed_plugins.json")).plugins);
  return Object.keys(enabled)
    .filter((name) => name.startsWith("cotenant@") && enabled[name] === true)
    .flatMap((name) => nameOf(listOf(installed[name]).at(-1)?.installPath) ?? [])
    .map((packageRoot) => {
      const file = path.join(packageRoot, "plugin/hooks.json");
      return { scope: "user", file, hooks: hooksIn(readTextFile(file), FORMAT, () => true), packageRoot };
    });
}

function checkSwitches({ file: own }: Registration, env: Env, tree?: Tree): Check[] {
  const layers = claudeSettings(env, tree);
  const counting = layers.filter(({ rejected }) => !rejected);
  const managed = counting.filter(({ level }) => level === "managed");
  const isSet = (name: string, among: readonly SettingsFile[]): Check[] => {
    const { layer, value } = lastSetting(among, (fields) => fields[name]) ?? {};
    return layer && value === true ? [switchedOff(`"${name}"`, layer.file)] : [];
  };
  const variables = Object.assign({}, ...counting.map(({ fields }) => fieldsOf(fields.env)));
  const holderOf = (name: string): string =>
    lastSetting(counting, (fields) => fieldsOf(fields.env)[name])?.layer.file ?? "";
  const ignored = layers.find(({ file, rejected }) => file === own && rejected?.includes("defaultMode"));
  return [
    ...(ignored
      ? [problem("client-settings", `the client skips ${shown(own)}: ${ignored.rejected}`, "Correct it.")]
      : []),
    ...isSet("disableAllHooks", counting),
    ...isSet("allowManagedHooksOnly", managed),
    ...offSwitchesIn(variables).map((name) => ({ ...switchedOff(name, holderOf(name)), id: "off-switch" })),
  ];
}

/** A plugin that has Claude Code start `cotenant mcp`. */
function manifestFor(env: Env, platform: NodeJS.Platform): string {
  const command = launcherFile(env) + (platform === "win32" ? ".cmd" : "");
  const manifest = {
    name: "cotenant",
    version,
    description: `cotenant's tools. ${MARK}.`,
    mcpServers: { guard: { command, args: ["mcp"] } },
  };
  return `${JSON.stringify(manifest, undefined, 2)}\n`;
}
