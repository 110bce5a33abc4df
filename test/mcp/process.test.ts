// The server as a process: its output and its end.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test, vi } from "vitest";
import { identifyProcess, livenessOf } from "../../src/system/platform/process.ts";
import { CLI } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";

/** Speaks JSON-RPC itself, so that any other line on stdout fails the test. */
async function rawServer(box) {
  const child = spawn(process.execPath, [CLI, "mcp"], { cwd: box.repo, env: box.env });
  onTestFinished(() => child.kill("SIGKILL"));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;
  const ask = async (method, params) => {
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
    const reply = JSON.parse((await lines.next()).value);
    if (reply.id !== id || !reply.result) throw new Error(JSON.stringify(reply));
    return reply.result;
  };
  await ask("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "t", version: "1" } });
  return { child, ask };
}

test("a hook call from a manifest that `install` has not yet replaced meets no error", async () => {
  const { ask } = await rawServer(scene());
  expect(await ask("tools/call", { name: "hook", arguments: {} })).toEqual({ content: [{ type: "text", text: "{}" }] });
  expect((await ask("tools/list")).tools.map(({ name }) => name).join(" ")).toBe(
    "status explain diff conflicts snapshots claim release tell",
  );
});

test("it outlasts a broken line and a broken config, and ends with its input", async () => {
  const box = scene();
  box.write(".cotenant.json", "{ nonsense");
  const { child, ask } = await rawServer(box);
  child.stdin.write('not JSON\n{"no": "request"}\n');
  expect((await ask("tools/call", { name: "status" })).content[0].text).toContain(".cotenant.json");
  child.stdin.end();
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("it ends with its client, though another process holds its input open", async () => {
  const box = scene();
  const script = `const server = require("child_process").spawn(process.execPath, [process.argv[1], "mcp"], { stdio: [3, "pipe", 2] });
    server.stdout.once("data", () => (console.log(server.pid), process.exit()));`;
  const stdio = ["ignore", "pipe", "inherit", "pipe"];
  const client = spawn(process.execPath, ["-e", script, CLI], { cwd: box.repo, env: box.env, stdio });
  onTestFinished(() => client.stdio[3].destroy());
  client.stdio[3].write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
  const server = identifyProcess(Number((await once(client.stdout, "data"))[0]));
  await vi.waitFor(() => expect(livenessOf(server)).toBe("dead"), 20_000);
});
