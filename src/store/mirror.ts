// Keeps a backup in step with the state. Objects and packs never change, so on one disk they are hard links.
import fs from "node:fs";
import path from "node:path";
import { codeOf, isMissing } from "../system/errors.ts";
import { createOnce, makeFolder } from "../system/state/files.ts";
import type { State } from "../system/state/state.ts";
import { filesIn, temporaryPart } from "../system/state/sweep.ts";
import { isJournalRecord, JOURNAL } from "./journal.ts";

/** Gives `to` the file that `from` has under this name, unless it has one. */
export function share(from: State, to: State, name: string): void {
  if (to.has(name) || !from.has(name)) return;
  makeFolder(path.dirname(to.path(name)), to.anchor);
  try {
    fs.linkSync(from.path(name), to.path(name));
  } catch (error) {
    if (codeOf(error) !== "EEXIST" && !isMissing(error)) createOnce(to.path(name), fs.readFileSync(from.path(name)));
  }
}

export function shareAll(from: State, to: State, folder: string): void {
  for (const { name } of filesIn(from, folder)) if (!temporaryPart(name)) share(from, to, name);
}

const MOST_TRIES = 3;

/** A hook appends to the state's journal and then to the backup's, so a file that has grown meanwhile is copied again. */
export function copyJournal(state: State, backup: State): void {
  for (const name of state.list(JOURNAL).map((file) => `${JOURNAL}/${file}`)) {
    for (let [tries, size] = [0, -1]; tries < MOST_TRIES && size !== state.size(name); tries++) {
      size = state.size(name);
      backup.rewriteLog(name, state.apart().readLog(name, isJournalRecord));
    }
  }
}
