// Every snapshot is also a look: it brings the timelines of what it saves up to date.

import path from "node:path";
import { Sessions } from "../sessions/registry.ts";
import { capture } from "../store/capture.ts";
import type { Contents } from "../store/contents.ts";
import { makeRoom } from "../store/eviction.ts";
import { journalPosition, ofType, readJournal, writeJournal } from "../store/journal.ts";
import { journalSince, readLatest, renewLatest } from "../store/latest.ts";
import { type Manifest, recentManifest, storeManifest } from "../store/manifest.ts";
import { type OpenCall, openCalls } from "../store/open-calls.ts";
import type { Intent, Occasion, Seen, SnapshotRecord } from "../store/records.ts";
import type { Repository } from "../store/repository.ts";
import { record } from "../store/timelines.ts";
import { keepNewCommits, keepUnpushed } from "../store/unpushed.ts";
import { plainVersion, sameVersion, type Version } from "../store/version.ts";
import { lazy, unique } from "../system/collections.ts";
import { orUndefined } from "../system/errors.ts";
import type { Status } from "../system/git/status.ts";
import { currentStatus } from "../system/git/statuses.ts";
import type { Tree } from "../system/git/trees.ts";
import type { Changes } from "../system/git/watched/cookie.ts";
import { freshId } from "../system/hash.ts";
import { changeTime, isUnder } from "../system/paths.ts";
import { SECOND } from "../system/time.ts";
import { intentFinder, isRunning, isUnbounded, partIn } from "./calls.ts";
import { CrowdMakers, madeAfter } from "./crowds.ts";
import { factsOf, type Observed, observe } from "./observe.ts";
import { byWorth, worthSaving } from "./worth-saving.ts";

export interface TreeSnapshot {
  /** The manifest's blob. */
  readonly id: string;
  readonly manifest: Manifest;
  /** What had changed since the last look. */
  readonly seen: readonly Seen[];
}

export interface SnapshotOptions {
  /** A status that has been read for this moment already. */
  readonly status?: Status;
  /** Paths to save first, even if clean or ignored. */
  readonly first?: readonly string[];
  /** Leave it out of the journal if it holds nothing new. */
  readonly onlyIfNew?: boolean;
  readonly closing?: OpenCall;
  readonly byWatcher?: boolean;
}

/** A file's times come from a clock that lags, by as much as this on the coarsest file systems. */
const FILE_CLOCK_LAG = 2 * SECOND;

/** With more than these, asking the watcher which have changed is quicker than a look at each. */
const MANY_FILES = 200;

export const occasion = (before: string, session?: string): Occasion => ({ id: freshId(), before, session });

const isUntouched = (folder: string, changes: Changes | undefined): boolean =>
  changes?.names?.concat(changes.unwatched).every((name) => !isUnder(name, folder) && !isUnder(folder, name)) === true;

/** Saves the tree's whole dirty set. */
export function snapshotTree(
  contents: Contents,
  tree: Tree,
  why: Occasion,
  options: SnapshotOptions = {},
): TreeSnapshot {
  const { repo } = contents;
  const { runtime, state } = repo;
  const { first = [], closing, byWatcher, status = currentStatus(runtime, tree) } = options;
  const latest = readLatest(repo, tree);
  const last = latest && recentManifest(contents, latest.manifest);
  const journal = journalPosition(state, runtime.now());
  const seenSince = ofType(readJournal(state, last && journalSince(repo, latest)), "seen").filter(
    (seen) => seen.tree === tree.id && seen.n > 0,
  );
  const recorded = new Map(seenSince.map((seen) => [seen.path, seen.version]));
  // The status may be from when the call was judged, and does not list what others have changed since.
  const unlisted = [...recorded].flatMap(([name, version]) =>
    version && !status.dirty.has(name) && changeTime(path.join(tree.root, name)) > status.askedAt - FILE_CLOCK_LAG
      ? name
      : [],
  );
  const intentsOn = lazy(() => intentFinder([...openCalls(repo), ...(closing ? [closing] : [])], tree));
  const changes = lazy(() => (latest?.token ? status.watch?.changesSince(latest.token) : undefined));
  const rest = worthSaving(repo, tree, status, {
    followed: {
      has: (name) => last?.files.has(name) || recorded.has(name),
      keys: () => unique([...(last?.files.keys() ?? []), ...recorded.keys()]),
    },
    gaps: last?.gaps,
    isMidCall: byWatcher,
    newAmong: (folder, names) => {
      if (!latest?.at || isUntouched(folder, changes())) return [];
      const crowds = new CrowdMakers(repo);
      const since = latest.at + (Date.now() - runtime.now()) - FILE_CLOCK_LAG;
      return madeAfter(tree, names, since).filter((name) => !crowds.of(tree, name));
    },
    mayBeOutput: (name) => intentsOn()(factsOf(runtime, tree, name, undefined).facts).length > 0,
  });
  const manifest = capture(contents, {
    tree,
    status,
    previous: last,
    changes: last && last.files.size > MANY_FILES ? changes() : undefined,
    first: byWorth([...first, ...unlisted]),
    ...rest,
  });
  const id = storeManifest(contents, manifest, latest?.manifest);
  const mayHaveChanged = (name: string): boolean =>
    last?.files.has(name) !== manifest.files.has(name) ||
    !isAlike(last?.files.get(name), manifest.files.get(name)) ||
    (recorded.has(name) && (!manifest.files.has(name) || !isAlike(recorded.get(name), manifest.files.get(name))));
  const listed = manifest.files === last?.files ? [] : differingKeys(manifest.files, last?.files ?? new Map());
  const paths = unique([...first, ...[...listed, ...recorded.keys()].filter(mayHaveChanged)]);
  const previous = () => last && { manifest: last, at: latest.at ?? 0 };
  const snapshot = { ...recordFor(repo, tree, why), manifest: id };
  if (!options.onlyIfNew) writeJournal(state, snapshot);
  const { seen } = observe(contents, tree, {
    id: why.id,
    paths,
    closing,
    whole: { status, manifest },
    previous,
    byWatcher,
  });
  const staged = newlyStaged(repo, tree, { id: why.id, closing, manifest, last });
  record(state, staged);
  // A linked tree comes back from its last snapshot, so there must be one that names its branch.
  const isNewHead = tree.linked && (!last || last.head.branch !== manifest.head.branch);
  if (options.onlyIfNew && (isNewHead || (!byWatcher && seen.length + staged.length > 0)))
    writeJournal(state, snapshot);
  const at = runtime.now() - (Date.now() - status.askedAt);
  const isSame = id === latest?.manifest && seenSince.length + seen.length === 0;
  renewLatest(repo, tree, { manifest: id, journal, at, token: status.watch?.token }, isSame ? latest : undefined);
  // The backup cannot be written from inside a sandbox.
  orUndefined(() => (byWatcher ? keepNewCommits : keepUnpushed)(repo));
  makeRoom(repo);
  return { id, manifest, seen };
}

function differingKeys<Value>(a: ReadonlyMap<string, Value>, b: ReadonlyMap<string, Value>): string[] {
  const names = [...a.keys()].filter((name) => a.get(name) !== b.get(name));
  return names.concat([...b.keys()].filter((name) => !a.has(name)));
}

const isAlike = (a: Version | null | undefined, b: Version | null | undefined): boolean =>
  a === b || (sameVersion(a, b) && a?.perm === b?.perm);

/** Saves these files' exact bytes, ignored or not, with no git process. */
export function snapshotFiles(contents: Contents, tree: Tree, why: Occasion, paths: readonly string[]): Observed {
  const { files, seen } = observe(contents, tree, { id: why.id, paths });
  writeJournal(contents.repo.state, { ...recordFor(contents.repo, tree, why), files: [...files] });
  makeRoom(contents.repo);
  return { files, seen };
}

export const recordFor = ({ runtime }: Repository, tree: Tree, { id, session, before }: Occasion): SnapshotRecord => ({
  type: "snapshot",
  at: runtime.now(),
  id,
  session,
  before,
  tree: tree.id,
  root: tree.root,
});

interface IndexLook {
  readonly id: string;
  readonly closing?: OpenCall;
  readonly manifest: Manifest;
  readonly last?: Manifest;
}

/** Index entries need no order: an entry is looked up by its content. One that appears as HEAD moves is nobody's. */
function newlyStaged(repo: Repository, tree: Tree, { id, closing, manifest, last }: IndexLook): Seen[] {
  const during = lazy(() => {
    const sessions = new Sessions(repo);
    const others = openCalls(repo).filter((call) => call.id !== closing?.id && isRunning(sessions, call));
    const calls = last?.head.commit === manifest.head.commit ? [...others, ...(closing ? [closing] : [])] : [];
    return calls.flatMap((call): Intent[] => {
      const { unattended } = call;
      const part = partIn(call, tree);
      const opaque = isUnbounded(part) || undefined;
      const write = part?.changesCheckout ? { byGit: true } : undefined;
      return opaque || write ? [{ call: call.id, session: call.session, opaque, write, unattended }] : [];
    });
  });
  const about = { type: "seen", at: repo.runtime.now(), look: id, tree: tree.id, staged: true, n: 0 } as const;
  return [...manifest.staged]
    .filter(([name, version]) => !last?.staged.has(name) || !sameVersion(last.staged.get(name), version))
    .map(([name, version]) => ({ ...about, path: name, version: plainVersion(version), during: during() }));
}
