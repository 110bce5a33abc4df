import type { Call } from "../predict/call.ts";
import type { Tools } from "./adapter.ts";
import { mcpCall } from "./mcp-tools.ts";
import { entryFor, type Fields } from "./payload.ts";

interface ToolUse {
  readonly name: unknown;
  readonly input: Fields;
  readonly cwd: string;
}

/** What a call of one of the client's own `tools` does, or of an MCP server's, whose names fit `mcpTools`. */
export function toolCall(tools: Tools, mcpTools: string, { name, input, cwd }: ToolUse): Call | undefined {
  const own = entryFor(tools, name);
  if (own) return own(input);
  return typeof name === "string" && new RegExp(`^${mcpTools}$`).test(name) ? mcpCall(name, input, cwd) : undefined;
}
