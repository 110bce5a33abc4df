// Rewrites logs while hooks go on appending to them, and makes no hook wait.
// The old file stays linked under a name that says how much of it was read. Whatever a hook still adds to it is
// copied to the new one: at once, again when the editor settles, and after a kill by the next editor.
import fs from "node:fs";
import { isMissing } from "../errors.ts";
import { freshId } from "../hash.ts";
import { lstat } from "../paths.ts";
import { pause } from "../time.ts";
import { append, removeIfThere, TEMPORARY_SUFFIX, writeWhole } from "./files.ts";
import { encode, FORMAT_VERSION, type State } from "./state.ts";
import { filesIn } from "./sweep.ts";

export interface Row {
  readonly text: string;
  /** Absent for a line that is damaged. */
  readonly record?: { readonly v?: unknown; readonly at?: unknown };
}

const SUPERSEDED = /^(.+)\.read-(\d+)-\w+\.tmp$/;

/** What an edit in place leaves, and an append never does. */
const PADDING = "\n\n\n";

/** Far longer than a hook takes from opening a log to writing to it. */
const SETTLING_TIME = 300;

export const rowOf = (record: object): Row => parseRow(encode(record).trimEnd());

export const isNewer = ({ record }: Row): boolean => typeof record?.v === "number" && record.v > FORMAT_VERSION;

export const readRows = (state: State, name: string): Row[] => rowsIn(bytesOf(state.path(name)));

const rowsIn = (bytes: Buffer): Row[] => bytes.toString().split("\n").filter(Boolean).map(parseRow);

function parseRow(text: string): Row {
  try {
    const record = JSON.parse(text);
    return typeof record === "object" && record !== null ? { text, record } : { text };
  } catch {
    return { text };
  }
}

/** Only one may work on a folder at a time. */
export class LogEditor {
  private hasReplaced = false;

  constructor(readonly state: State) {
    this.drainAll();
  }

  /** Replaces a log's rows by what `change` makes of them. A log left with none is removed. */
  edit(name: string, change: (rows: readonly Row[]) => readonly Row[]): void {
    this.replace(name, (bytes) => {
      const rows = rowsIn(bytes);
      const kept = change(rows);
      const isSame = kept.length === rows.length && kept.every((row, index) => row.text === rows[index]?.text);
      return isSame && !bytes.includes(PADDING) ? bytes : Buffer.from(kept.map((row) => `${row.text}\n`).join(""));
    });
  }

  /** For a log that readers hold offsets into: each row keeps its place, and one that would grow is dropped. */
  editInPlace(name: string, change: (row: Row) => Row | undefined): void {
    this.replace(name, (bytes) => {
      const edited = Buffer.alloc(bytes.length, "\n");
      for (const { 0: line, index } of bytes.toString("latin1").matchAll(/[^\n]+/g)) {
        const text = change(parseRow(bytes.toString("utf8", index, index + line.length)))?.text ?? "";
        if (Buffer.byteLength(text) <= line.length) edited.write(text, index);
      }
      return edited;
    });
  }

  /** Waits for hooks that had an old file open. Until then the logs may lack their records. */
  settle(): void {
    if (this.hasReplaced) pause(SETTLING_TIME);
    this.drainAll();
    this.hasReplaced = false;
  }

  private replace(name: string, change: (bytes: Buffer) => Buffer): void {
    const file = this.state.path(name);
    const read = wholeLines(bytesOf(file));
    const edited = change(read);
    if (edited.equals(read)) return;
    // What came while `change` worked is taken along, so that it keeps its place in the order.
    const late = wholeLines(bytesOf(file).subarray(read.length));
    const old = `${file}.read-${read.length + late.length}-${freshId()}${TEMPORARY_SUFFIX}`;
    fs.linkSync(file, old);
    this.hasReplaced = true;
    if (edited.length + late.length === 0) removeIfThere(file);
    else writeWhole(file, Buffer.concat([edited, late]));
    drain(old, { isLast: false });
  }

  private drainAll(): void {
    for (const { name } of filesIn(this.state))
      if (SUPERSEDED.test(name)) drain(this.state.path(name), { isLast: true });
  }
}

function drain(old: string, when: { readonly isLast: boolean }): void {
  const [, file = "", offset] = SUPERSEDED.exec(old) ?? [];
  // An editor that was killed before it replaced the log has left a second name for it and nothing else.
  const unread = lstat(old)?.ino === lstat(file)?.ino ? Buffer.alloc(0) : bytesOf(old).subarray(Number(offset));
  const late = when.isLast ? unread : wholeLines(unread);
  if (late.length > 0) append(file, `\n${late}`);
  if (when.isLast) removeIfThere(old);
  else if (late.length > 0)
    fs.renameSync(old, `${file}.read-${Number(offset) + late.length}-${freshId()}${TEMPORARY_SUFFIX}`);
}

const wholeLines = (bytes: Buffer): Buffer => bytes.subarray(0, bytes.lastIndexOf("\n") + 1);

function bytesOf(file: string): Buffer {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (isMissing(error)) return Buffer.alloc(0);
    throw error;
  }
}
