// What a session has changed by its own calls. Work that it inherits is not listed here.

import type { Scope } from "../store/repository.ts";
import { uniqueBy } from "../system/collections.ts";
import { shortHash } from "../system/hash.ts";
import { shapeOf } from "../system/state/shape.ts";
import { noteOf } from "./registry.ts";

export interface TouchedFile {
  /** The root of its tree. */
  readonly root: string;
  readonly path: string;
}

export interface LastChange {
  readonly root: string;
  readonly at: number;
}

const isTouchedFile = shapeOf<TouchedFile>({ root: "string", path: "string" });
const isLastChange = shapeOf<LastChange>({ root: "string", at: "number" });

/** `newPaths` are those that the session was not also the last to change. */
export function noteActivity(
  { registry, runtime }: Scope,
  sessionId: string,
  root: string,
  newPaths: readonly string[],
): void {
  registry.append(noteOf(sessionId, "touched.jsonl"), ...newPaths.map((path) => ({ root, path })));
  registry.write(noteOf(sessionId, `changed/${shortHash(root)}.json`), { root, at: runtime.now() });
}

/** Every file that it has changed, committed since or not, in the order of first touch. */
export function touchedFiles({ registry }: Scope, sessionId: string): TouchedFile[] {
  const files = registry.readLog(noteOf(sessionId, "touched.jsonl"), isTouchedFile);
  return uniqueBy(files, ({ root, path }) => `${root}\0${path}`);
}

/** When it last changed a file in each tree, through an edit tool or the shell. */
export const lastChanges = ({ registry }: Scope, sessionId: string): LastChange[] =>
  registry.readAll(noteOf(sessionId, "changed"), isLastChange);
