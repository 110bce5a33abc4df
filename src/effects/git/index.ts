import type { Command, Outcome } from "../../shell/types.ts";
import type { World } from "../world/world.ts";

const READ_ONLY = new Set(["status", "log", "diff", "show", "rev-parse", "merge-base", "ls-files", "grep", "blame"]);

export function predictGit(command: Command, world: World): Outcome {
  world.begin({ command });
  if (!READ_ONLY.has(command.args[0]?.text ?? "")) world.note({ kind: "opaque", cwd: command.cwd });
  return {};
}
