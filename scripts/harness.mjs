// What the benchmark and the stress run share: a sealed folder, stand-in clients and Claude Code's payloads.
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

export const PROJECT = fileURLToPath(new URL("..", import.meta.url));
export const CLI = path.join(PROJECT, "dist/cli.js");

const GIT_CONFIG =
  "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";

export class Sealed {
  base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "cotenant-")));
  bin = path.join(this.base, "bin");
  env = {
    PATH: [this.bin, path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
    HOME: path.join(this.base, "home"),
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CEILING_DIRECTORIES: this.base,
  };
  #children = new Set();

  constructor() {
    this.write(path.join(this.env.HOME, ".gitconfig"), GIT_CONFIG);
    this.program("cotenant", `exec '${process.execPath}' '${CLI}' "$@"`);
  }

  write(file, content, options) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, options);
  }

  program(name, script) {
    this.write(path.join(this.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  run(command, cwd, { env, input } = {}) {
    return spawnSync("sh", ["-c", command], {
      cwd,
      env: { ...this.env, ...env },
      input,
      encoding: "utf8",
      maxBuffer: 2 ** 30,
    });
  }

  must(command, cwd, options) {
    const { status, stdout, stderr } = this.run(command, cwd, options);
    if (status !== 0) throw new Error(`${command}: ${stderr}`);
    return stdout;
  }

  /** A repository with these files in one commit. Importing them is far quicker than adding them. */
  repository(name, files) {
    const root = path.join(this.base, name);
    const entries = [...files].map(
      ([file, text]) => `M 100644 inline ${file}\ndata ${Buffer.byteLength(text)}\n${text}\n`,
    );
    const input = `commit refs/heads/main\ncommitter Dev <dev@example.com> 1700000000 +0000\ndata 5\nfirst\n${entries.join("")}`;
    this.must(`git init -q ${name} && cd ${name} && git fast-import --quiet && git reset -q --hard`, this.base, {
      input,
    });
    return root;
  }

  /** Ends the child when the folder goes. */
  keep(child) {
    this.#children.add(child);
    child.on("exit", () => this.#children.delete(child));
    return child;
  }

  /** A session whose client is a real, sleeping process. */
  session(name, cwd) {
    const client = this.keep(spawn("sleep", ["86400"], { stdio: "ignore" }));
    const env = { CLAUDE_PID: String(client.pid), CLAUDE_CODE_SESSION_ID: name, COTENANT_NAME: name };
    return {
      name,
      cwd,
      env,
      payload: (event, fields) => JSON.stringify({ session_id: name, cwd, hook_event_name: event, ...fields }),
    };
  }

  /** The hook's code as a CommonJS module, for many calls without a process start each. */
  bundleHook() {
    const outfile = path.join(this.base, "answer-hook.cjs");
    const entryPoints = [path.join(PROJECT, "src/clients/hook.ts")];
    buildSync({ entryPoints, outfile, bundle: true, platform: "node", mainFields: ["module", "main"] });
    return outfile;
  }

  remove() {
    for (const child of this.#children) child.kill("SIGKILL");
    fs.rmSync(this.base, { recursive: true, force: true, maxRetries: 5 });
  }
}

let calls = 0;
const toolCall = (tool_name, tool_input) => ({ tool_name, tool_input, tool_use_id: `toolu_${++calls}` });

export const bash = (command) => toolCall("Bash", { command });
export const edit = (file_path, old_string, new_string) => toolCall("Edit", { file_path, old_string, new_string });
export const write = (file_path, content) => toolCall("Write", { file_path, content });

/** Does what an edit tool does. False if the text to replace is not there. */
export function applyEdit({ tool_input: { file_path, content, old_string, new_string } }) {
  const text = content === undefined && fs.existsSync(file_path) ? fs.readFileSync(file_path, "utf8") : "";
  if (content === undefined && !text.includes(old_string)) return false;
  fs.writeFileSync(file_path, content ?? text.replace(old_string, () => new_string));
  return true;
}

export const numberedLines = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1};\n`).join("");
