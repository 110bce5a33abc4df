// One build of cotenant in a sandbox of its own, since two builds may store their state in different formats.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { readReply, Session } from "../harness/claude-code.mjs";
import { Sandbox, until } from "../harness/sandbox.mjs";
import { timed } from "./measure.mjs";

/** A hook that gives another verdict, or fails, has not done the work that is being timed. */
function expectDecision(json, expected) {
  const { decision, toPerson } = readReply(json);
  if (decision !== expected || toPerson.includes("could not")) throw new Error(`an unexpected reply: ${json}`);
}

export class Build extends Sandbox {
  /** The hook as `install` registers it, and the one that it falls back on. */
  installed = ["/bin/sh", "-c", this.installedHook()];
  spawned = [process.execPath, this.cli, "hook", "claude-code"];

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

  /** The time of both hooks of a call. An edit is made between them, and so is the line `run`. */
  async timeCall(session, call, { run, hook = this.installed } = {}) {
    const fields = session.fieldsOf(call);
    const time = (event) => timed(() => expectDecision(this.#send(hook, session, event, fields)));
    const before = await time("PreToolUse");
    if (call.file) applyEdit(session, call);
    if (run) this.sh(run, session);
    return before + (await time("PostToolUse"));
  }

  /** Waits until the session's watcher has started and caught up, if the build has one. */
  async settle(session) {
    if (!fs.existsSync(path.join(this.cli, "../watcher.js"))) return;
    await until(async () => this.readyWatcher(session.cwd) ?? void (await this.timeCall(session, "true")), 300_000);
    do await pause(1500);
    while (this.sh("ps -A -o args=").includes(` scan ${this.base}`));
  }

  /** A refused call has no second hook. */
  timeRefusal(session, call, { hook = this.installed } = {}) {
    return timed(() => expectDecision(this.#send(hook, session, "PreToolUse", session.fieldsOf(call)), "deny"));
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

  #send(argv, session, event, fields) {
    return this.start(argv, session, session.payload(event, fields)).stdout;
  }
}

function applyEdit(session, call) {
  if (!session.applyEdit(call)) throw new Error(`${call.file} does not hold ${JSON.stringify(call.from)}`);
}
