// Room goes by worth. When the store is full, old versions give up their content, the least worthy first. Their records
// stay, and say "no longer kept". A small version that somebody typed is never evicted: it goes only by age, in `gc`.
import path from "node:path";
import { groupBy } from "../system/collections.ts";
import { readTextIfAny } from "../system/paths.ts";
import { startIfDue } from "../system/state/background.ts";
import type { State } from "../system/state/state.ts";
import { filesIn, sizeOf } from "../system/state/sweep.ts";
import { MINUTE } from "../system/time.ts";
import { PACKS } from "./commits.ts";
import { Contents, ignoredStateOf, STORE } from "./contents.ts";
import { ofType, readJournal } from "./journal.ts";
import { isLatest, LATEST, latestFile } from "./latest.ts";
import { looseName } from "./object-store.ts";
import { OPEN_CALLS } from "./open-calls.ts";
import type { JournalRecord, Seen } from "./records.ts";
import { isBulk, roomLeft, setRoomTaken } from "./room.ts";
import type { Repository } from "./scope.ts";

/** Freeing a little more than is needed keeps the next call from starting over. */
export const AIM = 0.9;
/** Says that all that could go has gone, so that the next calls do not search again. */
const FULL = "v2/full.json";
/** No person saves this many files of one folder between two looks. */
const BURST = 20;
const ID = /\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b/g;

/** What is known of one content, from all the records that name it. */
interface Worth {
  /** The person or an edit tool wrote it. */
  typed: boolean;
  /** It was deleted or reverted, and not merely replaced by the next version. */
  gone: boolean;
  /** Somebody has been told to restore it. */
  lost: boolean;
  at: number;
}

/**
 * Evicts until `wanted` more bytes fit, and gives the room that there is then. It costs one `stat` unless the store is
 * full. With nothing wanted, it brings a store that has overflowed back within its budget.
 */
export function makeRoom(repo: Repository, wanted = 0): number {
  const { state, backup, runtime, config, commonDir } = repo;
  const budget = config.snapshots.maxStoreSize;
  const isKnownFull = Math.abs(runtime.now() - (state.modifiedAt(FULL) ?? 0)) < MINUTE;
  if (wanted <= roomLeft(repo) || isKnownFull) return roomLeft(repo);
  const stores = [state, ignoredStateOf(repo)];
  const size = sizeOf([...stores.flatMap((each) => filesIn(each, STORE)), ...filesIn(state, PACKS)]);
  const loose = new Map(stores.flatMap((each) => [...looseSizes(each)]));
  const evicted = leastWorthy(repo, loose, size + wanted - budget * AIM);
  for (const id of evicted) for (const each of [...stores, backup]) each.remove(`${STORE}/${looseName(id)}`);
  const left = evicted.reduce((rest, id) => rest - (loose.get(id) ?? 0), size);
  setRoomTaken(repo, left);
  if (left + wanted > budget) {
    state.write(FULL, {});
    state.touch(FULL, runtime.now());
  }
  // What is packed, or goes by age, is for a collection to take.
  if (left > budget * AIM)
    startIfDue(state, runtime, { name: "gc", every: 10 * MINUTE, cwd: commonDir, args: ["gc", "--auto"] });
  return budget - left;
}

export const looseSizes = (state: State): Map<string, number> =>
  new Map(
    filesIn(state, `${STORE}/objects`).flatMap(({ name, size }) => {
      const id = /\/([0-9a-f]{2})\/([0-9a-f]{38,62})$/.exec(name)?.slice(1).join("");
      return id ? [[id, size] as const] : [];
    }),
  );

/** Of the objects in `sizes`, enough to free `needed` bytes, or all that may go. */
export function leastWorthy(repo: Repository, sizes: ReadonlyMap<string, number>, needed: number): string[] {
  if (needed <= 0) return [];
  const journal = readJournal(repo.state);
  const standing = standingContents(repo, journal);
  const isSmall = (id: string): boolean => !isBulk(sizes.get(id) ?? 0, repo.config);
  const candidates = [...worthOfContents(journal, isSmall)]
    .filter(([id, { typed }]) => sizes.has(id) && !standing.has(id) && !(typed && isSmall(id)))
    .map(([id, { typed, gone, lost, at }]) => ({
      id,
      at,
      rank: (lost ? 4 : 0) + (typed || isSmall(id) ? 2 : 0) + Number(gone),
    }))
    .sort((a, b) => a.rank - b.rank || Number(isSmall(a.id)) - Number(isSmall(b.id)) || a.at - b.at);
  const evicted: string[] = [];
  let freed = 0;
  for (const { id } of candidates) {
    if (freed >= needed) break;
    freed += sizes.get(id) ?? 0;
    evicted.push(id);
  }
  return evicted;
}

function worthOfContents(journal: readonly JournalRecord[], isSmall: (id: string) => boolean): Map<string, Worth> {
  const worth = new Map<string, Worth>();
  const note = (id: string | undefined, { typed, gone, lost, at = 0 }: Partial<Worth>): void => {
    if (id === undefined) return;
    const known = worth.get(id) ?? { typed: false, gone: false, lost: false, at };
    worth.set(id, {
      typed: typed || known.typed,
      gone: gone || known.gone,
      lost: lost || known.lost,
      at: Math.max(at, known.at),
    });
  };
  const losses = groupBy(ofType(journal, "loss"), ({ snapshot }) => snapshot);
  const isLostIn = (call: string, name: string): boolean =>
    (losses.get(call) ?? []).some(({ lost }) => lost.some((file) => file.endsWith(path.normalize(name))));
  const batchOf = ({ look, path: name }: Seen): string => `${look}\0${path.posix.dirname(name)}`;
  for (const batch of groupBy(ofType(journal, "seen"), batchOf).values()) {
    for (const { path: name, version, was, clean, during, at } of batch) {
      const isEdit = during.some(({ write }) => write?.to && write.to.blob === version?.blob);
      // A small file that changed during a script may be the person's save.
      const mayBePersons = isSmall(version?.blob ?? "") || !during.some(({ opaque, write }) => opaque || write);
      note(version?.blob, { at, typed: isEdit || (mayBePersons && batch.length <= BURST) });
      const lost = during.some(({ call }) => isLostIn(call, name));
      note(was?.blob, { lost, gone: !version || clean, typed: !worth.has(was?.blob ?? "") });
    }
  }
  for (const { id, at, manifest, files = [] } of ofType(journal, "snapshot")) {
    // A manifest is bulk only where it lists a build's thousands of files.
    note(manifest, { at, typed: isSmall(manifest ?? ""), lost: losses.has(id) });
    for (const [, version] of losses.has(id) ? files : []) note(version?.blob, { at, lost: true });
  }
  return worth;
}

/** What files hold now, and what they held before the calls that are still open. */
function standingContents(repo: Repository, journal: readonly JournalRecord[]): Set<string> {
  const { state } = repo;
  const contents = new Contents(repo);
  const texts = [LATEST, OPEN_CALLS].flatMap((folder) =>
    state.list(folder).map((name) => readTextIfAny(state.path(`${folder}/${name}`)) ?? ""),
  );
  const manifests = texts.flatMap((text) => text.match(/(?<="manifest":")[0-9a-f]+/g) ?? []);
  const named = [...texts, ...manifests.map((id) => String(contents.read(id)))].flatMap((text) => text.match(ID) ?? []);
  // Each tree's last look says what its files held then.
  const lookedAt = (tree: string): number => state.readExpendable(latestFile(tree), isLatest)?.at ?? 0;
  const since = [...groupBy(ofType(journal, "seen"), ({ tree }) => tree)].flatMap(([tree, seen]) => {
    const from = lookedAt(tree);
    return [
      ...new Map(seen.filter(({ at }) => at >= from).map((each) => [`${each.path}\0${each.staged}`, each])).values(),
    ];
  });
  return new Set([...named, ...since.flatMap(({ version }) => version?.blob ?? [])]);
}
