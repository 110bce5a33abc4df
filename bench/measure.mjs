// Timing. Every contender is run once in each round, so that a busy machine slows them all alike.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { CLI } from "../scripts/harness.mjs";

const WARM_UP = 3;

export const quantile = (samples, share) =>
  [...samples].sort((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))];

/** `round(time)` runs each contender through `time(name, work)`. Gives the samples in milliseconds, by name. */
export async function interleave(rounds, round) {
  const samples = new Map();
  for (let count = -WARM_UP; count < rounds; count++) {
    await round(async (name, work) => {
      const start = performance.now();
      await work();
      if (count >= 0) samples.set(name, [...(samples.get(name) ?? []), performance.now() - start]);
    });
  }
  return samples;
}

export function start(sealed, argv, { cwd, env, input = "" }) {
  const { status, stdout, stderr } = spawnSync(argv[0], argv.slice(1), {
    cwd,
    env: { ...sealed.env, ...env },
    input,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`${argv.join(" ")} exited ${status}: ${stderr}`);
  return { stdout, stderr };
}

export const HOOK = [process.execPath, CLI, "hook", "claude-code"];

/** A hook that refuses, or fails, has not done the work that is being timed. */
export function checked(reply) {
  if (/"deny"|"ask"|could not/.test(reply)) throw new Error(`the hook did not let the call through: ${reply}`);
}

export function spawnedHook(sealed, session, event, fields) {
  checked(start(sealed, HOOK, { ...session, input: session.payload(event, fields) }).stdout);
}

/** `cotenant mcp`, spoken to as Claude Code does. This process is then its client. */
export async function residentServer(sealed, session) {
  const server = sealed.keep(
    spawn(process.execPath, [CLI, "mcp"], { cwd: session.cwd, env: sealed.env, stdio: ["pipe", "pipe", "inherit"] }),
  );
  const lines = createInterface({ input: server.stdout });
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let id = 0;
  const request = async (method, params) => {
    send({ id: ++id, method, params });
    const { result, error } = JSON.parse((await once(lines, "line"))[0]);
    if (error || result.isError) throw new Error(JSON.stringify(error ?? result));
    return result;
  };
  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "claude-code", version: "0" },
  });
  send({ method: "notifications/initialized" });
  const asText = ([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)];
  return {
    pid: server.pid,
    async hook(event, fields) {
      const payload = Object.fromEntries(Object.entries(JSON.parse(session.payload(event, fields))).map(asText));
      checked((await request("tools/call", { name: "hook", arguments: payload })).content[0].text);
    },
  };
}
