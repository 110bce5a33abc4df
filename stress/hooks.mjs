// Hooks as `install` registers them, side by side. The watcher answers them, or a spawned hook while there is none.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { readReply } from "../harness/claude-code.mjs";
import { killGroup } from "../harness/sandbox.mjs";

const SIDE_BY_SIDE = 6;

export class Hooks {
  killed = 0;
  longest = 0;
  #typical = 10;
  #free = SIDE_BY_SIDE;
  #waiting = [];

  constructor(box, random, killRate) {
    Object.assign(this, { box, random, killRate, line: box.installedHook() });
  }

  /** The reply, or `{ killed: true }`. `onStart` is called when the hook begins. */
  async fire(session, event, fields, onStart) {
    if (this.#free-- <= 0) await new Promise((resolve) => this.#waiting.push(resolve));
    const started = performance.now();
    onStart?.();
    const env = { ...this.box.env, ...session.env };
    const hook = spawn("/bin/sh", ["-c", this.line], { cwd: session.cwd, env, detached: true });
    hook.stdin.on("error", () => undefined).end(session.payload(event, fields));
    const doom = this.random() < this.killRate && setTimeout(() => killGroup(hook.pid), this.random() * this.#typical);
    const [[, signal], reply, complaint] = await Promise.all([
      once(hook, "exit"),
      text(hook.stdout),
      text(hook.stderr),
    ]);
    clearTimeout(doom);
    const took = performance.now() - started;
    this.longest = Math.max(this.longest, took);
    this.#typical = 0.95 * this.#typical + 0.05 * took;
    this.#free++;
    this.#waiting.shift()?.();
    if (signal ? !doom : complaint) throw new Error(`a hook failed by itself: ${signal ?? complaint}`);
    this.killed += signal ? 1 : 0;
    return signal ? { killed: true, text: "", toPerson: "" } : readReply(reply);
  }
}
