import type { Call } from "../predict/call.ts";
import type { Adapter, Tools } from "./adapter.ts";
import { mcpCall } from "./mcp-tools.ts";
import { entryFor, type Fields } from "./payload.ts";
import { callByShape } from "./unknown-tools.ts";

interface ToolUse {
  readonly name: unknown;
  readonly input: Fields;
  readonly cwd: string;
}

/** What a call does: of one of the client's known `tools`, of an MCP server's, whose names fit `mcpTools`, or of any other. */
export function toolCall(tools: Tools, mcpTools: Adapter["mcpTools"], { name, input, cwd }: ToolUse): Call | undefined {
  const own = entryFor(tools, name);
  if (own) return own(input);
  // Reads are the commonest calls, and should load no more code.
  if (typeof name !== "string" || /^(read(_files?)?|view)$/i.test(name)) return undefined;
  return mcpTools && new RegExp(`^${mcpTools}$`).test(name) ? mcpCall(name, input, cwd) : callByShape(name, input);
}
