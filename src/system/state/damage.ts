// Finding what cannot be read in a state folder, and taking it out of the way. No byte is destroyed: all that is taken
// out is kept under `damaged/`.
import fs from "node:fs";
import path from "node:path";
import { freshId } from "../hash.ts";
import { lstat, namesIn } from "../paths.ts";
import { makeFolder, writeWhole } from "./files.ts";
import type { Shape } from "./shape.ts";
import { isKnownFormat, type State } from "./state.ts";
import { temporaryPart } from "./sweep.ts";

export const SET_ASIDE = "damaged";

const NEWLINE = 0x0a;

export interface StateEntry {
  /** Relative to the state folder, with forward slashes. */
  readonly name: string;
  readonly isFolder: boolean;
}

export function leadsToFolder(location: string): boolean {
  try {
    return fs.statSync(location).isDirectory();
  } catch {
    return false;
  }
}

/** Every file and folder but temporary ones, each folder before what it holds. Links are not followed down. */
export function entriesUnder(state: State, folder = ""): StateEntry[] {
  return namesIn(state.path(folder)).flatMap((child) => {
    const name = path.posix.join(folder, child);
    const stats = temporaryPart(child) ? undefined : lstat(state.path(name));
    if (!stats) return [];
    if (stats.isDirectory()) return [{ name, isFolder: true }, ...entriesUnder(state, name)];
    return [{ name, isFolder: stats.isSymbolicLink() && leadsToFolder(state.path(name)) }];
  });
}

/** Moves a file or a folder away. The state folder itself goes beside where it was. */
export function setAside(state: State, name: string): void {
  if (name === "") fs.renameSync(state.root, `${state.root}.${SET_ASIDE}-${freshId()}`);
  else state.move(name, placeAside(state, name));
}

/**
 * Keeps a copy of the log, then overwrites its damaged lines with newlines. Since no good record moves, a hook may
 * append meanwhile, and the offsets that open calls hold stay right. Not for a log with a later release's records.
 */
export function blankDamagedLines(state: State, name: string, shape: Shape<unknown>): void {
  const descriptor = fs.openSync(state.path(name), "r+");
  try {
    const bytes = fs.readFileSync(descriptor);
    writeWhole(state.path(placeAside(state, name)), bytes);
    for (let start = 0; start < bytes.length; ) {
      const found = bytes.indexOf(NEWLINE, start);
      const end = found < 0 ? bytes.length : found;
      if (end > start && !isWhole(bytes.toString("utf8", start, end), shape))
        fs.writeSync(descriptor, Buffer.alloc(end - start, NEWLINE), 0, end - start, start);
      start = end + 1;
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

function isWhole(line: string, shape: Shape<unknown>): boolean {
  try {
    const record = JSON.parse(line);
    return isKnownFormat(record.v) && shape(record);
  } catch {
    return false;
  }
}

function placeAside(state: State, name: string): string {
  const folder = state.path(SET_ASIDE);
  if (lstat(folder)?.isFile()) fs.renameSync(folder, `${folder}.${freshId()}`);
  makeFolder(folder);
  return `${SET_ASIDE}/${name.replaceAll("/", "_")}.${freshId()}`;
}
