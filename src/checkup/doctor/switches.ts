// A client's own settings that keep it from calling a hook which is in order.
import { createHash } from "node:crypto";
import path from "node:path";
import { parse as parseToml } from "smol-toml";
import { canonical, isWithin, lstat } from "../../base/paths.ts";
import { isOn } from "../../base/runtime.ts";
import { listed, shown } from "../../base/text.ts";
import { type Fields, fieldsOf } from "../../clients/payload.ts";
import { type FoundHook, hooksIn } from "../../clients/registration/settings.ts";
import { readTextFile } from "../../clients/registration/text-file.ts";
import { type Client, folderOf } from "../../config/clients.ts";
import { primaryTree } from "../../git/trees.ts";
import { fieldsIn, type Installation } from "../installations.ts";
import { claudeSettings, type Layer, lastSetting } from "../permissions/settings.ts";
import type { ClientStanding } from "../standing.ts";
import { type Check, problem, type Site, warning } from "./check.ts";
import { offSwitchesIn } from "./settings.ts";

type Examine = (site: Site, client: Client, installation: Installation, standing: ClientStanding) => Check[];

const switchedOff = (setting: string, file: string): Check =>
  problem("switched-on", `hooks are switched off by ${setting} in ${shown(file)}`, "Take that setting out.");

const claudeCode: Examine = (site, _, { file: own }) => {
  const layers = claudeSettings(site.runtime.env, site.tree);
  const counting = layers.filter(({ rejected }) => !rejected);
  const isSet = (name: string, among: readonly Layer[]): Check[] => {
    const { layer, value } = lastSetting(among, (fields) => fields[name]) ?? {};
    return layer && value === true ? [switchedOff(`"${name}"`, layer.file)] : [];
  };
  const variables = Object.assign({}, ...counting.map(({ fields }) => fieldsOf(fields.env)));
  const holderOf = (name: string): string => lastSetting(counting, ({ env }) => fieldsOf(env)[name])?.layer.file ?? "";
  const ignored = layers.find(({ file, rejected }) => file === own && rejected?.includes("defaultMode"));
  return [
    ...(ignored
      ? [problem("client-settings", `the client skips ${shown(own)}: ${ignored.rejected}`, "Correct it.")]
      : []),
    ...isSet("disableAllHooks", counting),
    ...isSet(
      "allowManagedHooksOnly",
      counting.filter(({ level }) => level === "managed"),
    ),
    ...offSwitchesIn(site, variables).map((name) => ({ ...switchedOff(name, holderOf(name)), id: "off-switch" })),
  ];
};

const codex: Examine = ({ runtime, tree }, client, { file, scope }, { seenAt = 0 }) => {
  const configFile = path.join(folderOf(client, runtime.env), "config.toml");
  const config: Fields = parseToml(readTextFile(configFile).text ?? "");
  const features = fieldsOf(config.features);
  if ((features.hooks ?? features.codex_hooks) === false) return [switchedOff("features.hooks", configFile)];

  // A linked tree runs the main checkout's hooks.
  const root = tree && (primaryTree(tree.commonDir) ?? tree).root;
  const source = scope === "project" && root ? path.join(folderOf(client, runtime.env, root), client.file) : file;
  const states = fieldsOf(fieldsOf(config.hooks).state);
  const hooks = (client.format ? hooksIn(readTextFile(source).text ?? "", client.format) : []).map((hook) => {
    const keys = [source, canonical(source)].map(
      (name) => `${name}:${snakeCase(hook.event)}:${hook.route[2]}:${hook.route[4]}`,
    );
    return { hook, state: fieldsOf(keys.map((key) => states[key]).find(Boolean)) };
  });
  const eventsWhere = (test: (state: Fields, hook: FoundHook) => boolean): string =>
    listed(hooks.filter(({ hook, state }) => test(state, hook)).map(({ hook }) => hook.event));
  const off = eventsWhere(({ enabled }) => enabled === false);
  const untrusted = eventsWhere(({ trusted_hash }) => trusted_hash === undefined);
  const changed = eventsWhere(({ trusted_hash: hash }, hook) => hash !== undefined && hash !== codexHash(hook));
  const trustThem = "Start `codex`, and trust the hooks when it asks.";
  const skips = "so `codex exec` skips them silently";
  const isProjectTrusted = fieldsOf(fieldsOf(config.projects)[root ?? ""]).trust_level === "trusted";
  const hasFiredSince = seenAt > (lstat(source)?.mtimeMs ?? 0);
  return [
    off && switchedOff(`enabled = false for ${off}`, configFile),
    untrusted && warning("trusted", `the hooks are not yet trusted (${untrusted}), ${skips}`, trustThem),
    changed &&
      (hasFiredSince ? warning : problem)(
        "trusted",
        `hooks have changed since they were trusted (${changed}), ${skips}`,
        trustThem,
      ),
    scope === "project" &&
      !isProjectTrusted &&
      warning("trusted", "the project is not trusted, so its hooks are not read", "Start `codex` here, and trust it."),
  ].filter((check) => typeof check === "object");
};

const snakeCase = (event: string): string => event.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();

/** What Codex keeps as `trusted_hash`: the hook's definition, with its keys in order. */
function codexHash({ event, matcher, handler }: FoundHook): string {
  const { async = false, command, statusMessage, timeout = 600, type } = handler;
  const definition = {
    event_name: snakeCase(event),
    hooks: [{ async, command, statusMessage, timeout, type }],
    matcher,
  };
  return `sha256:${createHash("sha256").update(JSON.stringify(definition)).digest("hex")}`;
}

const gemini: Examine = (site, client, { hooks }) => {
  const { runtime, tree } = site;
  const files = [undefined, ...(tree ? [tree.root] : [])].map((root) =>
    path.join(folderOf(client, runtime.env, root), client.file),
  );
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
    ...(asksForTrust ? geminiFolderTrust(site, client) : []),
  ];
};

function geminiFolderTrust({ runtime: { env }, tree }: Site, client: Client): Check[] {
  if (!tree || isOn(env.GEMINI_CLI_TRUST_WORKSPACE)) return [];
  const file = env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || path.join(folderOf(client, env), "trustedFolders.json");
  const [, level] =
    Object.entries(fieldsIn(file))
      .filter(([place, given]) =>
        isWithin(tree.root, canonical(given === "TRUST_PARENT" ? path.dirname(place) : place)),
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

const copilot: Examine = ({ runtime }, client, { file }) =>
  [file, ...["settings.json", "config.json"].map((name) => path.join(folderOf(client, runtime.env), name))]
    .filter((each) => fieldsIn(each).disableAllHooks === true)
    .map((each) => switchedOff('"disableAllHooks"', each));

const BY_CLIENT: Readonly<Record<string, Examine>> = { "claude-code": claudeCode, codex, gemini, copilot };

export const checkSwitches: Examine = (site, client, ...rest) => BY_CLIENT[client.id]?.(site, client, ...rest) ?? [];
