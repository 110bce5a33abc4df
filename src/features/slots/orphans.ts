// `kill -9` cannot be passed on, so the command outlives the `slot` that ran it, and goes on writing to its cache.
// The next `slot` that wants the slot kills that command.

import { spawnSync } from "node:child_process";
import { orUndefined } from "../../system/errors.ts";
import { namesIn } from "../../system/paths.ts";
import { ancestry, livenessOf, type ProcessId } from "../../system/process.ts";

/** True once the command is gone. It is killed only if its start time shows that the pid was not reused. */
export function killOrphan(child: ProcessId | undefined): boolean {
  if (child?.started === undefined || livenessOf(child) !== "alive") return true;
  // A process may have ended by itself since it was listed.
  for (const pid of processTree(child.pid)) orUndefined(() => process.kill(pid, "SIGKILL"));
  return livenessOf(child) !== "alive";
}

/** The process and all below it, itself first so that it starts no more. */
function processTree(root: number): number[] {
  if (process.platform === "linux") {
    const others = namesIn("/proc")
      .map(Number)
      .filter((pid) => pid > 0 && pid !== root);
    return [root, ...others.filter((other) => [...ancestry(other)].some(({ pid }) => pid === root))];
  }
  const { stdout } = spawnSync("/usr/bin/pgrep", ["-P", String(root)], { encoding: "utf8" });
  const children = (stdout ?? "").split("\n").filter(Boolean).map(Number);
  return [root, ...children.flatMap(processTree)];
}
