import { fieldsOf } from "../../../clients/payload.ts";
import { shown } from "../../../system/text.ts";
import { claudeSettings, type Layer, lastSetting } from "../../permissions/settings.ts";
import { type Check, problem } from "../check.ts";
import { offSwitchesIn } from "../settings.ts";
import { type Examine, switchedOff } from "./switch.ts";

export const claudeCode: Examine = (site, _, { file: own }) => {
  const layers = claudeSettings(site.runtime.env, site.tree);
  const counting = layers.filter(({ rejected }) => !rejected);
  const managed = counting.filter(({ level }) => level === "managed");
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
    ...isSet("allowManagedHooksOnly", managed),
    ...offSwitchesIn(site, variables).map((name) => ({ ...switchedOff(name, holderOf(name)), id: "off-switch" })),
  ];
};
