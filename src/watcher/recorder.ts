// The watcher's handle on the thread that writes its records. That work waits for git, and meanwhile events must be heard.
import path from "node:path";
import { Worker } from "node:worker_threads";
import { messageOf } from "../system/errors.ts";
import type { Tree } from "../system/git/trees.ts";
import type { Answer, RecorderData, Tasks } from "./recorder-tasks.ts";

type Inputs<Name extends keyof Tasks> = Parameters<Tasks[Name]> extends [unknown, ...infer Rest] ? Rest : never;

export class Recorder {
  private readonly thread: Worker;
  /** The thread answers in the order in which it is asked. */
  private readonly waiting: ((result: never) => void)[] = [];

  constructor(workerData: RecorderData, host: { onFailure: (message: string) => void; onExit: () => void }) {
    this.thread = new Worker(path.join(__dirname, "recorder.js"), {
      workerData,
      transferList: [workerData.link.port],
      resourceLimits: { maxYoungGenerationSizeMb: 3 },
    });
    this.thread.on("error", (error) => host.onFailure(messageOf(error))).on("exit", host.onExit);
    this.thread.on("message", ({ result, failure }: Answer) => {
      if (failure !== undefined) host.onFailure(failure);
      this.waiting.shift()?.(result as never);
    });
  }

  /** Undefined if the task failed, or the tree has gone. */
  run<Name extends keyof Tasks>(
    task: Name,
    tree: Tree,
    ...inputs: Inputs<Name>
  ): Promise<ReturnType<Tasks[Name]> | undefined> {
    this.thread.postMessage({ task, tree, inputs });
    return new Promise((resolve) => this.waiting.push(resolve));
  }
}
