import { CliCommand } from "../command.ts";
import { commandRuntime } from "../context.ts";
import { remark } from "../output.ts";

export const mcpCommand = new CliCommand("mcp")
  .summary("serve the hook and a few commands to a client, over MCP")
  .description(
    "Runs an MCP server on stdio, for the client that starts it. Its tools are status, explain, diff, conflicts, snapshots, claim, release and tell. For Claude Code it also answers the hook, without a process start.",
  )
  .examples("cotenant install claude-code", "codex mcp add cotenant -- cotenant mcp")
  .action(async () => {
    if (process.stdin.isTTY) remark("Waiting for an MCP client on stdin. Ctrl-C ends it.");
    // The SDK is slow to load, and no other command needs it.
    const { serve } = await import("../../mcp/server.ts");
    serve({ ...commandRuntime(), progress: undefined });
  });
