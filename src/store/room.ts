// A running count of the room that saved contents take, so that a hook knows without measuring when the store is full.
// The count is the length of a file, a byte for each kilobyte, since parallel hooks can append without a lock.
import type { Config } from "../config/config.ts";
import { append, writeWhole } from "../system/state/files.ts";
import type { Repository } from "./scope.ts";

export const TALLY = "v2/room.tally";
const UNIT = 1024;

/** Nobody types a file this large, or it would take a good part of the store. */
export const isBulk = (size: number, { snapshots }: Config): boolean =>
  size > Math.min(2 ** 20, snapshots.maxStoreSize / 8);

const marksFor = (bytes: number): string => ".".repeat(Math.ceil(bytes / UNIT));

export function noteStored({ state }: Repository, bytes: number): void {
  if (bytes > 0) append(state.path(TALLY), marksFor(bytes), state.anchor);
}

export const roomLeft = ({ state, config }: Repository): number =>
  config.snapshots.maxStoreSize - state.size(TALLY) * UNIT;

export const setRoomTaken = ({ state }: Repository, bytes: number): void =>
  writeWhole(state.path(TALLY), marksFor(bytes), state.anchor);
