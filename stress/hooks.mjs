// Hook processes that run side by side. They are kept between calls, since 12,800 process starts would leave little
// time for anything to race.
import { fork } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { buildSync } from "esbuild";
import { readReply } from "../harness/claude-code.mjs";
import { PROJECT } from "../harness/sandbox.mjs";

const SIDE_BY_SIDE = 8;
/** A small process starts git faster, and these live too briefly to gain from helper threads. */
const LEAN = ["--max-semi-space-size=2", "--single-threaded"];

export class Hooks {
  killed = 0;
  longest = 0;
  #typical = 10;
  #free = Array.from({ length: SIDE_BY_SIDE }, () => undefined);
  #waiting = [];

  constructor(box, random, killRate) {
    Object.assign(this, { box, random, killRate, bundle: bundleHook(box) });
  }

  /** The reply, or `{ killed: true }`. `onStart` is called when the hook begins. */
  async fire(session, event, fields, onStart) {
    const host = (await this.#take()) ?? (await this.#start());
    const doomed = this.random() < this.killRate;
    const started = performance.now();
    onStart?.();
    const reply = await new Promise((resolve) => {
      host.once("message", resolve).once("exit", () => resolve(undefined));
      host.send({ payload: session.payload(event, fields), env: { ...this.box.env, ...session.env } });
      if (doomed)
        setTimeout(
          () => host.listenerCount("message") > 0 && host.killedAt === started && host.kill("SIGKILL"),
          this.random() * this.#typical,
        );
      host.killedAt = doomed ? started : undefined;
    });
    host.removeAllListeners("message").removeAllListeners("exit");
    const took = performance.now() - started;
    this.longest = Math.max(this.longest, took);
    if (reply !== undefined && took > 5) this.#typical = 0.95 * this.#typical + 0.05 * took;
    this.#give(host.killed || reply === undefined ? undefined : host);
    if (reply === undefined && !host.killed) throw new Error("a hook process died by itself");
    this.killed += reply === undefined ? 1 : 0;
    return reply === undefined ? { killed: true, text: "", toPerson: "" } : readReply(reply);
  }

  async #start() {
    const host = this.box.keep(
      fork(new URL("host.cjs", import.meta.url), [this.bundle, this.box.cli], {
        env: this.box.env,
        execArgv: [...process.execArgv, ...LEAN],
      }),
    );
    await once(host, "message");
    return host;
  }

  #take() {
    return this.#free.length > 0 ? this.#free.pop() : new Promise((resolve) => this.#waiting.push(resolve));
  }

  #give(host) {
    const next = this.#waiting.shift();
    if (next) next(host);
    else this.#free.push(host);
  }
}

/** The hook's code as one CommonJS module, for host.cjs. */
function bundleHook(box) {
  const outfile = path.join(box.base, "answer-hook.cjs");
  const entryPoints = [path.join(PROJECT, "src/clients/hook.ts")];
  buildSync({ entryPoints, outfile, bundle: true, platform: "node", mainFields: ["module", "main"] });
  return outfile;
}
