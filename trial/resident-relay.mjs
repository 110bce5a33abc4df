// Sends the trial's hook calls through a real `cotenant mcp`. Under --resident this file is both the hook and a preload
// of each stand-in client.
//
// The server answers only for its parent, so each stand-in client must start its own. A client blocks while its
// hook runs, so a worker thread talks to the server.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { isMainThread, Worker } from "node:worker_threads";

const SELF = fileURLToPath(import.meta.url);
const HOOKS = path.join(SELF, "../../plugin/resident.json");

/** The sandbox's temporary folder is not rewound between cases. */
const socketOf = (clientPid) => path.join(process.env.TMPDIR, `${clientPid}.sock`);

const asTemplateGives = (value = "") => (typeof value === "string" ? value : JSON.stringify(value));

/** A tool call's events hold only the fields that the plugin registers. The others go through whole. */
function filledIn(payload) {
  const registered = fs.readFileSync(HOOKS, "utf8");
  const template = JSON.parse(registered).hooks[payload.hook_event_name]?.[0].hooks[0].input;
  return Object.fromEntries(Object.keys(template ?? payload).map((name) => [name, asTemplateGives(payload[name])]));
}

async function host() {
  const { Client } = await import("@modelcontextprotocol/client");
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  const client = new Client({ name: "resident-relay", version: "1" });
  await client.connect(new StdioClientTransport({ command: "cotenant", args: ["mcp"], env: process.env }));
  const answer = (socket) => {
    const chunks = [];
    socket.on("data", (chunk) => chunks.push(chunk));
    socket.on("end", async () => {
      const payload = JSON.parse(Buffer.concat(chunks));
      socket.end(JSON.stringify(await client.callTool({ name: "hook", arguments: filledIn(payload) })));
    });
  };
  net.createServer({ allowHalfOpen: true }, answer).listen(socketOf(process.pid));
}

async function relay() {
  const address = socketOf(process.env.CLAUDE_PID);
  for (let tries = 0; tries < 1500 && !fs.existsSync(address); tries++) await pause(20);
  const socket = net.connect(address);
  await once(socket, "connect");
  socket.end(fs.readFileSync(0));
  const { content, isError } = JSON.parse(await text(socket));
  (isError ? process.stderr : process.stdout).write(content[0].text);
  process.exitCode = isError ? 1 : 0;
}

if (!isMainThread) await host();
else if (process.argv[1] === SELF) await relay();
else new Worker(SELF, { execArgv: [] }).unref();
