// `cotenant hook CLIENT [EVENT]`. It reads and writes the descriptors itself: Node's streams take longer to set up
// than most calls take to judge.
import fs from "node:fs";
import type * as Hook from "../clients/hook.ts";
import { plainlyReads } from "../guard/plainly-reads.ts";
import { codeOf, messageOf, type UserError } from "../system/errors.ts";
import { processRuntime } from "../system/runtime.ts";
import { pause } from "../system/time.ts";
import { Parts } from "./parts.ts";

const PAYLOAD_LIMIT_MIB = 128;
const CHUNK = 64 * 1024;
const PAUSE_MS = 2;
/** How long a pipe that does not block may stay silent, or full. */
const PATIENCE_MS = 5000;

/** Repeats a read or write that a non-blocking pipe is not ready for. */
function whenReady(transfer: () => number): number {
  for (let waited = 0; ; waited += PAUSE_MS) {
    try {
      return transfer();
    } catch (error) {
      // Windows reports the end of a pipe as an error.
      if (codeOf(error) === "EOF") return 0;
      if (codeOf(error) !== "EAGAIN" || waited > PATIENCE_MS) throw error;
      pause(PAUSE_MS);
    }
  }
}

interface Input {
  /** Only its start, if it is too large. */
  readonly payload: string;
  readonly tooLarge?: boolean;
  readonly failure?: unknown;
}

function readInput(): Input {
  const chunks: Buffer[] = [];
  try {
    // A terminal or the null device has no payload, and a terminal would wait for one.
    if (fs.fstatSync(0).isCharacterDevice()) return { payload: "" };
    for (let total = 0; total <= PAYLOAD_LIMIT_MIB * 2 ** 20; ) {
      const chunk = Buffer.allocUnsafe(CHUNK);
      const size = whenReady(() => fs.readSync(0, chunk));
      if (size === 0) return { payload: Buffer.concat(chunks).toString() };
      chunks.push(chunk.subarray(0, size));
      total += size;
    }
  } catch (failure) {
    return { payload: "", failure };
  }
  const failure = new Error(`the hook's payload is larger than ${PAYLOAD_LIMIT_MIB} MiB`);
  return { payload: Buffer.concat(chunks, CHUNK).toString(), tooLarge: true, failure };
}

function writeLine(descriptor: number, text: string): void {
  const bytes = Buffer.from(`${text}\n`);
  try {
    for (let sent = 0; sent < bytes.length; ) sent += whenReady(() => fs.writeSync(descriptor, bytes, sent));
  } catch {
    // The client has stopped listening.
  }
}

/** A field's text as it stands near the start of a payload, without parsing it. */
const peek = (payload: string, field: RegExp): string | undefined => field.exec(payload.slice(0, CHUNK))?.[1];

/** Names the kind of call, to pick a code cache. A wrong guess costs only time. */
function variantOf(payload: string, eventName = ""): string {
  const command = peek(payload, /"command": ?"((?:[^"\\]|\\.){1,2000})"/)?.replaceAll('\\"', '"');
  return `${eventName} ${command && plainlyReads(command) ? "reading" : peek(payload, /"tool_?[nN]ame": ?"(\w+)/)}`;
}

const hasStartedProcess = (): boolean =>
  (process as { moduleLoadList?: string[] }).moduleLoadList?.includes("NativeModule child_process") ?? false;

export function runHook(client = "", givenEvent?: string): void {
  const runtime = processRuntime();
  const { payload, tooLarge, failure } = readInput();
  const eventName = peek(payload, /"hook_event_name": ?"(\w+)/) ?? givenEvent;
  const parts = new Parts(variantOf(payload, eventName), runtime.env);
  const hook = parts.load("core", 0) as typeof Hook;
  try {
    hook.adapterFor(client || undefined);
  } catch (error) {
    writeLine(2, `cotenant: ${messageOf(error)}\n${(error as UserError).hint}`);
    process.exit(2);
  }
  const reply = failure
    ? hook.answerFailure(client, failure, runtime, eventName, tooLarge)
    : hook.answerHook(client, payload, runtime, givenEvent);
  writeLine(1, reply);
  parts.remember(reply.includes("(rule ") ? "refusal" : hasStartedProcess() ? "withGit" : "light");
  // All is written and nothing is pending, and Node's orderly shutdown takes a millisecond or two.
  process.exit(0);
}
