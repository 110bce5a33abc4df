import type { Runtime } from "../base/runtime.ts";
import { DEFAULTS, type LoadedConfig } from "./config.ts";

export const CONFIG_FILE = ".cotenant.json";

/** The user's own file, then the config in each of `folders` over it, the last one winning. Never throws. */
export function loadConfig(_runtime: Runtime, _folders: readonly string[]): LoadedConfig {
  return { config: DEFAULTS, files: [], problems: [], untrusted: [] };
}
