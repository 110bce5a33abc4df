// One hook's call, as plugin/resident.sh leaves it in the watcher's folder. It comes as a file, and not down the pipe,
// because a sandbox that makes the folder read-only still lets its commands write to a pipe.

import fs from "node:fs";
import path from "node:path";
import { orUndefined } from "../system/errors.ts";
import { pidExists } from "../system/platform/process.ts";
import { pause, SECOND } from "../system/time.ts";
import { IN_WATCHER_FOLDER } from "../system/watcher-folder.ts";

export interface HookCall {
  readonly client: string;
  readonly eventName?: string;
  readonly parentPid: number;
  readonly cwd: string;
  /** What the shell's `export -p` printed. */
  readonly exported: string;
  readonly payload: string;
}

/** A larger one is left to a process that gives its memory back. */
const LARGEST_CALL = 16 * 2 ** 20;

const RECEIPT_TAKES = SECOND;

export const callFile = (folder: string, pid: number): string =>
  path.join(folder, IN_WATCHER_FOLDER.calls, String(pid));

const SIGNALS = { done: "SIGURG", working: "SIGWINCH" } as const;

export const tell = (pid: number, news: keyof typeof SIGNALS): void =>
  void orUndefined(() => process.kill(pid, SIGNALS[news]));

/** The file holds the caller's secrets, and loses its name at once. */
export class TakenCall {
  private readonly descriptor: number;
  private sizeWithReply: number | undefined;

  constructor(
    private readonly folder: string,
    private readonly pid: number,
  ) {
    this.descriptor = fs.openSync(callFile(folder, pid), "r+");
  }

  /** Appends the reply, unless `answer` gives none. */
  answerWith(answer: (call: HookCall) => string | undefined): void {
    fs.unlinkSync(callFile(this.folder, this.pid));
    if (this.size() > LARGEST_CALL) return;
    const fields = fs.readFileSync(this.descriptor, "utf8").split("\0");
    const [client = "", eventName, parentPid, cwd = "", exported = "", payload = "", end] = fields;
    if (end !== "" || fields.length !== 7) return;
    const reply = answer({
      client,
      eventName: eventName || undefined,
      parentPid: Number(parentPid),
      cwd,
      exported,
      payload,
    });
    if (reply === undefined) return;
    const expected = this.size() + Buffer.byteLength(reply) + 1;
    fs.writeFileSync(this.descriptor, `${reply}\n`);
    this.sizeWithReply = expected;
  }

  /** Waits for the hook's receipt. The hook may have been killed, or have given up on the watcher. */
  isReplyPrinted(): boolean {
    const { sizeWithReply, pid } = this;
    if (sizeWithReply === undefined) return false;
    for (let waited = 0; waited < RECEIPT_TAKES && this.size() === sizeWithReply && pidExists(pid); waited++) pause(1);
    return this.size() > sizeWithReply;
  }

  close(): void {
    fs.closeSync(this.descriptor);
  }

  private size(): number {
    return fs.fstatSync(this.descriptor).size;
  }
}
