// `kill -9` cannot be passed on, so the command outlives the `slot` that ran it, and goes on writing to its cache.
// Whoever wants the slot next delivers the signal.
import { spawnSync } from "node:child_process";
import { namesIn } from "../../system/paths.ts";
import { ancestry, livenessOf, type ProcessId } from "../../system/process.ts";

/** True once nothing is known to be left. A process is touched only if its start time shows it to be the same one. */
export function endOrphan(child: ProcessId | undefined): boolean {
  if (child?.started === undefined || livenessOf(child) !== "alive") return true;
  for (const pid of familyOf(child.pid)) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
  }
  return livenessOf(child) !== "alive";
}

/** The process and all below it, itself first so that it starts no more. */
function familyOf(root: number): number[] {
  if (process.platform === "linux") {
    const others = namesIn("/proc")
      .map(Number)
      .filter((pid) => pid > 0 && pid !== root);
    return [root, ...others.filter((other) => [...ancestry(other)].some(({ pid }) => pid === root))];
  }
  const { stdout } = spawnSync("/usr/bin/pgrep", ["-P", String(root)], { encoding: "utf8" });
  const children = (stdout ?? "").split("\n").filter(Boolean).map(Number);
  return [root, ...children.flatMap(familyOf)];
}
