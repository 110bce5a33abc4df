// Format 1 kept whole commands and prompts. They are taken out of its own files, which stay on disk for a while.
import fs from "node:fs";
import { orUndefined } from "../../system/errors.ts";
import type { Runtime } from "../../system/runtime.ts";
import { shapeOf } from "../../system/state/shape.ts";
import type { State } from "../../system/state/state.ts";
import { filesIn } from "../../system/state/sweep.ts";
import { understoodWords } from "../../system/understood-words.ts";
import { notePrompt } from "../topics.ts";
import { loggedFinding } from "../verdicts.ts";
import { OLD } from "./pending.ts";

interface OldRecord {
  readonly type?: string;
  readonly id?: string;
  readonly path?: string;
  readonly before?: unknown;
  readonly what?: string;
  readonly call?: string;
  readonly summary?: string;
  readonly findings?: readonly Parameters<typeof loggedFinding>[0][];
  readonly text?: string;
  readonly topic?: string;
}

const isRecord = shapeOf<OldRecord>({});

/** An edit's title names only its file, and a restore line only snapshots and paths. */
const HOLDS_NO_SECRET =
  /^(?:(?:edit|write|delete|move) (?:\S+|".*")(?: and \d+ more)?$|cotenant (?:restore|undo) [^|;&]*$)/;

const redactor =
  (paths: ReadonlySet<unknown> = new Set()) =>
  (text: string): string =>
    HOLDS_NO_SECRET.test(text) ? text : understoodWords(text, (word) => paths.has(word));

/**
 * A hook of that release may be appending, and its open calls hold offsets into the file. So each line is overwritten
 * where it is, and padded to its old length.
 */
export function scrubJournal(state: State, name: string): void {
  const bytes = fs.readFileSync(state.path(name));
  const lines = [...bytes.toString("latin1").matchAll(/[^\n]+(?=\n)/g)].map(({ 0: { length }, index }) => ({
    index,
    length,
    record: orUndefined((): OldRecord => JSON.parse(bytes.toString("utf8", index, index + length))),
  }));
  const redact = redactor(new Set(lines.map(({ record }) => record?.path)));
  const descriptor = fs.openSync(state.path(name), "r+");
  try {
    for (const { index, length, record } of lines) {
      const fitting = [redact, () => ""]
        .map((each) => orUndefined(() => record && JSON.stringify(scrubbed(record, each))) ?? "")
        .find((text) => Buffer.byteLength(text) <= length);
      const line = Buffer.alloc(length, fitting ? " " : "\n");
      line.write(fitting ?? "");
      if (!line.equals(bytes.subarray(index, index + length))) fs.writeSync(descriptor, line, 0, length, index);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

function scrubbed(record: OldRecord, redact: (text: string) => string): OldRecord {
  const { type, before, call, summary, findings } = record;
  if (typeof before === "string") return { ...record, before: redact(before) };
  if (type === "tell") return { ...record, summary: summary?.replace(/^(told "(?:[^"\\]|\\.)*"): .*/, "$1") };
  if (!call || (type !== "verdict" && type !== "loss")) return record;
  return {
    ...record,
    call: redact(call),
    summary: summary?.replace(call, () => redact(call)),
    findings: findings?.map((finding) => loggedFinding(finding, redact)),
  };
}

/** Open calls, sessions and the notices that wait for them. A file's time is its heartbeat, and stays. */
export function scrubNotes(state: State, runtime: Runtime): void {
  const redact = redactor();
  const files = [OLD.calls, "sessions", "archive", "notes"].flatMap((folder) => filesIn(state, folder));
  for (const { name, modifiedAt } of files) {
    if (/\/commands\/\w+\.json$/.test(name)) state.remove(name);
    const record = /^notes\/(?!\w+\/inbox\/)/.test(name) ? undefined : state.readExpendable(name, isRecord);
    if (!record) continue;
    const { id, what, text, topic } = record;
    if (id && topic) notePrompt(runtime, id, 0, topic);
    const clean = {
      ...record,
      topic: undefined,
      what: what && redact(what),
      text: text?.replace(/(?<=(?:ran|while|for|cotenant:) `)[^`]+/g, redact),
    };
    if (JSON.stringify(clean) === JSON.stringify(record) || !state.has(name)) continue;
    state.write(name, clean);
    state.touch(name, modifiedAt);
  }
}
