// macOS has no /proc, and each start of `ps` is slow. So one listing serves all that a hook asks.
import { spawnSync } from "node:child_process";
import path from "node:path";
import type { ProcessEntry } from "./entries.ts";

export interface PsRow extends ProcessEntry {
  readonly started: string;
  readonly zombie: boolean;
}

/** A hook never waits for the event loop, and a process that lives longer does. This is for one that only blocks. */
const KEPT_FOR = 10_000;
let listing: { readonly at: number; readonly rows: readonly PsRow[] } | undefined;

/** `ps` gives a process's age as [[days-]hours:]minutes:seconds. */
const secondsIn = (age: string): number =>
  age
    .split(/[-:]/)
    .reverse()
    .reduce((sum, part, index) => sum + Number(part) * ([1, 60, 3600, 86_400][index] ?? 0), 0);

function rowOf(line: string): PsRow {
  const [pid, state = "", parent, group, uid, age = "", ...rest] = line.trim().split(/\s+/);
  return {
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    name: path.basename(rest[5] ?? ""),
    command: rest.slice(5).join(" "),
    isOwn: [0, Number(uid)].includes(process.getuid?.() ?? 0),
    startedAt: Date.now() - secondsIn(age) * 1000,
    started: rest.slice(0, 5).join(" "),
    zombie: state.startsWith("Z"),
  };
}

export function psRows(isFresh = false): readonly PsRow[] {
  if (listing && !isFresh && Date.now() - listing.at < KEPT_FOR) return listing.rows;
  const options = { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" }, timeout: 5000, maxBuffer: 2 ** 26 } as const;
  const { stdout } = spawnSync(
    "/bin/ps",
    ["-A", "-ww", "-o", "pid=,state=,ppid=,pgid=,uid=,etime=,lstart=,command="],
    options,
  );
  listing = { at: Date.now(), rows: (stdout ?? "").split("\n").filter(Boolean).map(rowOf) };
  setImmediate(() => (listing = undefined)).unref();
  return listing.rows;
}
