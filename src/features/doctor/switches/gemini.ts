import path from "node:path";
import { fieldsOf } from "../../../clients/payload.ts";
import { type Client, folderOf } from "../../../config/clients.ts";
import { canonical, isWithin } from "../../../system/paths.ts";
import { isOn } from "../../../system/runtime.ts";
import { shown } from "../../../system/text.ts";
import { lastSetting } from "../../permissions/settings.ts";
import { type Check, problem, type Site, warning } from "../check.ts";
import { fieldsIn } from "../installations.ts";
import { type Examine, switchedOff } from "./switch.ts";

export const gemini: Examine = (site, client, { hooks }) => {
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
