// Sessions that act in a sandbox through Claude Code's hook, as the client would drive it. The hook runs in this
// process; the commands run for real.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { onTestFinished } from "vitest";
import { answerHook } from "../../src/clients/hook.ts";
import { LINES, Sandbox } from "./sandbox.ts";

export class Scene extends Sandbox {
  clients = [];

  /** A process that stands in for a client, so that its session lives and dies with a real one. */
  client() {
    const client = spawn("sleep", ["600"], { stdio: "ignore" });
    this.clients.push(client);
    return client;
  }

  /** A session that has started and had its first prompt. `greeting` is what it was told. */
  start(name, home = this.repo, env = {}) {
    const agent = new Agent(this, { name, cwd: this.path(home), client: this.client(), env });
    const replies = [agent.fire("SessionStart", { source: "startup" }), agent.prompt()];
    agent.greeting = replies
      .map(({ text }) => text)
      .filter(Boolean)
      .join("\n");
    return agent;
  }

  configure(config) {
    this.write(".cotenant.json", JSON.stringify(config));
    fs.appendFileSync(this.path(".git/info/exclude"), ".cotenant.json\n");
    return this;
  }

  /** The person changes one line in an editor. */
  edit(file, line, text = `line ${line} by the person`) {
    this.write(file, this.read(file).replace(`line ${line}\n`, `${text}\n`));
  }

  remove() {
    for (const client of this.clients) client.kill("SIGKILL");
    super.remove();
  }
}

/** A call is a command, `{ file, content }` for Write, `{ file, from, to }` for Edit, or `{ tool, input }`. */
export class Agent {
  constructor(scene, { name, cwd, client, env = {}, id = randomUUID(), agentId }) {
    Object.assign(this, { scene, name, cwd, client, id, agentId, extraEnv: env });
  }

  get env() {
    return {
      CLAUDE_PID: String(this.client.pid),
      CLAUDE_CODE_SESSION_ID: this.id,
      COTENANT_NAME: this.name,
      ...this.extraEnv,
    };
  }

  payload(event, fields = {}) {
    const agent = this.agentId && { agent_id: this.agentId, agent_type: this.name };
    return JSON.stringify({ session_id: this.id, cwd: this.cwd, hook_event_name: event, ...agent, ...fields });
  }

  /** `decision` is "deny", "ask" or undefined; `text` is all that the model reads; `rules` are those that it names. */
  fire(event, fields) {
    const reply = JSON.parse(
      answerHook("claude-code", this.payload(event, fields), this.scene.runtime(this.scene.base, this.env)),
    );
    const { permissionDecision, permissionDecisionReason, additionalContext } = reply.hookSpecificOutput ?? {};
    const text = [permissionDecisionReason, additionalContext, reply.reason].filter(Boolean).join("\n");
    return {
      decision: permissionDecision,
      text,
      toPerson: reply.systemMessage ?? "",
      rules: [...text.matchAll(/\(rule ([\w-]+)\)/g)].map(([, rule]) => rule),
      advice: /^Instead: `(.*)`$/m.exec(text)?.[1],
    };
  }

  prompt(prompt = "Carry on.") {
    return this.fire("UserPromptSubmit", { prompt });
  }

  /** Asks the guard. On the answer, `perform()` does the call, `report()` tells the hook, and `finish()` does both. */
  propose(call) {
    const fields = { ...this.#describe(call), tool_use_id: `toolu_${randomUUID()}` };
    const before = this.fire("PreToolUse", fields);
    const perform = () => this.#perform(call);
    const report = (status = 0) => this.fire(status === 0 ? "PostToolUse" : "PostToolUseFailure", fields);
    const finish = () => {
      const result = perform();
      const after = report(result.status);
      const both = (key) => [before[key], after[key]].filter(Boolean).join("\n");
      return { ...before, ...result, text: both("text"), toPerson: both("toPerson") };
    };
    return { ...before, perform, report, finish };
  }

  /** The guard's answer alone. The call is not made, and is closed as a denied one is. */
  asks(call) {
    const { perform, report, finish, ...answer } = this.propose(call);
    if (answer.decision !== "deny") this.fire("Stop", { stop_hook_active: true });
    return answer;
  }

  /** Makes a call that the guard must let through, with no internal error. It may fail by itself: see `status`. */
  runs(call) {
    const answer = this.propose(call);
    if (answer.decision) throw new Error(`${this.name} was stopped:\n${answer.text}`);
    const result = answer.finish();
    if (result.toPerson.includes("cotenant could not")) throw new Error(result.toPerson);
    return result;
  }

  /** Turns "line N" into "line N by NAME". */
  edits(file, line = 2, text = `line ${line} by ${this.name}`) {
    return this.runs({ file, from: `line ${line}\n`, to: `${text}\n` });
  }

  writes(file, content = `written by ${this.name}\n`) {
    return this.runs({ file, content });
  }

  /** Edits a line and commits that file. */
  commits(file, line = 2) {
    this.edits(file, line);
    return this.runs(`git commit -qm 'Change line ${line} of ${file}' -- ${file}`);
  }

  /** What is waiting for it. */
  hears() {
    return this.runs("true").text;
  }

  subagent(name, cwd = this.cwd) {
    const agent = new Agent(this.scene, {
      name,
      cwd: this.scene.path(cwd),
      client: this.client,
      id: this.id,
      agentId: randomUUID(),
    });
    agent.extraEnv = { COTENANT_NAME: this.name };
    agent.fire("SubagentStart");
    return agent;
  }

  end() {
    return this.agentId ? this.fire("SubagentStop") : this.fire("SessionEnd", { reason: "other" });
  }

  async crash() {
    this.client.kill("SIGKILL");
    await once(this.client, "exit");
  }

  #describe(call) {
    if (typeof call === "string") return { tool_name: "Bash", tool_input: { command: call } };
    if (call.tool) return { tool_name: call.tool, tool_input: call.input };
    const file_path = path.resolve(this.cwd, call.file);
    if (call.content !== undefined) return { tool_name: "Write", tool_input: { file_path, content: call.content } };
    return { tool_name: "Edit", tool_input: { file_path, old_string: call.from, new_string: call.to } };
  }

  #perform(call) {
    if (typeof call === "string") return this.scene.run(call, { cwd: this.cwd, env: this.env });
    const file = path.resolve(this.cwd, call.file);
    this.scene.write(file, call.content ?? this.scene.read(file).replace(call.from, () => call.to));
    return { status: 0, stdout: "", stderr: "" };
  }
}

/** A scene for the current test. `files` are committed: a list of names that each hold `LINES`, or names with contents. */
export function scene(files = ["a.txt", "b.txt", "c.txt"]) {
  const made = new Scene();
  onTestFinished(() => made.remove());
  return made.init(Array.isArray(files) ? Object.fromEntries(files.map((file) => [file, LINES])) : files);
}
