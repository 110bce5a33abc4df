// A sealed folder with its own home, environment and git config. It is removed when the test ends.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = path.join(PROJECT, "dist/cli.js");

/** "line 1\n" to "line 20\n": room for edits that do not touch each other. */
export const LINES = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join("");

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

export class Sandbox {
  base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "cotenant-")));
  home = path.join(this.base, "home");
  /** First on the PATH. It holds `cotenant`, and any stand-in that a test adds. */
  bin = path.join(this.base, "bin");
  repo = path.join(this.base, "repo");
  env = {
    PATH: [this.bin, path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
    HOME: this.home,
    TMPDIR: path.join(this.base, "tmp"),
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CEILING_DIRECTORIES: this.base,
    GIT_EDITOR: "true",
  };
  /** Added to the clock of everything that runs in this process. */
  skew = 0;

  constructor() {
    for (const folder of [this.home, this.bin, this.repo, this.env.TMPDIR]) fs.mkdirSync(folder);
    fs.writeFileSync(path.join(this.home, ".gitconfig"), GIT_CONFIG);
    this.program("cotenant", `exec '${process.execPath}' '${CLI}' "$@"`);
  }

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

  /** Runs a line as the person would: in a plain shell, with no hook. */
  run(command, { cwd = this.repo, env = {}, input = "" } = {}) {
    const options = { cwd: this.path(cwd), env: { ...this.env, ...env }, input, timeout: 120_000 };
    const { status, stdout, stderr } = spawnSync("bash", ["-c", command], { ...options, encoding: "utf8" });
    return { status, stdout, stderr };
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
    this.sh(`git init -q --bare ../origin.git && git remote add origin '${this.base}/origin.git'`);
    this.sh("git push -qu origin main && git remote set-head origin main");
    return this;
  }

  remove() {
    fs.rmSync(this.base, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A sandbox for the current test. With `files`, it holds a repository that has them committed. */
export function sandbox(files) {
  const box = new Sandbox();
  onTestFinished(() => box.remove());
  return files ? box.init(files) : box;
}
