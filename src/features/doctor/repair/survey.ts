// Reads every record and saved object, and says which are damaged. It changes nothing.

import { createHash } from "node:crypto";
import fs from "node:fs";
import { isMade } from "../../../ownership/makers.ts";
import { ARCHIVE, isSessionRecord, PRESENT } from "../../../sessions/registry.ts";
import { PACKS } from "../../../store/commits.ts";
import { STORE, storeOf } from "../../../store/contents.ts";
import { isJournalRecord, JOURNAL, MAKERS } from "../../../store/journal.ts";
import { isLatest, LATEST } from "../../../store/latest.ts";
import { isOpened, OPEN_CALLS } from "../../../store/open-calls.ts";
import type { Repository } from "../../../store/repository.ts";
import { TALLY } from "../../../store/room.ts";
import { isTimelineRecord, TIMELINES } from "../../../store/timelines.ts";
import { objectFormat } from "../../../system/git/trees.ts";
import { isUnder, lstat, readTextIfAny } from "../../../system/paths.ts";
import { entriesUnder, leadsToFolder, SET_ASIDE, type StateEntry } from "../../../system/state/damage.ts";
import { isNewer, readRows } from "../../../system/state/log-editor.ts";
import { type Shape, shapeOf } from "../../../system/state/shape.ts";
import { State } from "../../../system/state/state.ts";

export interface Flaw {
  /** In the state folder. Empty for that folder itself. */
  readonly name: string;
  /**
   * `whole`: nothing of it can be used. `lines`: a log, some of whose lines can. `behind`: a log that has lost entries
   * which the journal still has. `newer` and `unreadable` are not for cotenant to mend.
   */
  readonly kind: "whole" | "lines" | "behind" | "newer" | "unreadable";
}

const SHAPES: Readonly<Record<string, Shape<unknown>>> = {
  [PRESENT]: isSessionRecord,
  [ARCHIVE]: isSessionRecord,
  [OPEN_CALLS]: isOpened,
  [LATEST]: isLatest,
  [JOURNAL]: isJournalRecord,
  [TIMELINES]: isTimelineRecord,
  [MAKERS]: isMade,
};

const isAnyRecord = shapeOf({});

const topOf = (name: string): string => name.split("/")[0] ?? "";

export const shapeFor = (name: string): Shape<unknown> =>
  Object.entries(SHAPES).find(([folder]) => isUnder(name, folder))?.[1] ?? isAnyRecord;

/** Every record has an extension, so in these places a name without one is a folder's. */
const FOLDER = /^[\w-]+$|^(v2|notes|claims|chores|leases)(\/[\w-]+){1,2}$/;
const STORE_FOLDER = /^(|\/refs|\/objects|\/objects\/(\w\w|pack|info))$/;

export function flawsInRecords(state: State): Flaw[] {
  if (lstat(state.root) && !leadsToFolder(state.root)) return [{ name: "", kind: "whole" }];
  return entriesUnder(state)
    .filter(({ name }) => ![SET_ASIDE, STORE].includes(topOf(name)))
    .flatMap((entry) => {
      const kind = flawOf(state, entry);
      return kind ? [{ name: entry.name, kind }] : [];
    });
}

function flawOf({ root }: State, { name, isFolder }: StateEntry): Flaw["kind"] | undefined {
  if (name === TALLY) return isFolder ? "whole" : undefined;
  if (!/\.jsonl?$/.test(name)) return !isFolder && FOLDER.test(name) ? "whole" : undefined;
  const state = new State(root);
  // Reading a pipe would never end.
  if (isFolder || lstat(state.path(name))?.isFIFO()) return "whole";
  const isLog = name.endsWith(".jsonl");
  if (isLog) state.readLog(name, shapeFor(name));
  else state.read(name, shapeFor(name));
  const [damage] = state.damage.values();
  if (!damage) return undefined;
  if (readTextIfAny(state.path(name)) === undefined) return "unreadable";
  // What else such a file holds may be that release's too.
  if (damage.newer || readRows(state, name).some(isNewer)) return "newer";
  return isLog ? "lines" : "whole";
}

/** Saved contents and commits are checked against their own hashes. */
export function flawsInStore(repo: Repository): Flaw[] {
  const entries = entriesUnder(repo.state).filter(({ name }) => [STORE, PACKS].includes(topOf(name)));
  // What a collection has taken meanwhile is not damaged.
  const damaged = entries.filter((entry) => !isSound(repo, entry) && repo.state.has(entry.name));
  return damaged.map(({ name }) => ({ name, kind: "whole" }));
}

function isSound(repo: Repository, { name, isFolder }: StateEntry): boolean {
  const file = repo.state.path(name);
  if (/\.(pack|idx)$/.test(name)) return !isFolder && endsInItsHash(file, objectFormat(repo.commonDir));
  if (topOf(name) !== STORE) return true;
  const inside = name.slice(STORE.length);
  if (STORE_FOLDER.test(inside)) return isFolder;
  if (inside === "/HEAD") return /^ref: refs\/\S+\n$/.test(readTextIfAny(file) ?? "");
  if (inside === "/config") return /^\[core\].*\bbare = true\n.*\n$/s.test(readTextIfAny(file) ?? "");
  const id = /^\/objects\/(\w\w)\/([0-9a-f]{38,62})$/.exec(inside)?.slice(1).join("");
  if (id === undefined) return true;
  const store = storeOf(repo);
  const bytes = store.readLoose(id);
  return bytes !== undefined && store.idOf(bytes) === id;
}

function endsInItsHash(file: string, algorithm: "sha1" | "sha256"): boolean {
  if (!lstat(file)) return true;
  const bytes = fs.readFileSync(file);
  const length = algorithm === "sha1" ? 20 : 32;
  return createHash(algorithm).update(bytes.subarray(0, -length)).digest().equals(bytes.subarray(-length));
}
