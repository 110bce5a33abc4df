// `cotenant mcp`: some of cotenant's commands as tools.
import path from "node:path";
import { type CallToolRequest, type CallToolResult, Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { version } from "../../package.json";
import { hookRunnerPid } from "../clients/adapter.ts";
import { CLIENTS } from "../clients/catalog.ts";
import { entryFor } from "../clients/payload.ts";
import { messageOf, UserError } from "../system/errors.ts";
import { identifyProcess, pidExists } from "../system/platform/process.ts";
import type { Runtime } from "../system/runtime.ts";
import { printable, quoted } from "../system/text.ts";
import { SECOND } from "../system/time.ts";
import { servedFolderAt, toolContextOf } from "./tool-context.ts";
import { TOOLS } from "./tools.ts";

const LARGEST_MESSAGE = 128 * 2 ** 20;
const LONGEST_LIST = 100;
const WATCH_EVERY = 2 * SECOND;

export function serve(runtime: Runtime): void {
  const clientPid = hookRunnerPid(runtime) ?? process.ppid;
  // With a handler, a call that is being served gets its answer first.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));
  // A worktree that is some process's working directory counts as in use.
  process.chdir(path.parse(runtime.cwd).root);
  serveStdio(() => serverFor(runtime, clientPid), {
    transport: new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: LARGEST_MESSAGE }),
    onerror: (error) => process.stderr.write(`cotenant: ${printable(error.message, 400)}\n`),
  });
  // The end of stdin ends the server, but another child of the client may hold that pipe open.
  setInterval(() => pidExists(clientPid) || process.exit(0), WATCH_EVERY).unref();
}

export function serverFor(runtime: Runtime, clientPid: number): Server {
  const client = identifyProcess(clientPid);
  let served = servedFolderAt(runtime);

  function answer({ name, arguments: input = {}, _meta: meta = {} }: CallToolRequest["params"]): string {
    // A manifest that `install` has not yet replaced sends hook calls here too. The command hooks judge them.
    if (name === "hook") return "{}";
    const [named] = CLIENTS.flatMap(({ adapter }) => adapter?.().mcpCaller?.(meta, runtime.env) ?? []);
    const tool = entryFor(TOOLS, name);
    if (!tool) throw new UserError(`there is no tool ${quoted(name)}`, `Use one of ${Object.keys(TOOLS).join(", ")}.`);
    served ??= servedFolderAt(runtime);
    return JSON.stringify(tool.run(toolContextOf(runtime, served, client, named), input), shortened);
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
      return { content: [{ type: "text", text: errorText(error) }], isError: true };
    }
  });
  return server;
}

const shortened = (_: string, value: unknown): unknown =>
  Array.isArray(value) && value.length > LONGEST_LIST
    ? [...value.slice(0, LONGEST_LIST), `and ${value.length - LONGEST_LIST} more`]
    : value;

const errorText = (error: unknown): string =>
  error instanceof UserError
    ? [`cotenant: ${error.message}`, error.hint].filter(Boolean).join("\n")
    : `cotenant: ${printable(messageOf(error), 400)}`;
