// The small process that runs programs for the watcher's threads.
import { execFile } from "node:child_process";
import type { Finished, Start } from "../system/platform/starter-link.ts";

export interface Request {
  readonly id: number;
  readonly start: Start;
}

export interface Response {
  readonly id: number;
  /** Absent if the program did not run. The thread then starts it, and meets the cause itself. */
  readonly finished?: Finished;
}

const run = ({ file, args, input, ...options }: Start): Promise<Finished> =>
  new Promise((resolve, reject) => {
    const how = { ...options, encoding: "buffer", killSignal: "SIGKILL" } as const;
    const child = execFile(file, args, how, (error, stdout, stderr) => {
      // The time limit also cuts off the output of a program that has ended.
      const timedOut = child.killed || !child.stdout?.readableEnded;
      if (typeof error?.code === "string") reject(error);
      else resolve({ status: child.exitCode, signal: child.signalCode, timedOut, stdout, stderr });
    });
    // A program need not read all its input.
    child.stdin?.on("error", () => undefined).end(input);
  });

const respond = (response: Response | "ready"): void => void process.send?.(response, () => undefined);

process.on("message", async ({ id, start }: Request) =>
  respond({ id, finished: await run(start).catch(() => undefined) }),
);
process.on("disconnect", () => process.exit());
respond("ready");
