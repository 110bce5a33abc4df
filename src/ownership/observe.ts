// Looks at files, and appends `seen` to the timeline of each that has changed.

import path from "node:path";
import { Sessions } from "../sessions/registry.ts";
import { isUnchangedSince } from "../store/capture.ts";
import type { Contents } from "../store/contents.ts";
import { journalPosition, ofType, readJournal } from "../store/journal.ts";
import type { Manifest } from "../store/manifest.ts";
import { type OpenCall, openCalls } from "../store/open-calls.ts";
import type { Intent, Seen } from "../store/records.ts";
import { placed, readLast, record } from "../store/timelines.ts";
import { plainVersion, sameVersion, type Version } from "../store/version.ts";
import { lazy, uniqueBy } from "../system/collections.ts";
import { entriesAt } from "../system/git/objects.ts";
import { ignoredIn, type Status } from "../system/git/status.ts";
import { gitIn, headOf, operationIn, type Tree } from "../system/git/trees.ts";
import { changeTime, lstat } from "../system/paths.ts";
import { checkDeadline, type Runtime } from "../system/runtime.ts";
import { type FileFacts, intentFinder, isRunning, newFolderOf } from "./calls.ts";
import { CrowdMakers } from "./crowds.ts";
import { hasGeneratedName } from "./generated.ts";
import { inBursts } from "./timeline/bursts.ts";
import { type Last, look } from "./timeline/look.ts";

export interface Observation {
  /** The snapshot or call that looks. */
  readonly id: string;
  readonly paths: readonly string[];
  /** The call whose end this is. It counts even if it was refused, or began hours ago. */
  readonly closing?: OpenCall;
  readonly whole?: WholeTree;
  /** The last look at the whole tree. Given for some files alone, it makes this look ask git what HEAD has of them. */
  readonly previous?: () => Previous;
  readonly byWatcher?: boolean;
}

type Previous = { readonly manifest: Manifest; readonly at: number } | undefined;

/** What a look at the whole tree knows besides. */
export interface WholeTree {
  readonly status: Status;
  readonly manifest: Manifest;
}

/** A hook that runs out of time has then recorded some files in full. */
const PATHS_AT_ONCE = 500;

export interface Observed {
  /** What each file held, saved. */
  readonly files: Map<string, Version | null>;
  /** The records that were appended. */
  readonly seen: Seen[];
}

export function observe(contents: Contents, tree: Tree, observation: Observation): Observed {
  const { id, paths, closing, whole, byWatcher } = observation;
  const { state, runtime, config } = contents.repo;
  const { files, seen }: Observed = { files: new Map(), seen: [] };
  if (paths.length === 0) return { files, seen };
  const calls = callsFromNowOn(contents, closing);
  contents.ignored.load(
    tree,
    paths.filter((name) => lstat(path.join(tree.root, name))),
    whole?.status,
  );
  const previous = lazy(() => observation.previous?.());
  const committedThen = committedAtLastLook(runtime, tree, observation, previous);
  const callsNow = (): { open: OpenCall[]; intentsOn: (file: FileFacts) => Intent[] } => {
    const open = calls();
    return { open, intentsOn: intentFinder(open, tree) };
  };
  let current = lazy(callsNow);
  const crowds = new CrowdMakers(contents.repo);
  /** Describing a version may wait for git, while the watcher copies later ones. */
  const readAt = new Map<string, number>();

  const describe = (name: string, version: Version | null, last: Last): Omit<Seen, "n"> | undefined => {
    const { facts, listing } = factsOf(runtime, tree, name, whole?.status);
    const clean =
      listing.clean ??
      ((observation.previous && !whole && sameVersion(committedThen(name, undefined), version)) || undefined);
    const about = {
      type: "seen",
      at: readAt.get(name) ?? runtime.now(),
      look: id,
      tree: tree.id,
      path: name,
      version,
      ...listing,
      clean,
      byWatcher,
    } as const;
    // A file that was too much for one look and is saved by the next has not changed.
    if (last && (last.version?.skipped || version?.skipped) && facts.changedAt < last.at) {
      return version?.skipped || last.type !== "seen" ? undefined : { ...last, ...about };
    }
    const open = current().intentsOn(facts);
    const during = !last && version && open.length === 0 ? crowds.intentsOn(tree, name) : open;
    // A build folder may hold far more files than are saved, and needs no timelines until a call changes them.
    if (!last && version?.skipped && during.length === 0) return undefined;
    // Nor does a file that git has taken from one commit to another.
    if (byWatcher && clean && during.length === 0 && (!last || (last.type === "seen" && last.clean))) return undefined;
    const isGuesswork = during.some(({ opaque, write }) => opaque || (write && write.to === undefined));
    const clues = {
      changedAt: Math.round(facts.changedAt),
      newFolder: isGuesswork && version ? newFolderOf(current().open, tree, name) : undefined,
      byProgram: (isGuesswork && hasGeneratedName(name, config)) || undefined,
    };
    if (wasListedClean(name, last, during, previous(), whole))
      return {
        ...about,
        ...clues,
        was: committedThen(name, listing.clean ? version : undefined),
        wasClean: true,
        during,
      };
    const listed = previous()?.manifest.files.get(name);
    const was = last ? last.version : listed?.skipped ? plainVersion(listed) : undefined;
    return { ...about, ...clues, was, wasClean: last?.type === "seen" ? last.clean : undefined, during };
  };

  for (let start = 0; start < paths.length; start += PATHS_AT_ONCE) {
    if (start > 0) checkDeadline(runtime, "recording what has changed");
    const appended = look(paths.slice(start, start + PATHS_AT_ONCE), {
      last: (name) => placed(readLast(state, tree.id, name)).at(-1),
      read: (name) => {
        const [file, saved] = [path.join(tree.root, name), whole?.manifest.files.get(name)];
        const isSaved = saved && (saved.skipped || isUnchangedSince(saved, file));
        files.set(name, isSaved ? plainVersion(saved) : contents.save(file));
        readAt.set(name, runtime.now());
        return files.get(name) ?? null;
      },
      describe,
      append: (records) => {
        const bursts = inBursts(records);
        record(
          state,
          records.map((each) => (bursts.has(each) ? { ...each, byProgram: true } : each)),
        );
        current = lazy(callsNow);
      },
    });
    seen.push(...appended);
  }
  return { files, seen };
}

/** Gives the calls that have been open at any time since, for one may open and close between two readings of a file. */
function callsFromNowOn({ repo }: Contents, closing: OpenCall | undefined): () => OpenCall[] {
  const position = journalPosition(repo.state, repo.runtime.now());
  const open = openCalls(repo);
  return () => {
    const sessions = new Sessions(repo);
    const later = ofType(readJournal(repo.state, position), "opened").map((call) => ({ ...call, file: "", clock: 0 }));
    const running = [...open, ...later].filter((call) => isRunning(sessions, call));
    return uniqueBy([...(closing ? [closing] : []), ...running], ({ id }) => id);
  };
}

/** What git has listed holds only for a file that has not changed since. */
export function factsOf(
  runtime: Runtime,
  tree: Tree,
  name: string,
  status: Status | undefined,
): { facts: FileFacts; listing: Pick<Seen, "clean" | "indexed"> } {
  const changedAt = changeTime(path.join(tree.root, name));
  if (!status || changedAt >= status.askedAt) return { facts: { path: name, changedAt }, listing: {} };
  const dirty = status.dirty.get(name);
  const indexed = dirty && !dirty.unstaged ? dirty.index?.blob : undefined;
  const leftByGit = dirty?.conflicted || (dirty?.staged && !dirty.unstaged && operationIn(runtime, tree) !== undefined);
  const clean = (!dirty && !ignoredIn(status, name)) || undefined;
  return { facts: { path: name, changedAt, leftByGit }, listing: { clean, indexed } };
}

/** Clean files are not followed, so git may have changed one many times since its last record. */
function wasListedClean(
  name: string,
  last: Last,
  during: readonly Intent[],
  previous: Previous,
  whole?: WholeTree,
): boolean {
  if (!previous || previous.manifest.files.has(name) || (whole && ignoredIn(whole.status, name))) return false;
  return !last || (last.at < previous.at && !during.some(({ write }) => write?.from !== undefined));
}

/** A file in the commit that HEAD was at during the last look. `clean` is the file itself, if it is clean now. */
function committedAtLastLook(
  runtime: Runtime,
  tree: Tree,
  { whole, paths }: Observation,
  previous: () => Previous,
): (name: string, clean: Version | null | undefined) => Version | null {
  // The watcher has followed HEAD's moves since, as far as they changed a file.
  const commit = lazy(() => (whole ? previous()?.manifest.head.commit : headOf(runtime, tree).commit));
  const entries = lazy(() => entriesAt(gitIn(runtime, tree), commit(), paths));
  return (name, clean) => {
    const dirty = whole?.status.dirty.get(name);
    if (commit() !== whole?.manifest.head.commit || (!dirty && clean === undefined)) return entries().get(name) ?? null;
    return (dirty ? dirty.head : clean) ?? null;
  };
}
