// Starting a program forks the whole watcher, which stops all its threads and makes each fault its memory in again.
// With many judges that costs more than git itself, so for that time a small process starts git in their place.

import { type ChildProcess, fork } from "node:child_process";
import path from "node:path";
import { orUndefined } from "../system/errors.ts";
import type { Finished, Start } from "../system/platform/starter-link.ts";
import type { Request, Response } from "./starter-process.ts";

export class Starter {
  private child: ChildProcess | undefined;
  private isReady = false;
  private isWanted = false;
  private lastId = 0;
  private readonly waiting = new Map<number, (finished?: Finished) => void>();

  /** When it is no longer wanted, it first finishes what it has begun. */
  setWanted(isWanted: boolean): void {
    this.isWanted = isWanted;
    if (isWanted) this.child ??= orUndefined(() => this.start());
    else if (this.waiting.size === 0) this.stop();
  }

  /** Undefined if the thread has to start the program itself. */
  async run(start: Start): Promise<Finished | undefined> {
    if (!this.isReady || !this.isWanted) return undefined;
    const id = ++this.lastId;
    this.child?.send({ id, start } satisfies Request);
    const finished = await new Promise<Finished | undefined>((resolve) => this.waiting.set(id, resolve));
    this.waiting.delete(id);
    if (!this.isWanted) this.setWanted(false);
    return finished;
  }

  stop(): void {
    this.child?.kill("SIGKILL");
    this.child = undefined;
    this.isReady = false;
    for (const giveUp of this.waiting.values()) giveUp();
  }

  private start(): ChildProcess {
    const child = fork(path.join(__dirname, "starter.js"), { serialization: "advanced", stdio: "ignore" });
    const onEnd = (): unknown => this.child === child && this.stop();
    child.on("message", (response: Response | "ready") => {
      if (response !== "ready") this.waiting.get(response.id)?.(response.finished);
      else if (this.child === child) this.isReady = true;
    });
    return child.on("error", onEnd).on("disconnect", onEnd);
  }
}
