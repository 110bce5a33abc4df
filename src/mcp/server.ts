// `cotenant mcp`: the tools, and the resident hook. It keeps nothing between calls but who is about to call a tool.
import path from "node:path";
import { type CallToolRequest, type CallToolResult, Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { version } from "../../package.json";
import { hookRunnerPid } from "../clients/adapter.ts";
import { entryFor, nameOf } from "../clients/payload.ts";
import { identifyProcess, pidExists } from "../sessions/process.ts";
import { messageOf, UserError } from "../system/errors.ts";
import type { Runtime } from "../system/runtime.ts";
import { printable, quoted } from "../system/text.ts";
import { SECOND } from "../system/time.ts";
import { answerResident, payloadFrom } from "./hook-tool.ts";
import { Sightings, sightingByCodex } from "./sightings.ts";
import { Standby } from "./standby.ts";
import { TOOLS } from "./tools.ts";
import { domainAt, visitorOf } from "./visitor.ts";

/** Claude Code puts this on each call that its model makes, and on none that a hook makes. */
const MODEL_CALL = "claudecode/toolUseId";

const LARGEST_MESSAGE = 128 * 2 ** 20;
const LONGEST_LIST = 100;
const WATCH_EVERY = 2 * SECOND;

export function serve(runtime: Runtime): void {
  const clientPid = hookRunnerPid() ?? process.ppid;
  // Only a plugin brings the hooks that a standby waits on.
  const standby = runtime.env.CLAUDE_PLUGIN_ROOT ? new Standby(runtime.env, clientPid) : undefined;
  process.on("exit", () => standby?.close());
  // With a handler, a call that is being judged gets its answer first.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));
  // A worktree that a process stands in counts as in use.
  process.chdir(path.parse(runtime.cwd).root);
  serveStdio(() => serverFor(runtime, clientPid, standby), {
    transport: new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: LARGEST_MESSAGE }),
    onerror: (error) => process.stderr.write(`cotenant: ${printable(error.message, 400)}\n`),
  });
  // The end of stdin ends the server, but another child of the client may hold that pipe open.
  setInterval(() => pidExists(clientPid) || process.exit(0), WATCH_EVERY).unref();
}

export function serverFor(runtime: Runtime, clientPid: number, standby?: Standby): Server {
  const client = identifyProcess(clientPid);
  const sightings = new Sightings();
  let domain = domainAt(runtime);

  function answer({ name, arguments: input = {}, _meta }: CallToolRequest["params"]): string {
    const modelCall = nameOf(_meta?.[MODEL_CALL]);
    const seen = sightings.take(modelCall) ?? sightingByCodex(_meta);
    if (name === "hook" && !modelCall && !seen) {
      const payload = payloadFrom(input);
      sightings.note(payload);
      standby?.relieve(nameOf(payload.session_id) ?? "");
      return answerResident(payload, runtime, clientPid, standby?.attended);
    }
    const tool = entryFor(TOOLS, name);
    if (!tool) throw new UserError(`there is no tool ${quoted(name)}`, `Use one of ${Object.keys(TOOLS).join(", ")}.`);
    domain ??= domainAt(runtime);
    return JSON.stringify(tool.run(visitorOf(runtime, domain, client, seen), input), shortened);
  }

  // The SDK's high-level server lists every tool that it serves.
  const server = new Server({ name: "cotenant", version }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({
    tools: Object.entries(TOOLS).map(([name, { listing }]) => ({ name, ...listing() })),
  }));
  server.setRequestHandler("tools/call", ({ params }): CallToolResult => {
    try {
      return { content: [{ type: "text", text: answer(params) }] };
    } catch (error) {
      return { content: [{ type: "text", text: complaintOf(error) }], isError: true };
    }
  });
  return server;
}

const shortened = (_: string, value: unknown): unknown =>
  Array.isArray(value) && value.length > LONGEST_LIST
    ? [...value.slice(0, LONGEST_LIST), `and ${value.length - LONGEST_LIST} more`]
    : value;

const complaintOf = (error: unknown): string =>
  error instanceof UserError
    ? [`cotenant: ${error.message}`, error.hint].filter(Boolean).join("\n")
    : `cotenant: ${printable(messageOf(error), 400)}`;
