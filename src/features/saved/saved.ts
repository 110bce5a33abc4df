// The journal, read as what can be brought back.

import type { RefSnapshotEntry } from "../../store/commits.ts";
import { type Contents, sameVersion, type Version } from "../../store/contents.ts";
import {
  type CarryEntry,
  type ChangeEntry,
  historyOf,
  isPathEntry,
  isProvisional,
  type PathEntry,
} from "../../store/history.ts";
import { type JournalEntry, ofType, readJournal } from "../../store/journal.ts";
import { type Manifest, readManifest } from "../../store/manifest.ts";
import type { Repository } from "../../store/repository.ts";
import { plainVersion, type SnapshotEntry } from "../../store/snapshot.ts";
import { cached, groupBy, lazy, unique } from "../../system/collections.ts";
import { isUnder } from "../../system/paths.ts";
import { isRewrite } from "../shared/rewrite.ts";

/** One call, with all that was saved before it and all that it changed. */
export interface SavedCall {
  readonly id: string;
  readonly at: number;
  readonly session?: string;
  /** The command or edit. */
  readonly what: string;
  readonly snapshots: readonly SnapshotEntry[];
  readonly changes: readonly ChangeEntry[];
  /** The files that got content from elsewhere: a new name, or a stash entry. */
  readonly carries: readonly CarryEntry[];
  readonly refs: readonly RefSnapshotEntry[];
}

export type Replacement = Pick<ChangeEntry, "tree" | "path" | "before" | "after">;

/** What a call found, what it wrote if that was replaced before it ended, or what it left. */
export type Side = "before" | "during" | "after";

/** What a path was seen to hold at one moment. */
export interface Sighting {
  readonly version: Version | null;
  readonly at: number;
  readonly call: string;
  readonly when: Side;
  readonly staged?: boolean;
  /** A restore or an undo replaced it. */
  readonly rewritten?: boolean;
}

/** After a call's id, this names what the call left rather than what it found. */
export const END = "-end";

const SUFFIXES: Readonly<Record<Side, string>> = { before: "", during: "-mid", after: END };

export const idOfSide = (call: string, when: Side): string => call + SUFFIXES[when];

export function callAndSide(id: string): Pick<Sighting, "call" | "when"> {
  const when = (["during", "after"] as const).find((side) => id.endsWith(SUFFIXES[side])) ?? "before";
  return { call: id.slice(0, id.length - SUFFIXES[when].length), when };
}

export class Saved {
  readonly repo: Repository;
  readonly contents: Contents;
  /** Newest first. */
  readonly calls: () => SavedCall[];
  private readonly byId: () => Map<string, SavedCall>;
  private readonly manifests = new Map<string, Manifest | undefined>();

  constructor(contents: Contents) {
    this.repo = contents.repo;
    this.contents = contents;
    this.calls = lazy(() => readCalls(this.repo));
    this.byId = lazy(() => new Map(this.calls().map((call) => [call.id, call])));
  }

  call(id: string): SavedCall | undefined {
    return this.byId().get(id);
  }

  manifest({ manifest }: SnapshotEntry): Manifest | undefined {
    return manifest === undefined
      ? undefined
      : cached(this.manifests, manifest, () => readManifest(this.contents, manifest));
  }

  /** What a call did to files. A carry does not say what it replaced, as when `mv` lands on a file: the snapshot does. */
  replacements(call: SavedCall): Replacement[] {
    const byCarries = call.carries.flatMap(({ tree, path, after }) => {
      const snapshot = call.snapshots.find((entry) => entry.tree === tree && entry.manifest);
      if (!snapshot) return [];
      const before = plainVersion(this.manifest(snapshot)?.files.get(path));
      return sameVersion(before, after) ? [] : { tree, path, before, after };
    });
    return [...call.changes, ...byCarries];
  }

  /** Those that hold a whole dirty set, newest first. */
  treeSnapshots(): SnapshotEntry[] {
    return this.calls().flatMap(({ snapshots }) => snapshots.filter(({ manifest }) => manifest));
  }

  /** Oldest first. */
  sightings(treeId: string, path: string): Sighting[] {
    // A snapshot has saved what a provisional entry tells of, and only its id leads there.
    const history = historyOf(this.repo, treeId, path).filter((entry) => !isProvisional(entry));
    const byCall = groupBy(ofType<ChangeEntry>(history, "change"), ({ call }) => call);
    return history.flatMap((entry) => sightingsIn(entry, entry.type === "change" ? byCall.get(entry.call) : []));
  }

  /** The files in a folder that a call has changed, or that one of the tree's recent snapshots holds. */
  pathsUnder(treeId: string, folder: string): string[] {
    const changed = this.calls().flatMap(({ changes }) => changes.filter(({ tree }) => tree === treeId));
    const held = this.treeSnapshots()
      .filter(({ tree }) => tree === treeId)
      .slice(0, RECENT_SNAPSHOTS)
      .flatMap((snapshot) => [...(this.manifest(snapshot)?.files.keys() ?? [])]);
    return unique([...changed.map(({ path }) => path), ...held]).filter((path) => isUnder(path, folder));
  }
}

const RECENT_SNAPSHOTS = 200;

/** `ofCall` is all that the entry's call recorded of the file: two changes, if its write was overtaken. */
function sightingsIn(entry: PathEntry, ofCall: readonly ChangeEntry[] = []): Sighting[] {
  if (entry.type === "saved") {
    const staged = entry.layer === "staged";
    return [{ version: entry.version, at: entry.at, ...callAndSide(entry.snapshot), staged }];
  }
  if (entry.type !== "change") return [];
  const { before, after, since, at, call } = entry;
  const left: Sighting = { version: after, at, call, when: entry === ofCall.at(-1) ? "after" : "during" };
  if (entry !== ofCall[0]) return [left];
  return [{ version: before, at: since, call, when: "before", rewritten: isRewrite(entry) }, left];
}

function readCalls({ state }: Repository): SavedCall[] {
  const journal = readJournal(state);
  const carries = carriesByCall(journal);
  const entries = journal.filter((entry): entry is SnapshotEntry | RefSnapshotEntry | ChangeEntry =>
    entry.type === "change" ? isPathEntry(entry) : /^(ref-)?snapshot$/.test(entry.type) && "id" in entry,
  );
  return [...groupBy(entries, (entry) => (entry.type === "change" ? entry.call : entry.id))]
    .map(([id, group]): SavedCall => {
      const [first] = group;
      return {
        id,
        at: first.at,
        session: first.session,
        what: first.type === "change" ? "a call" : first.before,
        snapshots: ofType<SnapshotEntry>(group, "snapshot"),
        changes: ofType<ChangeEntry>(group, "change"),
        carries: carries.get(id) ?? [],
        refs: ofType<RefSnapshotEntry>(group, "ref-snapshot"),
      };
    })
    .reverse();
}

/** A carry names no call. It is that of the last snapshot which its session took before it. */
function carriesByCall(journal: readonly JournalEntry[]): Map<string, CarryEntry[]> {
  const latest = new Map<string, string>();
  const carries = new Map<string, CarryEntry[]>();
  for (const entry of journal) {
    if (entry.session === undefined) continue;
    if (entry.type === "snapshot" && "id" in entry) latest.set(entry.session, callAndSide(String(entry.id)).call);
    const call = latest.get(entry.session);
    if (call && isPathEntry(entry) && entry.type === "carry") cached(carries, call, () => []).push(entry);
  }
  return carries;
}
