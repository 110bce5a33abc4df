// The names and modes in git's index. They are read here, since a hook for a reading call may start no git.
import fs from "node:fs";
import { lazy } from "../collections.ts";
import { orUndefined } from "../errors.ts";

/** Two names are one file on a disk that ignores letter case and Unicode form if this is the same. */
export const folded = (name: string): string => name.normalize("NFC").toLowerCase();

export interface IndexNames {
  /** A quick test: this file or folder is very likely there, spelled just so. */
  holds(name: string): boolean;
  /** The index's spelling of a file or folder. */
  spellingOf(name: string): string | undefined;
  modeOf(name: string): string | undefined;
}

const known = new Map<string, { stamp: string; names: IndexNames }>();

export function indexNames(file: string, hashSize: number): IndexNames {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  const stamp = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
  const last = known.get(file);
  if (last?.stamp === stamp) return last.names;
  const bytes = orUndefined(() => fs.readFileSync(file)) ?? Buffer.alloc(0);
  const modes = lazy(() => orUndefined(() => new Map(entriesIn(bytes, hashSize))) ?? new Map<string, number>());
  const spellings = lazy(() => spellingsOf(modes().keys()));
  const names: IndexNames = {
    holds: (name) => bytes.includes(`${name}\0`) || bytes.includes(`${name}/`),
    spellingOf: (name) => spellings().get(folded(name)),
    modeOf: (name) => modes().get(name)?.toString(8),
  };
  known.set(file, { stamp, names });
  return names;
}

function spellingsOf(files: Iterable<string>): Map<string, string> {
  const spellings = new Map<string, string>();
  for (const file of files)
    for (
      let name = file;
      name && !spellings.has(folded(name));
      name = name.slice(0, Math.max(0, name.lastIndexOf("/")))
    )
      spellings.set(folded(name), name);
  return spellings;
}

/** See gitformat-index(5). In version 4 a name first says how much to drop from the one before. */
function* entriesIn(bytes: Buffer, hashSize: number): Generator<[name: string, mode: number]> {
  const isCompressed = bytes.readUInt32BE(4) === 4;
  let name = bytes.subarray(0, 0);
  for (let [left, entry] = [bytes.readUInt32BE(8), 12]; left > 0; left--) {
    const flags = entry + 40 + hashSize;
    let at = flags + (bytes.readUInt16BE(flags) & 0x4000 ? 4 : 2);
    let dropped = -1;
    for (let more = isCompressed; more; more = bytes.readUInt8(at++) > 127)
      dropped = (dropped + 1) * 128 + (bytes.readUInt8(at) & 127);
    const end = bytes.indexOf(0, at);
    const rest = bytes.subarray(at, end);
    name = isCompressed ? Buffer.concat([name.subarray(0, name.length - dropped), rest]) : rest;
    yield [name.toString(), bytes.readUInt32BE(entry + 24)];
    entry = isCompressed ? end + 1 : entry + ((end - entry + 8) & ~7);
  }
}
