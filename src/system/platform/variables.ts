import type { Env } from "../runtime.ts";
import { SYSTEM } from "./system.ts";

/** On Windows a variable's name has no letter case, which a copy of the environment forgets: `PATH` is `Path` there. */
export function variableIn(env: Env, name: string): string | undefined {
  if (Object.hasOwn(env, name)) return env[name];
  return SYSTEM.isPosix
    ? undefined
    : Object.entries(env).find(([key]) => key.toUpperCase() === name.toUpperCase())?.[1];
}
