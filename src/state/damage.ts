// Finding what cannot be read in a state folder, and taking it out of the way. No byte is destroyed: all that is taken
// out is kept under `damaged/`.
import fs from "node:fs";
import path from "node:path";
import { freshId } from "../base/hash.ts";
import { lstat, namesIn } from "../base/paths.ts";
import { makeFolder, TEMPORARY_SUFFIX, writeWhole } from "./files.ts";
import type { Shape } from "./shape.ts";
import { FORMAT_VERSION, type State } from "./state.ts";

export const SET_ASIDE = "damaged";

const NEWLINE = 0x0a;

export interface StateEntry {
  /** Relative to the state folder, with forward slashes. */
  readonly name: string;
  readonly isFolder: boolean;
  readonly size: number;
}

/** Every file and folder, each folder before what it holds. Links are not followed down. */
export function entriesUnder(state: State, folder = ""): StateEntry[] {
  return namesIn(state.path(folder)).flatMap((child) => {
    const name = path.posix.join(folder, child);
    const stats = child.endsWith(TEMPORARY_SUFFIX) ? undefined : lstat(state.path(name));
    if (!stats) return [];
    if (stats.isDirectory()) return [{ name, isFolder: true, size: 0 }, ...entriesUnder(state, name)];
    return [{ name, isFolder: stats.isSymbolicLink() && fs.existsSync(`${state.path(name)}/.`), size: stats.size }];
  });
}

/** Moves a file or a folder away. The state folder itself goes beside where it was. */
export function setAside(state: State, name: string): void {
  if (name === "") fs.renameSync(state.root, `${state.root}.${SET_ASIDE}-${freshId()}`);
  else state.move(name, placeAside(state, name));
}

/**
 * Keeps a copy of the log, then overwrites its damaged lines with newlines. Since no good record moves, a hook may
 * append meanwhile, and the offsets that open calls hold stay right.
 */
export function blankDamagedLines(state: State, name: string, shape: Shape<unknown>): void {
  const descriptor = fs.openSync(state.path(name), "r+");
  try {
    const bytes = fs.readFileSync(descriptor);
    writeWhole(state.path(placeAside(state, name)), bytes);
    for (let start = 0; start < bytes.length; ) {
      const found = bytes.indexOf(NEWLINE, start);
      const end = found < 0 ? bytes.length : found;
      if (end > start && !isWorthKeeping(bytes.toString("utf8", start, end), shape))
        fs.writeSync(descriptor, Buffer.alloc(end - start, NEWLINE), 0, end - start, start);
      start = end + 1;
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Whether any line is a later release's. What else such a file holds may be that release's too. */
export const holdsNewerRecord = (state: State, name: string): boolean => {
  const text = fs.readFileSync(state.path(name), "utf8");
  return [text, ...text.split("\n")].some((line) => Number(recordIn(line)?.v) > FORMAT_VERSION);
};

function isWorthKeeping(line: string, shape: Shape<unknown>): boolean {
  const record = recordIn(line);
  return record?.v === FORMAT_VERSION ? shape(record) : Number(record?.v) > FORMAT_VERSION;
}

function recordIn(line: string): { v?: unknown } | undefined {
  try {
    return line.startsWith("{") ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

function placeAside(state: State, name: string): string {
  const folder = state.path(SET_ASIDE);
  if (lstat(folder)?.isFile()) fs.renameSync(folder, `${folder}.${freshId()}`);
  makeFolder(folder);
  return `${SET_ASIDE}/${name.replaceAll("/", "_")}.${freshId()}`;
}
