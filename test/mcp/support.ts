import { randomUUID } from "node:crypto";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { serverFor } from "../../src/mcp/server.ts";
import { CLI } from "../support/sandbox.ts";

/** A payload as Claude Code's templates give it. */
export const filledIn = (payload) => ({
  agent_id: "",
  tool_response: "",
  ...Object.fromEntries(
    Object.entries(payload).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
  ),
});

async function connect(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = async (name, input, _meta) => {
    const { content, isError } = await client.callTool({ name, arguments: input, _meta });
    return isError ? { error: content[0].text } : JSON.parse(content[0].text);
  };
  const hook = (payload) => call("hook", filledIn(payload));
  /** A call of `agent`'s model, which the hook sees first. */
  const callAs = async (agent, name, input) => {
    const id = randomUUID();
    await hook(JSON.parse(agent.payload("PreToolUse", { tool_name: `mcp__cotenant__${name}`, tool_use_id: id })));
    return call(name, input, { "claudecode/toolUseId": id });
  };
  return { client, transport, call, hook, callAs };
}

/** A server in this process, for an agent's client. */
export async function serverOf({ scene, cwd, client }, env = {}) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  await serverFor(scene.runtime(cwd, env), client.pid).connect(far);
  return connect(near);
}

/** The real command, whose client is this process. */
export const spawnedServer = (box, env = {}) =>
  connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, "mcp"],
      cwd: box.repo,
      env: { ...box.env, ...env },
    }),
  );
