// .pi-checkout-guard.json, read as the settings that mean the same here.
import * as v from "valibot";
import { type Reading, readSettings, type Setting } from "./read.ts";
import type { RuleName } from "./rule-table.ts";
import { count, fileName, listOf, type Schema, variableName } from "./schema.ts";

const RENAMED: Readonly<Record<string, readonly string[]>> = {
  isolatedMarkers: ["markers"],
  staleMs: ["deadAfter"],
  overrideEnv: ["override", "variable"],
  notifyHint: ["hint"],
  registry: ["legacyRegistry"],
};

/** What each switch turns off when it is false. When it is true, the preset's levels stand. */
const SWITCHES: Readonly<Record<string, readonly RuleName[]>> = {
  gitGuard: [
    "discard-peer-work",
    "discard-unowned-work",
    "touch-unowned-work",
    "take-peer-work",
    "stale-commit",
    "move-head",
    "drop-peer-commits",
    "peer-stash",
    "push-peer-commits",
    "remove-tree",
    "primary-tree",
    "risky-verb",
    "unresolved",
    "unknown-state",
  ],
  editGuard: ["leave-tree"],
  rootEditWarn: ["enter-tree"],
  inFlightGuard: ["in-flight"],
};

const legacySchema = (): Schema =>
  v.object(
    {
      $schema: v.string("some text"),
      isolatedMarkers: listOf(fileName()),
      staleMs: count(),
      overrideEnv: variableName(),
      notifyHint: v.string("some text"),
      registry: v.string("a path"),
      ...Object.fromEntries(Object.keys(SWITCHES).map((name) => [name, v.boolean("true or false")])),
    },
    "an object",
  );

export function readLegacySettings(text: string): Reading {
  const { settings, mistakes } = readSettings(text, legacySchema());
  const switchedOn = settings.filter(({ value }) => value === true).map(({ path }) => path[0]);
  const translate = ({ path: [name = ""], value, doubtful }: Setting): Setting[] => {
    const path = RENAMED[name];
    if (path) return value === "" ? [] : [{ path, value, doubtful }];
    const rules = switchedOn.includes(name) ? [] : (SWITCHES[name] ?? []);
    return rules.map((rule) => ({ path: ["rules", rule], value: "off", doubtful }));
  };
  return { settings: settings.flatMap(translate), mistakes };
}
