// A state folder seen as plain files, for collection.
import { lstat, namesIn } from "../paths.ts";
import { TEMPORARY_SUFFIX } from "./files.ts";
import type { State } from "./state.ts";

export interface StateFile {
  readonly name: string;
  readonly size: number;
  readonly modifiedAt: number;
}

/** Every file at or under a name, temporary ones included. It follows no link. */
export function filesIn(state: State, name = ""): StateFile[] {
  const stats = lstat(state.path(name));
  if (!stats) return [];
  if (!stats.isDirectory() && name !== "") return [{ name, size: stats.size, modifiedAt: stats.mtimeMs }];
  return namesIn(state.path(name)).flatMap((child) => filesIn(state, name ? `${name}/${child}` : child));
}

export const sizeOf = (files: readonly StateFile[]): number => files.reduce((sum, { size }) => sum + size, 0);

/** The file or folder that makes this name temporary: one of cotenant's, or one of git's in the store. */
export function temporaryPart(name: string): string | undefined {
  const parts = name.split("/");
  const index = parts.findIndex((part) => part.endsWith(TEMPORARY_SUFFIX) || /^\.?tmp[_-]/.test(part));
  return index < 0 ? undefined : parts.slice(0, index + 1).join("/");
}

/** Removes what killed writers left before `time`, and gives the count. */
export function removeTemporary(state: State, time: number): number {
  const stale = new Set(filesIn(state).flatMap((file) => (file.modifiedAt < time && temporaryPart(file.name)) || []));
  for (const name of stale) state.removeFolder(name);
  return stale.size;
}

/** Removes the files in a folder that were last written before `time`. */
export function removeOlder(state: State, folder: string, time: number): void {
  for (const { name, modifiedAt } of filesIn(state, folder))
    if (modifiedAt < time && !temporaryPart(name)) state.remove(name);
}
