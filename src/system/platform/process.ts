// Identifies a process so that it is not mistaken for one with the same pid: later, after a reboot or in another container.

import fs from "node:fs";
import { lazy } from "../collections.ts";
import { codeOf, orUndefined } from "../errors.ts";
import { readTextIfAny } from "../paths.ts";
import { psRows } from "./processes/ps.ts";
import { isReused } from "./processes/reuse.ts";

export interface ProcessId {
  readonly pid: number;
  /** The system's own spelling of its start time. */
  readonly started?: string;
  /** Where the start time is too slow to ask for: a time at which it was running. */
  readonly seenAt?: number;
  readonly boot?: string;
  /** Where pids mean the same: the platform and, on Linux, the pid namespace. */
  readonly space: string;
}

export type Liveness = "alive" | "dead" | "unknown";

export interface ProcessFacts {
  readonly pid: number;
  readonly name: string;
  readonly parent: number;
  readonly started: string;
  readonly zombie: boolean;
}

export function identifyProcess(pid: number): ProcessId {
  if (process.platform === "win32") return { pid, seenAt: Date.now(), space: pidSpace() };
  // It may have begun since `ps` was last asked.
  if (process.platform !== "linux" && !processFacts(pid) && pidExists(pid)) psRows(true);
  return { pid, started: processFacts(pid)?.started, boot: bootId(), space: pidSpace() };
}

export const isSameProcess = (a: ProcessId | undefined, b: ProcessId | undefined): boolean =>
  a !== undefined && a.pid === b?.pid && a.started === b.started && a.boot === b.boot && a.space === b.space;

export function livenessOf(id: ProcessId | undefined): Liveness {
  if (!id || id.space !== pidSpace()) return "unknown";
  if (id.boot !== bootId()) return "dead";
  if (!pidExists(id.pid)) return "dead";
  const facts = id.pid === process.pid ? ownFacts() : processFacts(id.pid);
  if (facts) return facts.zombie || (id.started !== undefined && facts.started !== id.started) ? "dead" : "alive";
  if (process.platform === "win32") return id.seenAt !== undefined && isReused(id.pid, id.seenAt) ? "dead" : "alive";
  // A sandbox may hide a process's details, and still show that the pid exists.
  return "unknown";
}

export function pidExists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

/** `pid` and the processes above it, nearest first. Empty on Windows, where finding out is too slow for a hook. */
export function* ancestry(pid: number): Generator<ProcessFacts> {
  for (let facts = processFacts(pid); facts; facts = facts.parent > 0 ? processFacts(facts.parent) : undefined) {
    yield facts;
  }
}

function processFacts(pid: number): ProcessFacts | undefined {
  if (process.platform === "win32") return undefined;
  return process.platform === "linux" ? factsFromProc(pid) : psRows().find((row) => row.pid === pid);
}

function factsFromProc(pid: number): ProcessFacts | undefined {
  const stat = readTextIfAny(`/proc/${pid}/stat`);
  if (!stat) return undefined;
  // The name may itself hold ") ".
  const nameEnd = stat.lastIndexOf(") ");
  const fields = stat.slice(nameEnd + 2).split(" ");
  const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
  return { pid, name, parent: Number(fields[1]), started: fields[19] ?? "", zombie: /^[ZX]$/.test(fields[0] ?? "") };
}

const bootId = lazy(() => readTextIfAny("/proc/sys/kernel/random/boot_id")?.trim());

const pidSpace = lazy(() =>
  process.platform === "linux"
    ? (orUndefined(() => fs.readlinkSync("/proc/self/ns/pid")) ?? "unknown")
    : process.platform,
);

const ownFacts = lazy(() => processFacts(process.pid));
