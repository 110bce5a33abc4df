import type { Env } from "../runtime.ts";
import type { Git } from "./run.ts";

export interface GitSetting {
  /** With its section and name in lower case. */
  readonly key: string;
  readonly value: string | undefined;
}

/** Every setting in the order that git reads them. */
export function readConfig(git: Git): GitSetting[] {
  const rows = (git.ask(["config", "--list", "-z"]) ?? "").split("\0").filter(Boolean);
  return rows.map((row) => {
    const end = row.indexOf("\n");
    return end < 0 ? { key: row, value: "true" } : { key: row.slice(0, end), value: row.slice(end + 1) };
  });
}

/** Every ref with the commit that it leads to, but for the stash and symbolic refs. */
export function readRefs(git: Git): Map<string, string> {
  const rows = git.lines(["for-each-ref", "--format=%(refname) %(objectname) %(*objectname) %(symref)"]);
  const refs = new Map<string, string>();
  for (const [name = "", object = "", peeled, symbolic] of rows.map((row) => row.split(" "))) {
    if (!symbolic && name !== "refs/stash") refs.set(name, peeled || object);
  }
  return refs;
}

export type Override = readonly [key: string, value: string];

/** The environment in which git has these settings, over those of its files. */
export function withGitSettings(env: Env, overrides: readonly Override[]): Env {
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables = overrides.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + overrides.length) };
}
