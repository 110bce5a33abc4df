// Which of a repository's settings run a command, set a variable, name a path outside it, put text before a model
// or let a program run with no snapshot.
import { canonical, isWithin } from "../system/paths.ts";
import type { Env } from "../system/runtime.ts";
import type { Policy } from "./config.ts";
import { pathFrom } from "./merge.ts";
import { type ConfigEntry, keyOf } from "./read.ts";

const ALWAYS = /^(hint|programs|stateDir|tickets|gate\.command|worktrees\.(setup|folder)|clones\..*)$/;

/** A `..` step or an absolute start, also inside one of a glob's alternatives. */
const MAY_LEAD_OUT = /(^|[/\\{,(|])\.\.($|[/\\},)|])|(^|[{,(|])([/\\~]|\w:)/;

export const isPlainRemoteName = (remote: string): boolean => /^\w[\w.-]*$/.test(remote);

/** The part of the value that counts without trust. It is the same object if all of it counts, and undefined if none. */
export function withoutTrust({ path, value }: ConfigEntry, folder: string, env: Env): unknown {
  const key = keyOf(path);
  const staysInside = (written: string): boolean =>
    !MAY_LEAD_OUT.test(written) && isWithin(canonical(pathFrom(folder, written, env)), canonical(folder));
  if (ALWAYS.test(key) || (path[0] === "slots" && path[2] !== "size")) return undefined;
  switch (key) {
    case "legacyRegistry": {
      // Sessions are appended to this file, so it must not be one of the repository's other files.
      const file = canonical(pathFrom(folder, String(value), env));
      return isWithin(file, canonical(folder)) && file.endsWith(".jsonl") ? value : undefined;
    }
    case "remoteClaims.remote":
      return isPlainRemoteName(String(value)) ? value : undefined;
    case "worktrees.link":
    case "worktrees.copy":
      return (value as string[]).every(staysInside) ? value : (value as string[]).filter(staysInside);
    case "policies": {
      const policies = value as Policy[];
      return policies.some(({ reason }) => reason) ? policies.map(({ reason: _, ...policy }) => policy) : value;
    }
    default:
      return value;
  }
}
