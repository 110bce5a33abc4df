// Lays one file's settings over the config so far.

import path from "node:path";
import { unique } from "../system/collections.ts";
import { homeFolder } from "../system/paths.ts";
import { fromGitBash } from "../system/platform/git-bash.ts";
import type { Env } from "../system/runtime.ts";
import { MINUTE } from "../system/time.ts";
import type { Config, Policy, ProgramRule } from "./config.ts";
import { type ConfigEntry, keyOf } from "./read.ts";
import { LEVELS, presetLevel, type RuleName } from "./rule-table.ts";

type Section = Readonly<Record<string, unknown>>;

const GATE_TIMEOUT = 5 * MINUTE;

/** Loosest first. */
const STRICTNESS: Readonly<Record<string, readonly unknown[]>> = {
  preset: ["observe", "default", "strict"],
  rules: LEVELS,
  unattended: ["warn", "block"],
  containment: ["repository", "everything"],
  isolatedTrees: ["exempt", "guarded"],
  override: ["allow", "ask"],
};

/** Lists that protect more the longer they are. */
const PROTECTIVE_LISTS = ["protectedBranches", "markers"];

const NAMES_A_PATH = /^(stateDir|legacyRegistry|worktrees\.folder|clones\..*)$/;

/** A path in a config file starts at the file's folder, or at `~`. */
export const pathFrom = (folder: string, written: string, env: Env): string =>
  path.resolve(folder, fromGitBash(written.replace(/^~(?=$|[/\\])/, () => homeFolder(env))));

export function merge(base: Config, settings: readonly ConfigEntry[], folder: string, env: Env): Config {
  return settings
    .toSorted((a, b) => rankOf(a) - rankOf(b))
    .reduce((config, setting) => {
      const value = setting.doubtful ? withoutLoosening(config, setting) : setting.value;
      if (value === undefined || setting.path[0] === "$schema") return config;
      const resolved = NAMES_A_PATH.test(keyOf(setting.path)) ? pathFrom(folder, String(value), env) : value;
      return withSetting(config, setting.path, resolved);
    }, base);
}

/** Whether a doubtful level loosens a rule depends on the sure settings and on the preset, so those are merged first. */
function rankOf({ doubtful, path: [name] }: ConfigEntry): number {
  if (!doubtful) return 0;
  return name === "preset" ? 1 : 2;
}

/** Fills in what the files left out of the sections that have no default as a whole. */
export function completed({ gate, slots, ...config }: Config): Config {
  const pools = Object.entries(slots).map(([name, { env = {}, outputs = [], ...pool }]) => [
    name,
    { ...pool, env, outputs },
  ]);
  return {
    ...config,
    slots: Object.fromEntries(pools),
    ...(gate?.command ? { gate: { command: gate.command, timeout: gate.timeout ?? GATE_TIMEOUT } } : {}),
  };
}

function withSetting(config: Config, keys: readonly string[], value: unknown): Config {
  if (keys[0] === "programs") return { ...config, programs: [...config.programs, ...(value as ProgramRule[])] };
  if (keys[0] !== "policies") return put(config as unknown as Section, keys, value) as Config;
  const added = (value as Partial<Policy>[]).map((policy): Policy => ({ level: "block", ...policy }));
  return { ...config, policies: [...config.policies, ...added] };
}

const put = (section: Section | undefined, [key, ...rest]: readonly string[], value: unknown): unknown =>
  key === undefined ? value : { ...section, [key]: put(section?.[key] as Section | undefined, rest, value) };

/** The part of a doubtful setting that makes the guard no looser, or undefined. */
function withoutLoosening(config: Config, { path: keys, value }: ConfigEntry): unknown {
  const [first = "", second] = keys;
  const written = keys.reduce<unknown>((section, key) => (section as Section | undefined)?.[key], config);
  const current = written ?? (first === "rules" ? presetLevel(second as RuleName, config.preset) : undefined);
  const order = STRICTNESS[first];
  if (order) return order.indexOf(value) >= order.indexOf(current) ? value : undefined;
  if (PROTECTIVE_LISTS.includes(first)) return unique([...(current as string[]), ...(value as string[])]);
  // Every time and size protects more the larger it is.
  if (typeof value === "number" && typeof current === "number") return Math.max(value, current);
  return first === "generated" || first === "programs" ? undefined : value;
}
