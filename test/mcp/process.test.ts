// The server as a process: its memory, its output and its end.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test, vi } from "vitest";
import { identifyProcess, livenessOf } from "../../src/system/platform/process.ts";
import { CLI, PROJECT } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { filledIn } from "./support.ts";

/** Speaks JSON-RPC itself, so that any other line on stdout fails the test. */
async function rawServer(box, { env = {}, nodeOptions = [] } = {}) {
  const child = spawn(process.execPath, [...nodeOptions, CLI, "mcp"], { cwd: box.repo, env: { ...box.env, ...env } });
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
  const hook = (fields) =>
    ask("tools/call", { name: "hook", arguments: filledIn({ session_id: "s", cwd: box.repo, ...fields }) });
  return { child, ask, hook };
}

test("its memory is flat over 10,000 calls", { timeout: 240_000 }, async () => {
  const box = scene();
  box.write("../heap.cjs", 'process.on("SIGUSR2", () => (gc(), console.error(process.memoryUsage().heapUsed)));');
  const { child, hook } = await rawServer(box, { nodeOptions: ["--expose-gc", "-r", box.path("../heap.cjs")] });
  let made = 0;
  const heapAfter = async (calls) => {
    for (const end = made + calls; made < end; made++) {
      const tool_name = made % 3 === 0 ? "mcp__cotenant__status" : "Bash";
      const hook_event_name = made % 3 === 2 ? "PostToolUse" : "PreToolUse";
      await hook({ hook_event_name, tool_name, tool_input: { command: `cat file-${made}` }, tool_use_id: `t${made}` });
    }
    child.kill("SIGUSR2");
    return Number((await once(child.stderr, "data"))[0]);
  };
  const warm = await heapAfter(3000);
  expect((await heapAfter(10_000)) - warm).toBeLessThan(2 ** 20);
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

test.each(["sh", "bash"])("in %s, the standby yields only to a live server of its own conversation", async (shell) => {
  const box = scene();
  const { child, hook } = await rawServer(box, { env: { CLAUDE_PLUGIN_ROOT: PROJECT } });
  const standby = async (env) => {
    const own = { COTENANT_STANDBY: String(process.pid), CLAUDE_CODE_SESSION_ID: "s" };
    const run = spawn(shell, [`${PROJECT}/plugin/standby.sh`], { env: { ...box.env, ...own, ...env } });
    return (await once(run, "exit"))[0];
  };
  const read = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" } };
  expect(await standby()).toBe(1);
  await hook(read);
  expect(await Promise.all([standby(), standby(), standby()])).toEqual([0, 0, 0]);
  // Another client, started from this one's shell, that also runs Claude Code's hooks.
  expect(await standby({ COTENANT_STANDBY: "1" })).toBe(1);
  await hook({ ...read, session_id: "cleared" });
  expect([await standby(), await standby({ CLAUDE_CODE_SESSION_ID: "cleared" })]).toEqual([1, 0]);
  box.sh("rm -r ../home/.local/state/cotenant");
  await hook(read);
  expect(await standby()).toBe(0);

  child.kill("SIGSTOP");
  const waiting = standby();
  child.kill("SIGKILL");
  expect([await waiting, await standby()]).toEqual([1, 1]);
});
