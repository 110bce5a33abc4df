// The names and modes in git's index. They are read here, since a hook for a reading call may start no git.
import { lazy } from "../collections.ts";
import { IndexEntries } from "../git/index-entries.ts";

/** Two names are one file on a disk that ignores letter case and Unicode form if this is the same. */
export const folded = (name: string): string => name.normalize("NFC").toLowerCase();

export interface IndexNames {
  /** This file or folder is there, spelled just so. */
  holds(name: string): boolean;
  /** The index's spelling of a file or folder. */
  spellingOf(name: string): string | undefined;
  modeOf(name: string): string | undefined;
}

const known = new WeakMap<IndexEntries, IndexNames>();

export function indexNames(file: string, hashSize: number): IndexNames {
  const index = IndexEntries.read(file, hashSize);
  const last = index && known.get(index);
  if (last) return last;
  const spellings = lazy(() => spellingsOf(index?.names() ?? []));
  const names: IndexNames = {
    holds: (name) => index?.get(name) !== undefined || index?.hasBelow(name) === true,
    spellingOf: (name) => spellings().get(folded(name)),
    modeOf: (name) => index?.get(name)?.mode,
  };
  if (index) known.set(index, names);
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
