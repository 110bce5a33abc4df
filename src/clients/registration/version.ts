// Whether the client on this machine is new enough to be guarded.

import { type Check, warning } from "../../system/check.ts";
import { findProgram } from "../../system/platform/find-program.ts";
import { runProgram } from "../../system/platform/program.ts";
import type { Env } from "../../system/runtime.ts";
import { SECOND } from "../../system/time.ts";
import type { Client } from "./setup.ts";

/** Nothing is said of a client that is not on the PATH, or does not tell its version. */
export function checkVersion({ title, programs, setup }: Client, env: Env): Check[] {
  const { version: oldest, why = "is older than any that cotenant was tested with, so calls may go unguarded" } =
    setup().oldest;
  const program = programs.map((name) => findProgram(name, env)).find(Boolean);
  if (!program) return [];
  // Windows starts a .cmd file only through its shell.
  const shell = /\.cmd$/i.test(program);
  const options = { env, shell, input: "", encoding: "utf8", timeout: 10 * SECOND, ownGroup: true } as const;
  const found = /\d+\.\d+\.\d+/.exec(
    runProgram(shell ? `"${program}"` : program, ["--version"], options).stdout ?? "",
  )?.[0];
  if (!found || found.localeCompare(oldest, "en", { numeric: true }) >= 0) return [];
  return [warning("version", `${title} ${found} ${why}`, `Upgrade ${title} to ${oldest} or later.`)];
}
