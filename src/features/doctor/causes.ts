import { codeOf, messageOf } from "../../system/errors.ts";
import type { Ran } from "../../system/program.ts";
import { printable, shown } from "../../system/text.ts";

const missing = (name: string): string =>
  /[\\/]/.test(name) ? `${shown(name)} is missing: it was moved or deleted` : `${shown(name)} is not on the PATH`;

/** What Node, `env` and the shells say, and what it means. The first that fits counts. */
const SYMPTOMS: readonly (readonly [RegExp, (name: string) => string])[] = [
  [
    /found no Node\.js()/,
    () => "its runtime is missing: there is no Node.js 20 or later on the PATH or in the usual places",
  ],
  [/Cannot find module '([^']+)'/, missing],
  [/env: \W?([\w.-]+)\W?: No such file/, (name) => `its runtime is missing: ${missing(name)}`],
  [/: ([^:\n]+): Permission denied/, (name) => `${shown(name)} is not executable`],
  [/: ([^:\n]+): (?:(?:command )?not found|No such file)/, missing],
  [/^(\w*Error\b.*)/m, (error) => `it crashes with ${printable(error, 200)}`],
];

/** Why a run of the hook never reached the guard. */
export function causeOf({ error, status, signal, stdout, stderr, timedOut }: Ran): string {
  if (timedOut) return "it gave no answer within its time limit";
  if (codeOf(error) === "ENOBUFS") return "it prints without end";
  // A hook that cannot start does not read its payload either.
  if (error && codeOf(error) !== "EPIPE") return `it cannot be started: ${printable(messageOf(error))}`;
  for (const [pattern, explain] of SYMPTOMS) {
    const name = pattern.exec(`${stderr}\n${stdout}`)?.[1];
    if (name !== undefined) return explain(name);
  }
  const said = printable(stderr.trim(), 300);
  if (status !== 0) return `it ends with ${signal ?? `exit status ${status}`}${said && `: ${said}`}`;
  return said || "it ends without reaching the guard, so it lets every call through";
}
