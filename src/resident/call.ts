// One hook's call, as plugin/resident.sh leaves it in the watcher's folder. It comes as a file, and not down the pipe,
// because a sandbox that makes the folder read-only still lets its commands write to a pipe.

import fs from "node:fs";
import path from "node:path";
import { orUndefined } from "../system/errors.ts";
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

export const callFile = (folder: string, pid: number): string =>
  path.join(folder, IN_WATCHER_FOLDER.calls, String(pid));

const SIGNALS = { done: "SIGURG", working: "SIGWINCH" } as const;

export const tell = (pid: number, news: keyof typeof SIGNALS): void =>
  void orUndefined(() => process.kill(pid, SIGNALS[news]));

/** Appends the reply, unless `answer` gives none. The file holds the caller's secrets, and loses its name at once. */
export function takeCall(folder: string, pid: number, answer: (call: HookCall) => string | undefined): boolean {
  const descriptor = fs.openSync(callFile(folder, pid), "r+");
  try {
    fs.unlinkSync(callFile(folder, pid));
    if (fs.fstatSync(descriptor).size > LARGEST_CALL) return false;
    const fields = fs.readFileSync(descriptor, "utf8").split("\0");
    const [client = "", eventName, parentPid, cwd = "", exported = "", payload = "", end] = fields;
    if (end !== "" || fields.length !== 7) return false;
    const reply = answer({
      client,
      eventName: eventName || undefined,
      parentPid: Number(parentPid),
      cwd,
      exported,
      payload,
    });
    if (reply !== undefined) fs.writeFileSync(descriptor, `${reply}\n`);
    return reply !== undefined;
  } finally {
    fs.closeSync(descriptor);
  }
}
