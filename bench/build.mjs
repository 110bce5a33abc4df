// One build of cotenant in a sandbox of its own, since two builds may store their state in different formats.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { readReply, Session } from "../harness/claude-code.mjs";
import { Sandbox } from "../harness/sandbox.mjs";
import { timed } from "./measure.mjs";

/** A hook that gives another verdict, or fails, has not done the work that is being timed. */
function expectDecision(json, expected) {
  const { decision, toPerson } = readReply(json);
  if (decision !== expected || toPerson.includes("could not")) throw new Error(`an unexpected reply: ${json}`);
}

export class Build extends Sandbox {
  hookCommand = [process.execPath, this.cli, "hook", "claude-code"];

  /** A repository with these `[path, text]` pairs in one commit. Importing them is far quicker than adding them. */
  repository(name, files) {
    const entries = files.map(([file, text]) => `M 100644 inline ${file}\ndata ${Buffer.byteLength(text)}\n${text}\n`);
    const input = `commit refs/heads/main\ncommitter Dev <dev@example.com> 1700000000 +0000\ndata 5\nfirst\n${entries.join("")}`;
    const command = `git init -q ${name} && cd ${name} && git fast-import --quiet && git reset -q --hard`;
    this.sh(command, { cwd: this.base, input, timeout: 0 });
    return path.join(this.base, name);
  }

  session(name, cwd) {
    return new Session({ name, cwd, client: this.client() });
  }

  /** Starts a program where the session stands. It must succeed. */
  start(argv, { cwd, env }, input) {
    const result = this.exec(argv, { cwd, env, input });
    if (result.status !== 0) throw new Error(`${argv.join(" ")} exited ${result.status}: ${result.stderr}`);
    return result;
  }

  /** The time of both hooks of a call. An edit is made between them, and a command is run only if `isRun`. */
  async timeCall(session, call, { isRun = false, send = this.#spawnHook } = {}) {
    const fields = session.fieldsOf(call);
    const hook = (event) => timed(async () => expectDecision(await send(session, event, fields)));
    const before = await hook("PreToolUse");
    if (call.file) applyEdit(session, call);
    if (isRun) this.sh(call, session);
    return before + (await hook("PostToolUse"));
  }

  /** A refused call has no second hook. */
  timeRefusal(session, call) {
    return timed(() => expectDecision(this.#spawnHook(session, "PreToolUse", session.fieldsOf(call)), "deny"));
  }

  /** For the set-up: plays a whole call through the build's library, with no process start. */
  async play(session, call) {
    const { judge } = await import(pathToFileURL(path.join(this.cli, "../index.mjs")));
    const { id: sessionId, cwd, client } = session;
    const event = {
      client: "claude-code",
      sessionId,
      cwd,
      pid: client.pid,
      callId: session.fieldsOf(call).tool_use_id,
    };
    event.call = call.file
      ? { kind: "edit", edits: [{ type: "change", path: call.file, replacements: [call] }] }
      : { kind: "shell", command: call };
    const send = (type) => {
      const reply = judge({ ...event, type, succeeded: true }, { cwd, env: { ...this.env, ...session.env } });
      if (reply.reason || reply.toPerson?.includes("could not")) throw new Error(JSON.stringify(reply));
    };
    send("before-call");
    if (call.file) applyEdit(session, call);
    send("after-call");
  }

  /** `cotenant mcp`, spoken to as Claude Code does. This process is then its client. `send` is for `timeCall`. */
  async residentServer(cwd) {
    const options = { cwd, env: this.env, stdio: ["pipe", "pipe", "inherit"] };
    const server = this.keep(spawn(process.execPath, [this.cli, "mcp"], options));
    const lines = createInterface({ input: server.stdout });
    const write = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    let id = 0;
    const request = async (method, params) => {
      write({ id: ++id, method, params });
      const { result, error } = JSON.parse((await once(lines, "line"))[0]);
      if (error || result.isError) throw new Error(JSON.stringify(error ?? result));
      return result;
    };
    const clientInfo = { name: "claude-code", version: "0" };
    await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    write({ method: "notifications/initialized" });
    const asText = ([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)];
    const send = async (session, event, fields) => {
      const payload = Object.fromEntries(Object.entries(JSON.parse(session.payload(event, fields))).map(asText));
      return (await request("tools/call", { name: "hook", arguments: payload })).content[0].text;
    };
    return { pid: server.pid, send };
  }

  #spawnHook = (session, event, fields) => this.start(this.hookCommand, session, session.payload(event, fields)).stdout;
}

function applyEdit(session, call) {
  if (!session.applyEdit(call)) throw new Error(`${call.file} does not hold ${JSON.stringify(call.from)}`);
}
