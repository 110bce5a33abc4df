// `cotenant hook CLIENT [EVENT]`. It reads and writes the descriptors itself: Node's streams take longer to set up
// than most calls take to judge.
import fs from "node:fs";
import { codeOf, messageOf, UserError } from "../base/errors.ts";
import { pause } from "../base/pause.ts";
import { processRuntime } from "../base/runtime.ts";
import { decodeText } from "../base/text.ts";
import type * as Hook from "../clients/hook.ts";
import { plainlyReads } from "../guard/plainly-reads.ts";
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

function readPayload(): string {
  // A terminal or the null device has no payload, and a terminal would wait for one.
  if (fs.fstatSync(0).isCharacterDevice()) return "";
  const chunks: Buffer[] = [];
  for (let total = 0; total <= PAYLOAD_LIMIT_MIB * 2 ** 20; ) {
    const chunk = Buffer.allocUnsafe(CHUNK);
    const size = whenReady(() => fs.readSync(0, chunk));
    if (size === 0) return decodeText(Buffer.concat(chunks));
    chunks.push(chunk.subarray(0, size));
    total += size;
  }
  throw new UserError(`the hook's payload is larger than ${PAYLOAD_LIMIT_MIB} MiB`);
}

function writeLine(descriptor: number, text: string): void {
  const bytes = Buffer.from(`${text}\n`);
  try {
    for (let sent = 0; sent < bytes.length; ) sent += whenReady(() => fs.writeSync(descriptor, bytes, sent));
  } catch {
    // The client has stopped listening.
  }
}

function readOrFailure(): { payload: string; failure?: unknown } {
  try {
    return { payload: readPayload() };
  } catch (failure) {
    return { payload: "", failure };
  }
}

/** Only picks a cache, so a wrong guess costs time and nothing else. */
function variantOf(payload: string, eventName = ""): string {
  const named = (key: RegExp): string => key.exec(payload.slice(0, CHUNK))?.[1] ?? "";
  const command = named(/"command": ?"((?:[^"\\]|\\.){1,2000})"/).replaceAll('\\"', '"');
  const tool = command && plainlyReads(command) ? "reading" : named(/"tool_?[nN]ame": ?"(\w+)/);
  return `${eventName}${named(/"hook_event_name": ?"(\w+)/)} ${tool}`;
}

export function runHook(client: string | undefined, eventName: string | undefined): void {
  const runtime = processRuntime();
  const { payload, failure } = readOrFailure();
  const parts = new Parts(variantOf(payload, eventName), runtime.env);
  const hook = parts.load("core", 0) as typeof Hook;
  try {
    hook.adapterFor(client);
  } catch (error) {
    writeLine(2, `cotenant: ${messageOf(error)}\n${(error as UserError).hint}`);
    process.exitCode = 2;
    return;
  }
  const name = client ?? "";
  const reply = failure
    ? hook.answerFailure(name, failure, runtime, eventName)
    : hook.answerHook(name, payload, runtime, eventName);
  writeLine(1, reply);
  parts.remember(reply.includes("(rule ") ? "refusal" : hasStartedProcess() ? "withGit" : "light");
  // All is written and nothing is pending, and Node's orderly shutdown takes a millisecond or two.
  process.exit(0);
}

const hasStartedProcess = (): boolean =>
  (process as { moduleLoadList?: string[] }).moduleLoadList?.includes("NativeModule child_process") ?? false;
