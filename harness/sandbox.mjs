// A sealed folder with its own home, environment and git config. The tests, the trial, the benchmark, the stress run
// and the scripts all work in one. It is plain JavaScript, since Node 20 runs all but the tests directly.
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const PROJECT = fileURLToPath(new URL("..", import.meta.url));
export const CLI = path.join(PROJECT, "dist/cli.js");

/** "line 1\n", "line 2\n" and so on. */
export const numberedLines = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");

/** Room for edits that do not touch each other. */
export const LINES = numberedLines(20);

export const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const GIT_CONFIG = `[user]
name = Dev
email = dev@example.com
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
`;

/** A watcher leads a process group, which holds its scans too. */
export function killGroup(pid) {
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}

/** Waits until `found` gives something, and returns that. The limit only catches a hang. */
export async function until(found, limit = 60_000) {
  for (const end = Date.now() + limit; Date.now() < end; await pause(10)) {
    const result = await found();
    if (result) return result;
  }
  throw new Error(`it never happened: ${found}`);
}

export class Sandbox {
  /** Added to the clock of everything that runs in this process. */
  skew = 0;
  #children = [];

  /** `cli` is the build that `cotenant` starts here, and `parent` the folder that the sandbox is made in. */
  constructor({ cli = CLI, parent = os.tmpdir() } = {}) {
    this.cli = cli;
    this.base = fs.realpathSync(fs.mkdtempSync(path.join(parent, "cotenant-")));
    this.home = path.join(this.base, "home");
    /** First on the PATH. It holds `cotenant`, and any stand-in that `program` adds. */
    this.bin = path.join(this.base, "bin");
    this.repo = path.join(this.base, "repo");
    this.env = {
      PATH: [this.bin, path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
      HOME: this.home,
      TMPDIR: path.join(this.base, "tmp"),
      LANG: "C.UTF-8",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CEILING_DIRECTORIES: this.base,
      GIT_EDITOR: "true",
      npm_config_update_notifier: "false",
    };
    for (const folder of [this.home, this.bin, this.repo, this.env.TMPDIR]) fs.mkdirSync(folder);
    fs.writeFileSync(path.join(this.home, ".gitconfig"), GIT_CONFIG);
    this.program("cotenant", `exec ${quote(process.execPath)} ${quote(cli)} "$@"`);
  }

  /** For calling the source in this process. */
  runtime(cwd = this.repo, env = {}) {
    return { cwd: this.path(cwd), env: { ...this.env, ...env }, now: () => Date.now() + this.skew };
  }

  /** Relative paths start at the repository. */
  path(file) {
    return path.resolve(this.repo, file);
  }

  program(name, script) {
    fs.writeFileSync(path.join(this.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  write(file, content) {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), content);
  }

  read(file) {
    return fs.readFileSync(this.path(file), "utf8");
  }

  exists(file) {
    return fs.existsSync(this.path(file));
  }

  /** Starts a program with no shell, and waits for it. */
  exec([program, ...args], { cwd = this.repo, env = {}, input = "", timeout = 120_000 } = {}) {
    const options = { cwd: this.path(cwd), env: { ...this.env, ...env }, input, timeout, maxBuffer: 2 ** 30 };
    const { status, stdout, stderr } = spawnSync(program, args, { ...options, encoding: "utf8" });
    return { status, stdout, stderr };
  }

  /** Runs a line as the person would: in a plain shell, with no hook. */
  run(command, options) {
    return this.exec(["bash", "-c", command], options);
  }

  /** Like `run`, but the line must succeed. Returns its trimmed output. */
  sh(command, options) {
    const { status, stdout, stderr } = this.run(command, options);
    if (status !== 0) throw new Error(`exit ${status}: ${command}\n${stdout}${stderr}`);
    return stdout.trim();
  }

  /** Makes `repo` a repository with these files in its first commit. */
  init(files) {
    for (const [file, content] of Object.entries(files)) this.write(file, content);
    this.sh("git init -q && git add -A && git commit -q --allow-empty -m first");
    return this;
  }

  /** Gives `repo` an `origin` in a folder beside it. */
  addRemote() {
    this.sh(`git init -q --bare ../origin.git && git remote add origin ${quote(`${this.base}/origin.git`)}`);
    this.sh("git push -qu origin main && git remote set-head origin main");
    return this;
  }

  /** Has `remove` kill this child process. */
  keep(child) {
    this.#children.push(child);
    return child;
  }

  /** A process that stands in for a client, so that its session lives and dies with a real one. */
  client() {
    return this.keep(spawn("sleep", ["7200"], { stdio: "ignore" }));
  }

  /** The ids of the watchers that hooks have started for repositories in here. */
  watchers() {
    const { stdout } = spawnSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" });
    const isWatcher = (row) => row.includes(` watcher ${this.base}${path.sep}`) && !row.includes(" scan ");
    const found = (stdout ?? "")
      .split("\n")
      .filter(isWatcher)
      .map((row) => row.match(/\d+/g).map(Number));
    // A watcher's child has the same arguments until it has started its own program.
    return found.flatMap(([pid, parent]) => (found.some(([other]) => other === parent) ? [] : pid));
  }

  killWatchers() {
    for (const pid of this.watchers()) killGroup(pid);
  }

  /** What the watcher of `repo` says of itself, if one runs and has set its watches. */
  readyWatcher(repo = this.repo) {
    try {
      const folder = path.join(repo, `.git/cotenant/v2/watcher-${process.getuid()}`);
      const record = JSON.parse(fs.readFileSync(path.join(folder, fs.readdirSync(folder)[0]), "utf8"));
      process.kill(record.process.pid, 0);
      return record.trees && { ...record, pid: record.process.pid };
    } catch {
      return undefined;
    }
  }

  /** Registers with Claude Code, and gives the line that it then runs for each call. */
  installedHook() {
    this.sh("cotenant install claude-code --yes", { cwd: this.base });
    // As the first hook would, so that a watcher listens from its start.
    this.write("../home/.local/state/cotenant/resident/wanted", "");
    return JSON.parse(this.read("../home/.claude/settings.json")).hooks.PreToolUse[0].hooks[0].command;
  }

  /** The folder of the watcher of `repo`, if it answers hooks. */
  listeningWatcher(repo = this.repo) {
    const [pid, folders] = [this.readyWatcher(repo)?.pid, path.join(this.home, ".local/state/cotenant/resident")];
    const name = pid && fs.readdirSync(folders).find((each) => each.startsWith(`${pid}.`));
    const isListening = name && ["pings", "roots"].every((file) => fs.existsSync(path.join(folders, name, file)));
    return isListening ? { pid, folder: path.join(folders, name) } : undefined;
  }

  /** The one place where a sandbox ends. Whatever may still run in it is stopped here, before its folder goes. */
  remove() {
    for (const child of this.#children) child.kill("SIGKILL");
    this.killWatchers();
    removeFolder(this.base);
  }
}

export function removeFolder(folder) {
  const remove = () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  try {
    remove();
  } catch {
    // Work in the background may have added a file, and Node's retries do not list a folder anew.
    remove();
  }
}
