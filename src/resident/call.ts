// One hook's call, as plugin/resident.sh leaves it in the watcher's folder. It comes as files, and not down the pipe,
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

/** Writes the reply, unless `answer` gives none. The files hold the caller's secrets, and go before it is asked. */
export function takeCall(folder: string, pid: number, answer: (call: HookCall) => string | undefined): void {
  const file = callFile(folder, pid);
  const descriptor = fs.openSync(`${file}.reply`, "r+");
  try {
    const text = fs.statSync(file).size > LARGEST_CALL ? undefined : fs.readFileSync(file, "utf8");
    for (const each of [file, `${file}.reply`]) fs.unlinkSync(each);
    const [client = "", eventName, parentPid, cwd = "", exported = "", payload] = text?.split("\0") ?? [];
    if (payload === undefined) return;
    const reply = answer({
      client,
      eventName: eventName || undefined,
      parentPid: Number(parentPid),
      cwd,
      exported,
      payload,
    });
    if (reply !== undefined) fs.writeFileSync(descriptor, `${reply}\n`);
  } finally {
    fs.closeSync(descriptor);
  }
}
