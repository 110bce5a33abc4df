// A real client whose model is the test. Each request waits until the test says what the agent does next, so a story
// of several clients reads top to bottom and needs no sleep.

import { spawn, spawnSync } from "node:child_process";
import { EventEmitter, on, once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import { onTestFinished } from "vitest";
import { until } from "../../harness/sandbox.mjs";
import { PROJECT } from "./sandbox.ts";

const IN_NAMESPACE = ["-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const canUnshare = spawnSync("unshare", [...IN_NAMESPACE, "true"]).status === 0;

/** A command line with no network but loopback, where the system allows that. */
export const offline = (argv) => (canUnshare ? ["unshare", ...IN_NAMESPACE, ...argv] : argv);

const textOf = ({ content }) => (Array.isArray(content) ? content.map((part) => part.text).join("\n") : content);

class Agent {
  /** All that the client has printed. */
  output = "";
  /** The request that waits for an answer, as aimock reads it. */
  request;
  #answer;
  #events = new EventEmitter();
  #requests = on(this.#events, "request");
  #exited;
  #child;

  constructor(client) {
    this.client = client;
  }

  /** What the model has been told since it last spoke. */
  get heard() {
    const { messages } = this.request;
    const since = messages.findLastIndex(({ role }) => role === "assistant") + 1;
    return messages.slice(since).map(textOf).join("\n");
  }

  /** The model calls a tool. Gives what it hears back. */
  calls(name, input) {
    return this.#respond({ toolCalls: [{ name, arguments: JSON.stringify(input) }] });
  }

  runs(command) {
    return this.calls(...this.client.shell(command));
  }

  edits(file, from, to) {
    return this.calls(...this.client.edit(file, from, to));
  }

  /** The model ends its turn, and a hook is expected to make it go on. Gives what it hears. */
  triesToStop() {
    return this.#respond({ content: "done" });
  }

  /** The model ends its turn and the client exits. Gives the exit status. */
  async finishes() {
    const [name, input] = this.client.finish ?? [];
    this.#answer(name ? { toolCalls: [{ name, arguments: JSON.stringify(input) }] } : { content: "done" });
    this.#events.on("request", (_, answer) => answer({ content: "done" }));
    return (await this.#exited)[0];
  }

  async crashes() {
    if (this.#child.exitCode !== null || this.#child.signalCode !== null) return;
    process.kill(-this.#child.pid, "SIGKILL");
    await this.#exited;
  }

  /** Requests that offer no shell tool, such as one for a title, are not the agent's. */
  receive(request) {
    const [shellTool] = this.client.shell("");
    if (!request.tools?.some((tool) => tool.function?.name === shellTool)) return { content: "done" };
    return new Promise((answer) => this.#events.emit("request", request, answer));
  }

  /** The person presses keys in the client's terminal. */
  types(keys) {
    this.#child.stdin.write(keys);
  }

  async launch([program, ...args], options) {
    const stdio = [this.client.hasTerminal ? "pipe" : "ignore", "pipe", "pipe"];
    this.#child = spawn(program, args, { ...options, detached: true, stdio });
    this.#exited = once(this.#child, "exit");
    for (const stream of [this.#child.stdout, this.#child.stderr]) stream.on("data", (text) => (this.output += text));
    await this.#nextRequest();
  }

  async #respond(response) {
    this.#answer(response);
    await this.#nextRequest();
    return this.heard;
  }

  async #nextRequest() {
    const { value } = await Promise.race([this.#requests.next(), this.#exited.then(() => ({}))]);
    if (!value) throw new Error(`the client exited without asking its model:\n${this.output}`);
    [this.request, this.#answer] = value;
  }
}

/** Some clients start hooks that outlive them. `e` adds each process's environment. */
const hasRunningHook = (box) =>
  spawnSync("ps", ["axeww", "-o", "command="], { encoding: "utf8", maxBuffer: 2 ** 26 })
    .stdout?.split("\n")
    .some((row) => row.includes(`HOME=${box.home}`) && / hook \w|\/hooks\/\w+\.bash/.test(row));

/** Passes requests on to aimock, which would drop the system messages in which Claude Code puts what hooks say. */
function relayTo(url) {
  return http.createServer(async (request, response) => {
    const sent = await buffer(request).catch(() => Buffer.alloc(0));
    const isClaude = request.url.startsWith("/v1/messages");
    const body = isClaude ? Buffer.from(sent.toString().replaceAll('"role":"system"', '"role":"user"')) : sent;
    const { "transfer-encoding": _, ...headers } = { ...request.headers, "content-length": body.length };
    const onward = http
      .request(url + request.url, { method: request.method, headers, agent: false }, (reply) =>
        pipeline(reply, response.writeHead(reply.statusCode, reply.headers), () => {}),
      )
      .on("error", () => response.destroy())
      .end(body);
    // The mock does not stop while a request of a killed client is open.
    response.on("close", () => onward.destroy());
  });
}

/**
 * Starts a client and waits for its first request. It is killed when the test ends.
 *
 * `client.command(url)` gives its `{ argv, env }`. `client.shell(command)` and `client.edit(file, from, to)` give the
 * `[tool, input]` of those calls.
 */
export async function startAgent(box, client, { cwd = box.repo, env = {} } = {}) {
  const agent = new Agent(client);
  const mock = new LLMock({ port: 0, host: "127.0.0.1" });
  mock.addFixture({ match: {}, response: (request) => agent.receive(request) });
  await mock.start();
  const socket = path.join(fs.mkdtempSync(path.join(box.base, "m")), "s");
  const relay = relayTo(mock.url);
  await once(relay.listen(canUnshare ? { path: socket } : { port: 0, host: "127.0.0.1" }), "listening");
  // Any port is free in a namespace of its own.
  const port = String(relay.address().port ?? 4010);
  onTestFinished(async () => {
    await agent.crashes();
    await until(() => !hasRunningHook(box));
    relay.close();
    await mock.stop();
  });
  const command = client.command(`http://127.0.0.1:${port}`);
  const bridged = [process.execPath, path.join(PROJECT, "test/support/loopback.mjs"), socket, port, ...command.argv];
  await agent.launch(canUnshare ? offline(bridged) : command.argv, {
    cwd: box.path(cwd),
    env: { ...box.env, XDG_RUNTIME_DIR: box.env.TMPDIR, ...command.env, ...env },
  });
  return agent;
}
