// `cotenant gc`. Records are dropped first and bytes last, so a kill at any point leaves nothing named that is not there.

import { collectStaleClaims } from "../../coordination/claims.ts";
import { processLock, whileLocked } from "../../coordination/process-lock.ts";
import { releaseTrees } from "../../coordination/tree-locks.ts";
import { Sessions } from "../../sessions/registry.ts";
import { isJoined } from "../../store/backup.ts";
import { ignoredStateOf } from "../../store/contents.ts";
import { AIM, leastWorthy } from "../../store/eviction.ts";
import { readProgress, removeFormat1 } from "../../store/migration/pending.ts";
import { ensureBackup, isRepository, type Repository, repositoriesOf, type Scope } from "../../store/repository.ts";
import { setRoomTaken } from "../../store/room.ts";
import { uniqueBy } from "../../system/collections.ts";
import { Refusal } from "../../system/errors.ts";
import { lstat } from "../../system/paths.ts";
import { mendAccess } from "../../system/state/access.ts";
import { SET_ASIDE } from "../../system/state/damage.ts";
import { LogEditor } from "../../system/state/log-editor.ts";
import type { State } from "../../system/state/state.ts";
import { filesIn, removeTemporary, sizeOf } from "../../system/state/sweep.ts";
import { HOUR, pause, SECOND } from "../../system/time.ts";
import { clearAbandonedTurns } from "../commit/turn.ts";
import { moveIgnoredOut, removeAbandonedBackups, removeEarlierBackups, syncBackup } from "./backup.ts";
import { horizonToFit } from "./budget.ts";
import { expire, expireJournal } from "./expire.ts";
import { type Forgotten, forget } from "./forget.ts";
import { expireMakers, removeDeadCalls, removeLatestOfGoneTrees, removeStaleNotes } from "./leftovers.ts";
import { referencesIn } from "./references.ts";
import { removeEndedSessions } from "./sessions.ts";
import { type Sweep, storedIn, sweepStore } from "./store.ts";
import { thinSaves } from "./thin.ts";

export interface CollectOptions {
  /** Paths in the scope's own repository, as git spells them, whose every saved version is to go. */
  readonly forget?: readonly string[];
  /** How long to wait for a collection that is running already. */
  readonly patience?: number;
}

export interface Collection {
  /** Of all state, in bytes. */
  readonly sizeBefore: number;
  readonly sizeAfter: number;
  readonly snapshots: { readonly expired: number; readonly overBudget: number };
  /** By how much what cannot be dropped still exceeds the budget. */
  readonly excess: number;
  readonly sessions: number;
  readonly calls: number;
  readonly claims: number;
  readonly temporaryFiles: number;
  readonly forgotten?: Forgotten;
}

interface StoreResult {
  readonly expired: number;
  readonly overBudget: number;
  readonly excess: number;
  readonly forgotten?: Forgotten;
}

/** Nothing that a running hook has half done is this old. */
const GRACE = HOUR;
/** A purge cannot spare what is fresh, so it gives running hooks this long to name what they have stored. */
const PURGE_GRACE = 2 * SECOND;
const KEEPS_EVERY_SAVE = HOUR;
/** Deltas shift when their bases go, so one round may not free what it reckoned on. */
const MOST_ROUNDS = 8;

/** In a workspace it takes in every repository, since they share their sessions. */
export function collect(scope: Scope, options: CollectOptions = {}): Collection {
  const repos = repositoriesIn(scope);
  const states = uniqueBy([scope.registry, ...repos.map(({ state }) => state)], ({ root }) => root);
  const size = (): number => sizeOf([...states, ...repos.map(ignoredStateOf)].flatMap((state) => filesIn(state)));
  const sizeBefore = size();
  const result = alone(scope, options.patience ?? 0, () => collectAll(scope, repos, states, options.forget));
  // Git has made the packs, with no regard for who else uses the folder.
  for (const { root } of states) mendAccess(root, true);
  return { sizeBefore, sizeAfter: size(), ...result };
}

function repositoriesIn(scope: Scope): Repository[] {
  const { runtime, config, loaded, registry, workspace } = scope;
  const below = workspace === undefined ? [] : repositoriesOf({ runtime, config, loaded, registry, workspace });
  return isRepository(scope) ? [scope, ...below.filter(({ commonDir }) => commonDir !== scope.commonDir)] : below;
}

function collectAll(
  scope: Scope,
  repos: readonly Repository[],
  states: readonly State[],
  paths: readonly string[] | undefined,
): Omit<Collection, "sizeBefore" | "sizeAfter"> {
  const { runtime, registry, config } = scope;
  const before = runtime.now() - config.snapshots.keep;
  const sessions = new Sessions(scope);
  const claims = collectStaleClaims(sessions);
  releaseTrees(sessions);
  sessions.reap();
  for (const state of states) {
    const since = readProgress(state)?.startedAt ?? 0;
    if (paths || sessions.active().every(({ startedAt }) => startedAt > since)) removeFormat1(state);
  }
  const calls = sum(repos.map((repo) => removeDeadCalls(repo, sessions)));
  const results = repos.map((repo) => collectRepository(repo, repo === scope ? paths : undefined));
  if (scope.workspace !== undefined) {
    const editor = new LogEditor(registry);
    expireJournal(scope, editor, { records: before, contents: before });
    editor.settle();
  }
  removeStaleNotes(scope, repos);
  removeAbandonedBackups(scope);
  const temporarySince = runtime.now() - (paths ? PURGE_GRACE : GRACE);
  return {
    snapshots: {
      expired: sum(results.map(({ expired }) => expired)),
      overBudget: sum(results.map(({ overBudget }) => overBudget)),
    },
    excess: sum(results.map(({ excess }) => excess)),
    sessions: removeEndedSessions(new Sessions(scope), repos, before),
    calls,
    claims,
    temporaryFiles: sum(
      [...states, ...repos.map(({ backup }) => backup)].map((state) => removeTemporary(state, temporarySince)),
    ),
    forgotten: results[0]?.forgotten,
  };
}

function collectRepository(repo: Repository, paths: readonly string[] | undefined): StoreResult {
  const { runtime, state, config } = repo;
  const startedAt = runtime.now();
  const before = startedAt - config.snapshots.keep;
  const editor = new LogEditor(state);
  runtime.progress?.("Reading the records");
  if (state.has("")) ensureBackup(repo);
  const former = referencesIn(repo);
  removeLatestOfGoneTrees(repo);
  clearAbandonedTurns(repo);
  // What a repair has set aside cannot be read, so it may hold a copy of what is to be forgotten.
  for (const name of state.list(SET_ASIDE).map((entry) => `${SET_ASIDE}/${entry}`)) {
    if (paths || (lstat(state.path(name))?.ctimeMs ?? 0) < before) state.removeFolder(name);
  }
  const forgotten = paths && forget(repo, editor, paths);
  const graceSince = paths ? runtime.now() : startedAt - GRACE;
  if (paths) removeEarlierBackups(repo);
  if (paths) pause(PURGE_GRACE);
  expireMakers(repo, editor, before);
  return { ...shrinkStore(repo, editor, { before, startedAt }, { former, graceSince }), forgotten };
}

/** The first round drops what has expired. Each further one drops the oldest of what is too worthy to evict. */
function shrinkStore(
  repo: Repository,
  editor: LogEditor,
  { before, startedAt }: { readonly before: number; readonly startedAt: number },
  sweep: Omit<Sweep, "live">,
): StoreResult {
  const { maxStoreSize } = repo.config.snapshots;
  const dropped: number[] = [];
  let horizon: number | undefined = before;
  let [size, evicted] = [0, 0];
  let live = sweep.former;
  while (horizon !== undefined && dropped.length < MOST_ROUNDS) {
    editor.settle();
    // Over the budget, even the last minutes' autosaves go before any snapshot does.
    thinSaves(repo, editor, startedAt - (dropped.length === 0 ? KEEPS_EVERY_SAVE : 0));
    dropped.push(expire(repo, editor, { records: before, contents: horizon }));
    editor.settle();
    live = referencesIn(repo);
    repo.runtime.progress?.("Packing what stays");
    const { sizes, count } = sweepByWorth(repo, { ...sweep, live });
    evicted += count;
    size = sum([...sizes.values()]);
    horizon =
      dropped.length === 1 && size > maxStoreSize
        ? horizon
        : horizonToFit(maxStoreSize, { sizes, live }, { horizon, limit: startedAt });
  }
  if (repo.state.has("")) setRoomTaken(repo, size);
  syncBackup(repo, live);
  const [expired = 0, ...later] = dropped;
  return { expired, overBudget: evicted + sum(later), excess: Math.max(0, size - maxStoreSize) };
}

/** Sweeps the checkout's store and that of ignored files. If they do not fit then, the least worthy contents go too. */
function sweepByWorth(repo: Repository, sweep: Sweep): { sizes: Map<string, number>; count: number } {
  const budget = repo.config.snapshots.maxStoreSize;
  const moved = moveIgnoredOut(repo, sweep.live, storedIn(repo));
  const without = (...dropped: Iterable<string>[]): Sweep => {
    const ids = new Set(dropped.flatMap((each) => [...each]));
    return { ...sweep, live: new Map([...sweep.live].filter(([id]) => !ids.has(id))) };
  };
  const sweepBoth = (evicted: readonly string[]): Map<string, number> =>
    new Map([
      ...sweepStore(repo, without(moved, evicted)),
      // A backup that is not joined may hold what these records know nothing of.
      ...(isJoined(repo) ? sweepStore({ ...repo, state: ignoredStateOf(repo) }, without(evicted)) : []),
    ]);
  const sizes = sweepBoth([]);
  const size = sum([...sizes.values()]);
  const evicted = size > budget ? leastWorthy(repo, sizes, size - budget * AIM) : [];
  return { sizes: evicted.length > 0 ? sweepBoth(evicted) : sizes, count: evicted.length };
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

/** Hooks never wait for this lock. It only keeps two collections from rewriting one log. */
function alone<T>({ registry, runtime }: Scope, patience: number, work: () => T): T {
  // Where there is no state, there is no call to make any.
  if (!registry.has("")) return work();
  const onTaken = (_: unknown, waited: number): void => {
    if (waited >= patience) throw new Refusal("another `cotenant gc` is running", "Try again when it has finished.");
  };
  return whileLocked(processLock(registry, "collector"), { now: runtime.now, longest: GRACE, onTaken }, work);
}
