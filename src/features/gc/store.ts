// Packs what is still named and removes the rest. A new pack is whole before anything that it replaces goes.

import fs from "node:fs";
import { PACKS } from "../../store/commits.ts";
import { STORE, storeOf } from "../../store/contents.ts";
import { looseSizes } from "../../store/eviction.ts";
import type { Repository } from "../../store/repository.ts";
import { isBulk } from "../../store/room.ts";
import { packedSizes, writePack } from "../../system/git/packs.ts";
import type { Git } from "../../system/git/run.ts";
import { gitOf } from "../../system/git/trees.ts";
import { makeFolder } from "../../system/state/files.ts";
import { filesIn, type StateFile, temporaryPart } from "../../system/state/sweep.ts";
import { SECOND } from "../../system/time.ts";
import type { References } from "./references.ts";

const OBJECTS = `${STORE}/objects`;
const STORE_PACKS = `${OBJECTS}/pack`;

/** A hook stores an object before it writes the record that names it, and file times are coarser than the clock. */
const CLOCK_SLACK = SECOND;

export interface Sweep {
  readonly live: References;
  /** What was named before any record was dropped. */
  readonly former: References;
  /** An object that nothing has named yet is spared if it was written since, for a hook may be about to name it. */
  readonly graceSince: number;
}

/** Gives the room that each live object, and each pack of commits, takes afterwards. `repo.state` holds the store. */
export function sweepStore(repo: Repository, { live, former, graceSince }: Sweep): Map<string, number> {
  const { state, config } = repo;
  const loose = filesById(filesIn(state, OBJECTS), /\/([0-9a-f]{2})\/([0-9a-f]{38,62})$/);
  const commitPacks = filesById(filesIn(state, PACKS), /\/([0-9a-f]+\.pack)$/);
  // Storing an object again renews its time, so that is read at the last moment.
  const removeUnlessAwaited = (id: string, { name }: StateFile): void => {
    const namedAt = (live.get(id) ?? former.get(id))?.at ?? 0;
    if ((state.modifiedAt(name) ?? 0) <= Math.max(graceSince, namedAt + CLOCK_SLACK)) state.remove(name);
  };
  // The dead go first, which makes room on a full disk.
  for (const [id, file] of [...loose, ...commitPacks]) if (!live.has(id)) removeUnlessAwaited(id, file);
  const store = storeOf(repo);
  // Bulk stays loose: packing it takes minutes, and a hook can evict only what is loose.
  const bulk = [...loose].filter(([id, { size }]) => live.has(id) && isBulk(size, config));
  const isSmall = (id: string): boolean => !isBulk(loose.get(id)?.size ?? 0, config);
  const unpacked = [...loose.keys()].filter((id) => live.has(id) && isSmall(id) && store.readLoose(id));
  const packed = repack(repo, live, unpacked);
  for (const [id, file] of loose) if (packed.has(id)) removeUnlessAwaited(id, file);
  const commits = [...commitPacks].flatMap(([name, { size }]) => (live.has(name) ? [[name, size] as const] : []));
  return new Map([...bulk.map(([id, { size }]) => [id, size] as const), ...packed, ...commits]);
}

/** The ids in the state's own store. */
export const storedIn = (repo: Repository): Set<string> =>
  new Set([...looseSizes(repo.state).keys(), ...packedIn(repo, gitOf(repo.runtime, storeOf(repo).gitDir)).keys()]);

const filesById = (files: readonly StateFile[], pattern: RegExp): Map<string, StateFile> =>
  new Map(
    files.flatMap((file) => {
      const id = pattern.exec(file.name)?.slice(1).join("");
      return id ? [[id, file] as const] : [];
    }),
  );

function repack(repo: Repository, live: References, unpacked: readonly string[]): Map<string, number> {
  const { state } = repo;
  const store = storeOf(repo);
  if (!state.has(STORE)) return new Map();
  store.ensureRepository();
  const git = gitOf(repo.runtime, store.gitDir);
  const old = filesIn(state, STORE_PACKS).filter(({ name }) => !temporaryPart(name));
  const before = packedIn(repo, git);
  const kept = new Set([...before.keys(), ...unpacked].filter((id) => live.has(id)));
  const isOnePack = old.length === 2 && kept.size > 0;
  if (isOnePack && kept.size === before.size && [...kept].every((id) => before.has(id))) return before;
  // Of versions of one size git keeps the first whole, and the newest is the one most read.
  const objects = [...live].flatMap(([id, { at, path }]) => (kept.has(id) ? [{ id, at, path }] : []));
  objects.sort((a, b) => b.at - a.at);
  makeFolder(state.path(STORE_PACKS));
  const written = objects.length > 0 ? writePack(git, state.path(`${STORE_PACKS}/pack`), objects) : [];
  const isWritten = (name: string): boolean => written.some((pack) => name.startsWith(`${STORE_PACKS}/${pack}.`));
  for (const { name } of old) if (!isWritten(name)) state.remove(name);
  for (const { name } of filesIn(state, STORE_PACKS)) fs.chmodSync(state.path(name), 0o600);
  return packedIn(repo, git);
}

function packedIn({ state }: Repository, git: Git): Map<string, number> {
  return new Map(
    state.list(STORE_PACKS).flatMap((name) => {
      const size = name.endsWith(".idx") ? state.size(`${STORE_PACKS}/${name.replace(/idx$/, "pack")}`) : 0;
      return size > 0 ? [...packedSizes(git, fs.readFileSync(state.path(`${STORE_PACKS}/${name}`)), size)] : [];
    }),
  );
}
