// One run of the gate's command in one tree.

import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import fs from "node:fs";
import { stripVTControlCharacters } from "node:util";
import type { Config } from "../config/config.ts";
import type { Scope } from "../store/repository.ts";
import { codeOf, messageOf } from "../system/errors.ts";
import { withoutGitRedirection } from "../system/git/run.ts";
import { freshId, shortHash } from "../system/hash.ts";
import { killGroup } from "../system/process-group.ts";
import { maskSecrets } from "../system/secrets.ts";
import { TEMPORARY_SUFFIX } from "../system/state/files.ts";
import { shapeOf } from "../system/state/shape.ts";
import { printable } from "../system/text.ts";
import { duration } from "../system/time.ts";

export type Gate = NonNullable<Config["gate"]>;

export interface GateCheck {
  /** `unrun` says nothing about the tree: the command was not found, was killed, or ran out of time. */
  readonly outcome: "passed" | "failed" | "unrun";
  /** "exit 2", "it did not finish in 5 min" */
  readonly detail: string;
  /** The start and end of what it printed, fit for a model. */
  readonly output: readonly string[];
}

/** Set for the command, so that an agent which it starts has no gate of its own. */
export const INSIDE_GATE = "COTENANT_GATE";

const FIRST_LINES = 15;
const LAST_LINES = 25;
const BYTES_READ = 64 * 1024;

/** How shells report a command that is missing or cannot be executed. */
const CANNOT_START = process.platform === "win32" ? [9009] : [126, 127];

export const GATE = "gate";

const passOf = (root: string): string => `${GATE}/${shortHash(root)}.json`;

/** When the last run that passed in this tree began, whoever ran it. */
export const lastPass = ({ registry }: Scope, root: string): number =>
  registry.readExpendable(passOf(root), shapeOf<{ at: number }>({ at: "number" }))?.at ?? 0;

/** With `live`, the command has the terminal, no time limit, and its output is not kept. */
export function checkTree(scope: Scope, gate: Gate, root: string, live = false): GateCheck {
  const at = scope.runtime.now();
  const check = live ? { ...run(scope, gate, root, { stdio: "inherit" }), output: [] } : captured(scope, gate, root);
  if (check.outcome === "passed") scope.registry.write(passOf(root), { at });
  return check;
}

/** Output goes to a file: a pipe would stay open for as long as a daemon that the command started. */
function captured(scope: Scope, gate: Gate, root: string): GateCheck {
  const name = `${GATE}/output.${freshId()}${TEMPORARY_SUFFIX}`;
  scope.registry.rewriteLog(name, []);
  const file = fs.openSync(scope.registry.path(name), "a+");
  try {
    const ownGroup = { detached: process.platform !== "win32" };
    const limit = { timeout: gate.timeout, killSignal: "SIGKILL" } as const;
    return {
      ...run(scope, gate, root, { stdio: ["ignore", file, file], ...limit, ...ownGroup }),
      output: excerpt(file),
    };
  } finally {
    fs.closeSync(file);
    scope.registry.remove(name);
  }
}

function run({ runtime }: Scope, gate: Gate, cwd: string, options: SpawnSyncOptions): Omit<GateCheck, "output"> {
  const env = { ...withoutGitRedirection(runtime.env), [INSIDE_GATE]: "1" };
  const { pid, status, signal, error } = spawnSync(gate.command, {
    ...options,
    cwd,
    env,
    shell: true,
    windowsHide: true,
  });
  if (codeOf(error) === "ETIMEDOUT") {
    killGroup(pid);
    return { outcome: "unrun", detail: `it did not finish in ${duration(gate.timeout)}` };
  }
  if (status === null) return { outcome: "unrun", detail: error ? messageOf(error) : `it was ended by ${signal}` };
  if (CANNOT_START.includes(status)) return { outcome: "unrun", detail: "a command is missing or not executable" };
  return { outcome: status === 0 ? "passed" : "failed", detail: `exit ${status}` };
}

/** Compilers put what matters first and test runners last, so both ends are kept. */
function excerpt(file: number): string[] {
  const linesFrom = (position: number): string[] => {
    const bytes = Buffer.alloc(BYTES_READ);
    const text = bytes.toString("utf8", 0, fs.readSync(file, bytes, 0, BYTES_READ, position));
    return text.split(/[\r\n]+/).filter((line) => line.trim() !== "");
  };
  const unread = fs.fstatSync(file).size - BYTES_READ;
  const start = linesFrom(0);
  const isShort = unread <= 0 && start.length <= FIRST_LINES + LAST_LINES;
  const end = unread > 0 ? linesFrom(unread) : start;
  const lines = isShort ? start : [...start.slice(0, FIRST_LINES), "…", ...end.slice(-LAST_LINES)];
  return lines.map((line) => printable(maskSecrets(stripVTControlCharacters(line)), 200));
}
