// Identifies a process so that it is not mistaken for one with the same pid: later, after a reboot or in another container.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { codeOf, orUndefined } from "./errors.ts";
import { readTextIfAny } from "./paths.ts";

export interface ProcessId {
  readonly pid: number;
  /** The system's own spelling of its start time. */
  readonly started?: string;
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
  return { pid, started: processFacts(pid)?.started, boot: bootId(), space: pidSpace() };
}

export const isSameProcess = (a: ProcessId | undefined, b: ProcessId | undefined): boolean =>
  a !== undefined && a.pid === b?.pid && a.started === b.started && a.boot === b.boot && a.space === b.space;

export function livenessOf(id: ProcessId | undefined): Liveness {
  if (!id || id.space !== pidSpace()) return "unknown";
  if (id.boot !== bootId()) return "dead";
  const facts = processFacts(id.pid);
  if (facts) return facts.zombie || (id.started !== undefined && facts.started !== id.started) ? "dead" : "alive";
  // A sandbox may hide a process's details, and still show that the pid exists.
  return pidExists(id.pid) ? (process.platform === "win32" ? "alive" : "unknown") : "dead";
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
  return process.platform === "linux" ? factsFromProc(pid) : factsFromPs(pid);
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

function factsFromPs(pid: number): ProcessFacts | undefined {
  const { stdout } = spawnSync("/bin/ps", ["-o", "state=,ppid=,lstart=,ucomm=", "-p", String(pid)], {
    encoding: "utf8",
    env: { LC_ALL: "C", TZ: "UTC" },
    timeout: 1000,
  });
  const [state, parent, ...rest] = (stdout ?? "").trim().split(/\s+/);
  if (!state) return undefined;
  return {
    pid,
    name: rest.slice(5).join(" "),
    parent: Number(parent),
    started: rest.slice(0, 5).join(" "),
    zombie: state[0] === "Z",
  };
}

const bootId = (): string | undefined => readTextIfAny("/proc/sys/kernel/random/boot_id")?.trim();

const pidSpace = (): string =>
  process.platform === "linux"
    ? (orUndefined(() => fs.readlinkSync("/proc/self/ns/pid")) ?? "unknown")
    : process.platform;
