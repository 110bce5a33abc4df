// The resident hook: a plugin that has Claude Code start `cotenant mcp` and send it the start and end of each tool call.
// The command hooks stay as they are, and stand by while the server answers.
import { version } from "../../../package.json";
import resident from "../../../plugin/resident.json";
import type { Env } from "../../system/runtime.ts";
import { MARK } from "../registration/launcher.ts";
import { launcherFile } from "../registration/own-files.ts";

export function manifestFor(env: Env, platform: NodeJS.Platform): string {
  const command = launcherFile(env) + (platform === "win32" ? ".cmd" : "");
  const manifest = {
    name: "cotenant",
    version,
    description: `cotenant's tools and resident hook. ${MARK}.`,
    mcpServers: { guard: { command, args: ["mcp"] } },
    hooks: resident.hooks,
  };
  return `${JSON.stringify(manifest, undefined, 2)}\n`;
}
