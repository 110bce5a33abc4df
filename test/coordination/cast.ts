// Sessions with real processes behind them, and commands that run beside the test.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { buildSync } from "esbuild";
import { onTestFinished, vi } from "vitest";
import { takeNotices } from "../../src/sessions/notices.ts";
import { arrive } from "../../src/sessions/presence.ts";
import { Sessions } from "../../src/sessions/registry.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { CLI, PROJECT } from "../support/sandbox.ts";

export const sessionsIn = (box, cwd = ".", env = {}) => new Sessions(scopeAt(box.runtime(cwd, env)));

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

/** A process in a group of its own, all of which ends with the test. */
export function start(box, [program, ...args], { cwd = ".", env = {} } = {}) {
  const child = spawn(program, args, { cwd: box.path(cwd), env: { ...box.env, ...env }, detached: true });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (chunk) => {
      output[stream] += chunk;
    });
  }
  const exited = once(child, "exit");
  let closed = false;
  const done = once(child, "close").then(([status, signal]) => {
    closed = true;
    return { status, signal, ...output };
  });
  const killAll = async () => {
    try {
      if (!closed) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has ended by itself.
    }
    await exited;
  };
  onTestFinished(killAll);
  return { child, output, done, killAll };
}

export const startCli = (box, args, options) => start(box, [process.execPath, CLI, ...args], options);

/** A program of the test's own that imports from src/, for what must happen in another process. */
export function bundled(box, contents) {
  const outfile = box.path("../program.cjs");
  const stdin = { contents, resolveDir: `${PROJECT}/src` };
  buildSync({ stdin, outfile, bundle: true, platform: "node", mainFields: ["module", "main"] });
  return outfile;
}

export function agent(box, name, { cwd = ".", ...identity } = {}) {
  const client = start(box, ["sleep", "600"]);
  const sessions = () => sessionsIn(box, cwd, { COTENANT_NAME: name });
  const who = { client: "claude-code", sessionId: name, pid: client.child.pid, ...identity };
  const { session } = arrive(sessions(), who, box.path(cwd));
  const notices = () => takeNotices(sessions().scope, session.id).map(({ text }) => text);
  return { session, sessions, notices, who, crash: client.killAll };
}
