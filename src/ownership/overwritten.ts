// A script may wipe a file, and a peer edit it, before the script's end is reported. The file's last change is then
// accounted for, and only a version that no later call started from shows what the script did.
import { groupBy } from "../base/collections.ts";
import { sameVersion, type Version } from "../snapshots/contents.ts";
import type { CarryEntry, ChangeEntry } from "../snapshots/history.ts";
import type { Aftermath, Ending } from "./aftermath.ts";
import type { Attributed } from "./attribute-files.ts";
import { authorsIn, filesAtStart, targetFor, watchedIn } from "./open-call.ts";

/** What another call found in a file, and what it left or, if it is still running, what is there now. */
interface Passage {
  readonly path: string;
  readonly call?: string;
  readonly before?: Version | null;
  readonly after: Version | null;
}

export interface Gap extends Attributed {
  /** The call that found the file changed. Every script that ran at the time sees the same one. */
  readonly foundBy: string;
}

/** From each version that no call went on from, to the last that is known. They are for finding losses only. */
export function gapsDuring(ending: Ending, aftermath: Aftermath): Gap[] {
  const { call, others } = ending;
  const { tree, watched, before } = aftermath;
  if (!before || !(watched.opaque || call.destructive)) return [];
  const authors = authorsIn(call, others, tree, false);
  const passages = [...recordedPassages(ending, aftermath), ...runningPassages(ending, aftermath)];
  return [...groupBy(passages, ({ path }) => path)].flatMap(([path, ofFile]) =>
    ofFile.flatMap(({ call: foundBy, before: found }, index): Gap[] => {
      const was = index === 0 ? before.files.get(path) : ofFile[index - 1]?.after;
      if (foundBy === undefined || found === undefined || was === undefined) return [];
      if (ofFile.slice(index).some((later) => later.before !== undefined && sameVersion(later.before, was))) return [];
      const now = ofFile.at(-1)?.after ?? null;
      return [{ path, atStart: was, was, now, authors, entries: [], foundBy }];
    }),
  );
}

const recordedPassages = ({ meanwhile }: Ending, { tree }: Aftermath): Passage[] =>
  meanwhile
    .filter((entry): entry is ChangeEntry | CarryEntry => entry.type === "change" || entry.type === "carry")
    .filter((entry) => entry.tree === tree.id);

function runningPassages({ blame, others }: Ending, { tree, files }: Aftermath): Passage[] {
  return files.flatMap(({ path, now }) =>
    others.flatMap((other): Passage[] => {
      const watched = watchedIn(other, tree);
      if (!watched || !targetFor(watched, path)) return [];
      return [{ path, call: other.id, before: filesAtStart(blame.contents, watched)?.get(path), after: now }];
    }),
  );
}
