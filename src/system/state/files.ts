// Writes that survive parallel hooks and a kill at any moment. Everything is readable by its user alone.
import fs from "node:fs";
import path from "node:path";
import { codeOf, isMissing } from "../errors.ts";
import { freshId } from "../hash.ts";
import { upwards } from "../paths.ts";

const PRIVATE_FILE = { mode: 0o600 };

/** What a killed writer leaves behind ends in this. */
export const TEMPORARY_SUFFIX = ".tmp";

/** With an `anchor`, no folder is made once that path has gone. So it is for all the functions here. */
export function makeFolder(folder: string, anchor?: string): void {
  if (anchor !== undefined) fs.accessSync(anchor);
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    // On a read-only file system Node reports a missing folder. Asking for access brings out the real cause.
    fs.accessSync([...upwards(folder)].find((above) => fs.existsSync(above)) ?? folder, fs.constants.W_OK);
    throw error;
  }
}

/** Readers see the old content or the new, never a part. */
export function writeWhole(file: string, data: string | Buffer, anchor?: string): void {
  throughTemporary(file, data, anchor, (temporary) => fs.renameSync(temporary, file));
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
  inFolderOf(file, anchor, () => fs.appendFileSync(file, text, PRIVATE_FILE));
}

/** False if there was nothing to move: another process came first. */
export function moveIfThere(from: string, to: string, anchor?: string): boolean {
  try {
    if (!fs.existsSync(from)) return false;
    inFolderOf(to, anchor, () => fs.renameSync(from, to));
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
    publish(temporary);
  } finally {
    if (fs.existsSync(temporary)) fs.unlinkSync(temporary);
  }
}

function inFolderOf(file: string, anchor: string | undefined, write: () => void): void {
  try {
    write();
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    makeFolder(path.dirname(file), anchor);
    write();
  }
}
