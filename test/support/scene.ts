// Sessions that act in a sandbox through Claude Code's hook, as the client would drive it. The hook runs in this
// process; the commands run for real.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { onTestFinished } from "vitest";
import { readReply, Session } from "../../harness/claude-code.mjs";
import { answerHook } from "../../src/clients/hook.ts";
import { LINES, Sandbox } from "./sandbox.ts";

export class Scene extends Sandbox {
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
}

/** `Session.fieldsOf` says how a call is written. */
export class Agent extends Session {
  constructor(scene, options) {
    super(options);
    this.scene = scene;
  }

  fire(event, fields) {
    const runtime = this.scene.runtime(this.scene.base, this.env);
    return readReply(answerHook("claude-code", this.payload(event, fields), runtime));
  }

  prompt(prompt = "Carry on.") {
    return this.fire("UserPromptSubmit", { prompt });
  }

  /** Asks the guard. On the answer, `perform()` does the call, `report()` tells the hook, and `finish()` does both. */
  propose(call) {
    const fields = this.fieldsOf(call);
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

  #perform(call) {
    if (typeof call === "string") return this.scene.run(call, { cwd: this.cwd, env: this.env });
    this.applyEdit(call);
    return { status: 0, stdout: "", stderr: "" };
  }
}

/** A scene for the current test. `files` are committed: a list of names that each hold `LINES`, or names with contents. */
export function scene(files = ["a.txt", "b.txt", "c.txt"]) {
  const made = new Scene();
  onTestFinished(() => made.remove());
  return made.init(Array.isArray(files) ? Object.fromEntries(files.map((file) => [file, LINES])) : files);
}
