import { randomUUID } from "node:crypto";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";
import { serverFor } from "../../src/mcp/server.ts";

async function connect(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name, input, _meta) => {
    const { content, isError } = await client.callTool({ name, arguments: input, _meta });
    return isError ? { error: content[0].text } : JSON.parse(content[0].text);
  };
  /** A call of `agent`'s model, which the hook sees first. */
  const callAs = async (agent, name, input) => {
    const id = randomUUID();
    agent.fire("PreToolUse", { tool_name: `mcp__cotenant__${name}`, tool_use_id: id });
    return call(name, input, { "claudecode/toolUseId": id });
  };
  return { client, transport, call, callAs };
}

/** A server in this process, for an agent's client. */
export async function serverOf({ scene, cwd, client }, env = {}) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await serverFor(scene.runtime(cwd, env), client.pid).connect(far);
  return connect(near);
}
