import fs from "node:fs";
import path from "node:path";
import { version } from "../../package.json";
import { lazy, unique } from "../system/collections.ts";
import { messageOf, orUndefined } from "../system/errors.ts";
import { shortHash } from "../system/hash.ts";
import { lstat, userFolder } from "../system/paths.ts";
import { isOn, type Runtime } from "../system/runtime.ts";
import { shapeOf } from "../system/state/shape.ts";
import { State } from "../system/state/state.ts";
import { decodeText, printable } from "../system/text.ts";
import { LEGACY, readLegacySettings } from "./checkout-guard.ts";
import { type ConfigProblem, DEFAULTS, type LoadedConfig } from "./config.ts";
import { completed, merge } from "./merge.ts";
import { withoutTrust } from "./needs-trust.ts";
import { type ConfigEntry, keyOf, type ParsedConfig, readSettings } from "./read.ts";
import { configSchema } from "./schema.ts";
import { Trust } from "./trust.ts";

export const CONFIG_FILE = ".cotenant.json";
/** The names that a config file can have, weakest first. */
export const CONFIG_FILES = [LEGACY.configFile, CONFIG_FILE];

export const OFF_SWITCHES = ["COTENANT_DISABLE", LEGACY.disable];

/** The variables among these that turn the guard off. */
export const offSwitchesIn = (variables: Readonly<Record<string, unknown>>): string[] =>
  OFF_SWITCHES.filter((name) => isOn(String(variables[name])));

type Untrusted = LoadedConfig["untrusted"][number];

export const userConfigFile = ({ env }: Runtime): string => path.join(userFolder("config", env), "config.json");

/** The user's own file, then the config in each of `folders` over it, the last one winning. Never throws. */
export function loadConfig(runtime: Runtime, folders: readonly string[]): LoadedConfig {
  const own = userConfigFile(runtime);
  const shared = folders.flatMap((folder) => CONFIG_FILES.map((name) => path.join(folder, name)));
  const files = unique([own, ...shared]).filter((file) => lstat(file));
  if (files.length === 0) return { config: DEFAULTS, files, problems: [], untrusted: [] };

  const problems: ConfigProblem[] = [];
  const untrusted: Untrusted[] = [];
  let config = DEFAULTS;
  for (const file of files) {
    const { settings, mistakes } = readFile(runtime, file);
    problems.push(...mistakes.map((mistake) => ({ file, ...mistake })).sort((a, b) => a.line - b.line));
    const { counting, waiting } =
      file === own ? { counting: settings, waiting: [] } : splitByTrust(runtime, file, settings);
    untrusted.push(...waiting);
    config = merge(config, counting, path.dirname(file), runtime.env);
  }
  return { config: completed(config), files, problems, untrusted };
}

/** Makes these settings count, for as long as they keep these values. */
export function trustSettings(runtime: Runtime, settings: readonly Untrusted[]): void {
  for (const { file, key, value } of settings) new Trust(runtime, file).grant(key, value);
}

function readFile(runtime: Runtime, file: string): ParsedConfig {
  try {
    // Reading a pipe or a device would hang the hook.
    if (!fs.statSync(file).isFile()) throw new Error("it is not a plain file");
    const bytes = fs.readFileSync(file);
    const read = path.basename(file) === LEGACY.configFile ? readLegacySettings : readOwnFormat;
    return cachedReading(runtime, file, bytes, () => read(decodeText(bytes)));
  } catch (error) {
    return { settings: [], mistakes: [{ line: 1, message: `it cannot be read: ${printable(messageOf(error))}` }] };
  }
}

function readOwnFormat(text: string): ParsedConfig {
  const { settings, mistakes } = readSettings(text, configSchema());
  const spelledOut = (setting: ConfigEntry): ConfigEntry =>
    keyOf(setting.path) === "gate" ? { ...setting, path: ["gate", "command"] } : setting;
  return { settings: settings.map(spelledOut), mistakes };
}

function splitByTrust(
  runtime: Runtime,
  file: string,
  settings: readonly ConfigEntry[],
): { counting: readonly ConfigEntry[]; waiting: readonly Untrusted[] } {
  const trust = lazy(() => new Trust(runtime, file));
  const waiting: Untrusted[] = [];
  const counting = settings.flatMap((setting) => {
    const key = keyOf(setting.path);
    const value = withoutTrust(setting, path.dirname(file), runtime.env);
    if (value === setting.value) return [setting];
    // Of a key that is set twice, only the last value can be trusted.
    const isLast = settings.findLast((other) => keyOf(other.path) === key) === setting;
    if (isLast && trust().covers(key, setting.value)) return [setting];
    if (isLast) waiting.push({ file, key, value: setting.value });
    return value === undefined ? [] : [{ ...setting, value }];
  });
  return { counting, waiting };
}

// Parsing and checking a file cold takes longer than all else that a read-only hook call does, so the result is kept
// beside the content that it came from. Trust is applied afterwards and is never cached.

interface CacheEntry extends Pick<ParsedConfig, "settings"> {
  readonly version: string;
  /** The file as Base64, so that a hit needs no decoding. */
  readonly content: string;
}

const isCacheEntry = shapeOf<CacheEntry>({ version: "string", content: "string", settings: "array" });

function cachedReading({ env, isHook }: Runtime, file: string, bytes: Buffer, read: () => ParsedConfig): ParsedConfig {
  const cache = new State(userFolder("cache", env));
  const name = `config/${shortHash(file)}.json`;
  const entry = cache.read(name, isCacheEntry);
  const content = bytes.toString("base64");
  if (entry?.version === version && entry.content === content) return { settings: entry.settings, mistakes: [] };
  const reading = read();
  // A home that cannot be written to only costs time.
  if (reading.mistakes.length === 0 && isHook)
    orUndefined(() => cache.write(name, { version, content, settings: reading.settings }));
  return reading;
}
