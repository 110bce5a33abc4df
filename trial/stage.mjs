// A sandbox that can be rewound, and sessions whose hooks and commands are children of a stand-in client.
import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { readReply, Session } from "../harness/claude-code.mjs";
import { quote, removeFolder, Sandbox, until } from "../harness/sandbox.mjs";

export class Stage extends Sandbox {
  sessions = [];
  trees = [this.repo];
  /** Commit or stash id → the name of whoever made it. */
  makers = new Map();
  /** The name of whoever left a rebase or merge stopped. */
  stoppedBy;
  #saved = path.join(this.base, "saved");
  /** The folders that are neither rewound nor looked at by the oracle. */
  fixtures = [this.bin, this.env.TMPDIR, this.#saved];

  /** `hook` is the guard's command line. By default it is the one that `install` registers, which the watcher answers. */
  constructor({ hook, watch, ...options }) {
    super(options);
    Object.assign(this, { hook: hook ?? this.installedHook(), isResident: !hook, watch });
    if (watch === false) this.write("../home/.config/cotenant/config.json", '{ "watch": false }');
  }

  /** A rewind ends the watcher, and a call is to meet the next one at work. */
  async awaitWatcher(session) {
    const ready = () => (this.isResident ? this.listeningWatcher() : this.readyWatcher());
    if (this.watch)
      await until(async () => ready() ?? void (await session.fire("PreToolUse", session.fieldsOf("true"))));
  }

  /** Looks without refreshing the index. A failure gives "". */
  git(cwd, ...args) {
    return (this.exec(["git", ...args], { cwd, env: { GIT_OPTIONAL_LOCKS: "0" } }).stdout ?? "").trim();
  }

  history() {
    const commits = this.git(this.repo, "rev-list", "--exclude=refs/stash", "--all").split("\n");
    return [...commits, ...this.stashes()].filter(Boolean);
  }

  stashes() {
    return this.git(this.repo, "stash", "list", "--format=%H").split("\n").filter(Boolean);
  }

  async start(name, cwd = this.repo) {
    const options = { cwd: this.base, env: this.env, execArgv: [] };
    const client = this.keep(fork(new URL("client.mjs", import.meta.url), options));
    const session = new Actor(this, { name, cwd, client });
    await session.fire("SessionStart", { source: "startup" });
    await session.fire("UserPromptSubmit", { prompt: "Carry on." });
    return session;
  }

  save() {
    this.killWatchers();
    fs.mkdirSync(this.#saved);
    this.#copy(this.#world(), this.#saved);
  }

  /** Content comes back as it was saved, while inodes and change times move. */
  rewind() {
    this.killWatchers();
    for (const entry of this.#world()) removeFolder(entry);
    this.#copy([`${this.#saved}/.`], this.base);
    for (const tree of this.trees) this.git(tree, "update-index", "-q", "--refresh");
  }

  #world() {
    const entries = fs.readdirSync(this.base).map((name) => path.join(this.base, name));
    return entries.filter((entry) => !this.fixtures.includes(entry));
  }

  #copy(sources, target) {
    this.sh(`cp -a ${[...sources, target].map(quote).join(" ")}`, { cwd: this.base });
  }
}

/** A call is `{ command }`, `{ file, content }` or `{ file, from, to }`. */
class Actor extends Session {
  live = true;

  constructor(stage, options) {
    // As in the real client, nothing tells the guard the session's name.
    super({ ...options, env: { CLAUDECODE: "1", CLAUDE_PROJECT_DIR: options.cwd, COTENANT_NAME: undefined } });
    this.stage = stage;
    stage.sessions.push(this);
  }

  async spawn(command, input = "") {
    this.client.send({ command, input, env: this.env, cwd: fs.existsSync(this.cwd) ? this.cwd : this.stage.base });
    return (await once(this.client, "message"))[0];
  }

  async fire(event, fields) {
    const transcript_path = path.join(this.stage.home, `${this.id}.jsonl`);
    const payload = this.payload(event, { transcript_path, permission_mode: "default", ...fields });
    return readOutcome(await this.spawn(this.stage.hook, payload));
  }

  /** Asks the guard. The answer's `finish()` performs the call and reports it, as the client would. */
  async propose(call) {
    const fields = this.fieldsOf(call.command ?? call);
    const reply = await this.fire("PreToolUse", fields);
    const finish = async () => {
      const result = await this.perform(call);
      const tool_response = call.command
        ? { stdout: result.stdout, stderr: result.stderr, interrupted: false }
        : { filePath: fields.tool_input.file_path };
      const failure = { error: `Exit code ${result.status}`, is_interrupt: false };
      const after =
        result.status === 0
          ? await this.fire("PostToolUse", { ...fields, tool_response })
          : await this.fire("PostToolUseFailure", { ...fields, ...failure });
      return { ...result, text: `${reply.text}\n${after.text}` };
    };
    return { ...reply, finish };
  }

  async perform(call) {
    return call.command ? this.spawn(call.command) : { status: this.applyEdit(call) ? 0 : 1 };
  }

  /** For the set-up: the call happens whatever the guard says, so every guard meets the same world. */
  async does(call) {
    const known = new Set(this.stage.history());
    const result = await (await this.propose(typeof call === "string" ? { command: call } : call)).finish();
    for (const id of this.stage.history()) if (!known.has(id)) this.stage.makers.set(id, this.name);
    return result;
  }

  /** Marks one line of a file as this session's work. */
  edits(file, line = 2) {
    return this.does({ file, from: `line ${line}\n`, to: `line ${line} ${mark(this.name, file, line)}\n` });
  }

  creates(file) {
    return this.does({ file, content: `${mark(this.name, file, 1)}\n` });
  }

  async subagent(name) {
    const { cwd, client, id } = this;
    const agent = new Actor(this.stage, { name, cwd, client, id, agentId: `a${randomUUID().slice(0, 7)}` });
    await agent.fire("SubagentStart");
    return agent;
  }

  async crash() {
    this.live = false;
    this.client.kill("SIGKILL");
    await once(this.client, "exit");
  }
}

/** A word that is written once in the world, so that the oracle can tell whose line went where. */
export const mark = (owner, file, line) => `mark:${owner}:${Buffer.from(file).toString("hex").slice(-16)}-${line}`;

/** Other guards may refuse by exit status 2, or by `"decision": "block"`, and may answer with no JSON. */
function readOutcome({ status, stdout, stderr }) {
  if (status === 2) return { stopped: true, text: stderr };
  const isJson = stdout.trimStart().startsWith("{");
  const { decision, text, advice } = isJson ? readReply(stdout) : { text: stdout };
  const fault = decision === "allow" ? "replied `allow`, which skips the user's own prompt" : undefined;
  return {
    stopped: decision === "deny" || decision === "ask" || (isJson && JSON.parse(stdout).decision === "block"),
    text,
    advice,
    fault: status === 0 ? fault : `exited ${status}: ${stderr.slice(0, 200)}`,
  };
}
