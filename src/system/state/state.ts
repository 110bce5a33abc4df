import fs from "node:fs";
import path from "node:path";
import { isMissing, messageOf } from "../errors.ts";
import { lstat, namesIn } from "../paths.ts";
import { append, createOnce, moveIfThere, removeIfThere, TEMPORARY_SUFFIX, touchIfThere, writeWhole } from "./files.ts";
import type { Shape } from "./shape.ts";

/** A record's `v` is the format in which its kind last changed. One that brings none has never changed. */
export const FORMAT_VERSION = 2;

export const isKnownFormat = (v: unknown): boolean => typeof v === "number" && v > 0 && v <= FORMAT_VERSION;

export const encode = (record: object): string => `${JSON.stringify({ v: 1, ...record })}\n`;

export interface Damage {
  readonly file: string;
  /** A record from a later release is not broken, but this one cannot judge by it. */
  readonly newer: boolean;
  readonly why: string;
}

/**
 * A folder of records. A `.json` file holds one and is replaced whole; a `.jsonl` file holds one a line and only
 * grows. Names are relative to the folder. A record that cannot be read is noted in `damage` and hides no other.
 */
export class State {
  /** What reading has met so far, by file. */
  readonly damage = new Map<string, Damage>();
  /** Turns the paths in a record's text from those on disk into those that this process sees, and back. */
  swap = (json: string): string => json;
  /** A second folder, for the records that must outlive this one. */
  backup: State | undefined;

  /** Once the path `anchor` has gone, nothing is written. */
  constructor(
    readonly root: string,
    readonly anchor?: string,
  ) {}

  /** The same folder, for reading what is no damage to this one. */
  apart(): State {
    return Object.assign(new State(this.root, this.anchor), { swap: this.swap });
  }

  path(name: string): string {
    return path.join(this.root, name);
  }

  read<T>(name: string, shape: Shape<T>): T | undefined {
    const text = this.bytes(name, 0)?.toString();
    return text === undefined ? undefined : this.parse(name, text, shape);
  }

  /** For a record that no verdict rests on, and that the next write replaces: a damaged one is merely absent. */
  readExpendable<T>(name: string, shape: Shape<T>): T | undefined {
    return this.apart().read(name, shape);
  }

  /** The records in a folder, in the order of their names. */
  readAll<T>(folder: string, shape: Shape<T>): T[] {
    return this.list(folder).flatMap((name) => this.read(`${folder}/${name}`, shape) ?? []);
  }

  /** The whole records among a log's last bytes. */
  readLogEnd<T>(name: string, shape: Shape<T>, bytes: number): T[] {
    const from = Math.max(0, this.size(name) - bytes);
    return this.readLog(name, shape, from, from > 0);
  }

  /** The records of a log, from a byte offset that `size` gave earlier. */
  readLog<T>(name: string, shape: Shape<T>, from = 0, isMidLine = false): T[] {
    const bytes = this.bytes(name, from) ?? Buffer.alloc(0);
    const records: T[] = [];
    for (
      let start = isMidLine ? bytes.indexOf(NEWLINE) + 1 || bytes.length : 0, end = 0;
      start < bytes.length;
      start = end + 1
    ) {
      end = bytes.indexOf(NEWLINE, start);
      if (end < 0) end = bytes.length;
      const line = bytes.toString("utf8", start, end);
      const isPart = (isPageEdge(from + end) || (start === 0 && isPageEdge(from))) && parseJson(line)?.v === undefined;
      const record = line === "" || isPart ? undefined : this.parse(name, line, shape);
      if (record) records.push(record);
    }
    return records;
  }

  write(name: string, record: object): void {
    writeWhole(this.path(name), this.swap(encode(record)), this.anchor);
  }

  /** False if the name is taken. */
  create(name: string, record: object): boolean {
    return createOnce(this.path(name), this.swap(encode(record)), this.anchor);
  }

  append(name: string, ...records: readonly object[]): void {
    // The first newline parts these from a record that a full disk cut short.
    if (records.length > 0) append(this.path(name), `\n${this.swap(records.map(encode).join(""))}`, this.anchor);
  }

  /** Replaces a log whole. A record appended meanwhile is lost, so this is for repair and collection only. */
  rewriteLog(name: string, records: readonly object[]): void {
    writeWhole(this.path(name), this.swap(records.map(encode).join("")));
  }

  has(name: string): boolean {
    return fs.existsSync(this.path(name));
  }

  list(folder: string): string[] {
    return namesIn(this.path(folder))
      .filter((name) => !name.endsWith(TEMPORARY_SUFFIX))
      .sort();
  }

  size(name: string): number {
    return lstat(this.path(name))?.size ?? 0;
  }

  modifiedAt(name: string): number | undefined {
    return lstat(this.path(name))?.mtimeMs;
  }

  /** When the folder was made, where the file system keeps that. */
  createdAt(): number | undefined {
    return lstat(this.root)?.birthtimeMs;
  }

  touch(name: string, at: number): void {
    touchIfThere(this.path(name), at);
  }

  /** True for the one caller that moved it. */
  move(from: string, to: string): boolean {
    return moveIfThere(this.path(from), this.path(to), this.anchor);
  }

  /** True for the one caller that removed it. */
  remove(name: string): boolean {
    return removeIfThere(this.path(name));
  }

  removeFolder(name: string): void {
    fs.rmSync(this.path(name), { recursive: true, force: true });
  }

  private bytes(name: string, from: number): Buffer | undefined {
    const file = this.path(name);
    try {
      if (!fs.existsSync(file)) return undefined;
      return from === 0 ? fs.readFileSync(file) : readFrom(file, from);
    } catch (error) {
      if (!isMissing(error)) this.damage.set(file, { file, newer: false, why: messageOf(error) });
      return undefined;
    }
  }

  private parse<T>(name: string, text: string, shape: Shape<T>): T | undefined {
    const record = parseJson(this.swap(text));
    if (isKnownFormat(record?.v) && shape(record)) return record;
    const newer = typeof record?.v === "number" && record.v > FORMAT_VERSION;
    const file = this.path(name);
    this.damage.set(file, { file, newer, why: newer ? "written by a newer cotenant" : "holds a damaged record" });
    return undefined;
  }
}

const NEWLINE = 10;

/**
 * An append reaches the file one page at a time. A line that is cut at the edge of one is still being written, or its
 * writer was killed: it is not there yet, and is no damage.
 */
const isPageEdge = (offset: number): boolean => offset > 0 && offset % 4096 === 0;

function parseJson(text: string): { v?: unknown } | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function readFrom(file: string, offset: number): Buffer {
  const descriptor = fs.openSync(file, "r");
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, fs.fstatSync(descriptor).size - offset));
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, bytes.length, offset));
  } finally {
    fs.closeSync(descriptor);
  }
}
