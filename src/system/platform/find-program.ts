// Windows looks for a bare name in the current folder first, where a cloned repository may have put a `git.exe`. So on
// every system a program is started by its full path.

import path from "node:path";
import which from "which";
import type { Env } from "../runtime.ts";
import { variableIn } from "./variables.ts";

/** The folders that a package runner adds to the PATH for one command. They hold the project's own programs. */
const TEMPORARY_BIN = /node_modules[\\/]\.bin[\\/]?$/;

/** The program as a new shell would find it or, with `isUsersCommand`, as this one would. */
export function findProgram(name: string, env: Env, isUsersCommand = false): string | undefined {
  const options = { nothrow: true, pathExt: variableIn(env, "PATHEXT") } as const;
  if (name !== path.basename(name)) return which.sync(path.resolve(name), options) ?? undefined;
  for (const entry of (variableIn(env, "PATH") ?? "/usr/bin:/bin").split(path.delimiter)) {
    const folder = entry.replace(/^"(.*)"$/, "$1");
    const counts = isUsersCommand ? folder !== "" : path.isAbsolute(folder) && !TEMPORARY_BIN.test(folder);
    const found = counts && which.sync(path.resolve(folder, name), options);
    if (found) return found;
  }
  return undefined;
}
