// Writes that survive parallel hooks and a kill at any moment. access.ts says who may read them.

import fs from "node:fs";
import path from "node:path";
import { codeOf, isMissing } from "../errors.ts";
import { freshId } from "../hash.ts";
import { isWithin, upwards } from "../paths.ts";
import { renameOver } from "../platform/rename.ts";
import { inheritAccess } from "./access.ts";

const PRIVATE_FILE = { mode: 0o600 };

/** What a killed writer leaves behind ends in this. */
export const TEMPORARY_SUFFIX = ".tmp";

/** With an `anchor`, nothing is made once that path has gone. So it is for all the functions here. */
export function makeFolder(folder: string, anchor?: string): void {
  if (anchor !== undefined) fs.accessSync(anchor);
  try {
    const first = fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const made = first === undefined ? [] : [...upwards(folder)].filter((each) => isWithin(each, first));
    for (const each of made.reverse()) inheritAccess(each);
  } catch (error) {
    // On a read-only file system Node reports a missing folder. Asking for access brings out the real cause.
    fs.accessSync([...upwards(folder)].find((above) => fs.existsSync(above)) ?? folder, fs.constants.W_OK);
    throw error;
  }
}

/** Readers see the old content or the new, never a part. */
export function writeWhole(file: string, data: string | Buffer, anchor?: string): void {
  throughTemporary(file, data, anchor, (temporary) => renameOver(temporary, file));
}

/** Of any number of racers exactly one gets true, and the file is never seen empty. */
export function createOnce(file: string, data: string | Buffer, anchor?: string): boolean {
  try {
    throughTemporary(file, data, anchor, (temporary) => fs.linkSync(temporary, file));
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  }
}

/** One system call, so that parallel writers do not interleave. */
export function append(file: string, text: string, anchor?: string): void {
  const isNew = !fs.existsSync(file);
  inFolderOf(file, anchor, () => fs.appendFileSync(file, text, PRIVATE_FILE));
  if (isNew) inheritAccess(file);
}

export function touchIfThere(file: string, at: number): void {
  try {
    fs.utimesSync(file, at / 1000, at / 1000);
  } catch (error) {
    if (isMissing(error)) return;
    if (codeOf(error) !== "EPERM") throw error;
    // Only a file's owner may set its time, so another user's file is written anew.
    writeWhole(file, fs.readFileSync(file), path.dirname(file));
    fs.utimesSync(file, at / 1000, at / 1000);
  }
}

/** False if there was nothing to move: another process came first. */
export function moveIfThere(from: string, to: string, anchor?: string): boolean {
  try {
    if (!fs.existsSync(from)) return false;
    inFolderOf(to, anchor, () => renameOver(from, to));
    return true;
  } catch (error) {
    if (isMissing(error)) return false;
    throw error;
  }
}

/** False if there was nothing to remove: another process came first. */
export function removeIfThere(file: string): boolean {
  try {
    fs.unlinkSync(file);
    return true;
  } catch (error) {
    if (isMissing(error)) return false;
    throw error;
  }
}

function throughTemporary(
  file: string,
  data: string | Buffer,
  anchor: string | undefined,
  publish: (temporary: string) => void,
): void {
  const temporary = `${file}.${freshId()}${TEMPORARY_SUFFIX}`;
  try {
    inFolderOf(file, anchor, () => fs.writeFileSync(temporary, data, PRIVATE_FILE));
    inheritAccess(temporary);
    publish(temporary);
  } finally {
    if (fs.existsSync(temporary)) fs.unlinkSync(temporary);
  }
}

function inFolderOf(file: string, anchor: string | undefined, write: () => void): void {
  // The folder may be in the midst of being deleted.
  if (anchor !== undefined) fs.accessSync(anchor);
  try {
    write();
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    makeFolder(path.dirname(file), anchor);
    write();
  }
}
