// The journal, read as what can be brought back.

import { textsOf } from "../../ownership/texts.ts";
import { type Change, changesBySuspect, changesIn, historyOf, isRewrite } from "../../ownership/timeline/history.ts";
import type { Contents } from "../../store/contents.ts";
import { ofType, readJournal } from "../../store/journal.ts";
import { type Manifest, readManifest } from "../../store/manifest.ts";
import { END, MIDDLE } from "../../store/open-calls.ts";
import type { RefSnapshotRecord, Seen, SnapshotRecord } from "../../store/records.ts";
import type { Repository } from "../../store/repository.ts";
import { readTimeline } from "../../store/timelines.ts";
import { plainVersion, sameVersion, type Version } from "../../store/version.ts";
import { cached, groupBy, lazy, unique } from "../../system/collections.ts";
import { isUnder } from "../../system/paths.ts";

/** One call, with all that was saved before it and all that it changed. */
export interface SavedCall {
  readonly id: string;
  readonly at: number;
  readonly session?: string;
  /** The command or edit. */
  readonly what: string;
  readonly snapshots: readonly SnapshotRecord[];
  /** Those that it made, or may have. */
  readonly changes: readonly Change[];
  /** What its looks found new, before and after it. */
  readonly seen: readonly Seen[];
  readonly refs: readonly RefSnapshotRecord[];
}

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

const SUFFIXES: Readonly<Record<Side, string>> = { before: "", during: MIDDLE, after: END };

export const idOfSide = (call: string, when: Side): string => call + SUFFIXES[when];

export function callAndSide(id: string): Pick<Sighting, "call" | "when"> {
  const when = (["during", "after"] as const).find((side) => id.endsWith(SUFFIXES[side])) ?? "before";
  return { call: id.slice(0, id.length - SUFFIXES[when].length), when };
}

export class Saved {
  readonly repo: Repository;
  /** Newest first. */
  readonly calls: () => SavedCall[];
  private readonly byId: () => Map<string, SavedCall>;
  private readonly manifests = new Map<string, Manifest | undefined>();

  constructor(readonly contents: Contents) {
    this.repo = contents.repo;
    this.calls = lazy(() => readCalls(contents));
    this.byId = lazy(() => new Map(this.calls().map((call) => [call.id, call])));
  }

  call(id: string): SavedCall | undefined {
    return this.byId().get(id);
  }

  manifest({ manifest }: SnapshotRecord): Manifest | undefined {
    return manifest === undefined
      ? undefined
      : cached(this.manifests, manifest, () => readManifest(this.contents, manifest));
  }

  /** Those that hold a whole dirty set, newest first. */
  treeSnapshots(): SnapshotRecord[] {
    return this.calls().flatMap(({ snapshots }) => snapshots.filter(({ manifest }) => manifest));
  }

  /** Oldest first. */
  sightings(treeId: string, path: string): Sighting[] {
    const records = readTimeline(this.repo.state, treeId, path);
    const { entries, overwritten } = historyOf(records, textsOf(this.contents));
    const seen = ofType(records, "seen").map(
      ({ version, at, look, staged }): Sighting => ({ version, at, staged, ...callAndSide(look) }),
    );
    const changes = [...changesIn(entries), ...overwritten];
    const byCall = groupBy(
      changes.flatMap((change) => change.calls.map(({ call }) => ({ call, change }))),
      ({ call }) => call,
    );
    const implied = [...byCall].flatMap(([call, own]) =>
      this.impliedBy(
        call,
        own.map(({ change }) => change),
        seen,
      ),
    );
    return [...implied, ...seen].sort((a, b) => a.at - b.at);
  }

  /** The version that a call replaced, under the call's id. And what it wrote, if no look saw that on its own. */
  private impliedBy(call: string, changes: readonly Change[], seen: readonly Sighting[]): Sighting[] {
    const [first, last] = [changes[0], changes.at(-1)];
    if (!first || !last) return [];
    const { before, at, path, tree } = first;
    const found = this.foundBy(call, tree, path);
    const isFound = before !== undefined && (found === undefined || sameVersion(found, before));
    const isUnseen = !seen.some(({ version }) => sameVersion(version, last.after));
    return [
      ...(isFound
        ? [
            {
              version: found ?? before,
              at: Math.min(at, this.call(call)?.at ?? at),
              call,
              when: "before",
              rewritten: isRewrite(first),
            } as const,
          ]
        : []),
      ...(isUnseen ? [{ version: last.after, at: last.at, call, when: "during" } as const] : []),
    ];
  }

  /** A file in the snapshot before a call. Undefined if that does not hold it. */
  private foundBy(call: string, treeId: string, path: string): Version | null | undefined {
    const snapshots = this.call(call)?.snapshots.filter(({ tree }) => tree === treeId) ?? [];
    const held = snapshots.map((snapshot) => (this.manifest(snapshot)?.files ?? new Map(snapshot.files)).get(path));
    const found = held.find((version) => version !== undefined);
    return found && plainVersion(found);
  }

  /** The files in a folder that a look has seen, or that one of the tree's recent snapshots holds. */
  pathsUnder(treeId: string, folder: string): string[] {
    const changed = this.calls().flatMap(({ seen }) => seen.filter(({ tree }) => tree === treeId));
    const held = this.treeSnapshots()
      .filter(({ tree }) => tree === treeId)
      .slice(0, RECENT_SNAPSHOTS)
      .flatMap((snapshot) => [...(this.manifest(snapshot)?.files.keys() ?? [])]);
    return unique([...changed.map(({ path }) => path), ...held]).filter((path) => isUnder(path, folder));
  }
}

const RECENT_SNAPSHOTS = 200;

/** A look that belongs to no call counts as one, so that its id leads to what it saved. */
function readCalls(contents: Contents): SavedCall[] {
  const journal = readJournal(contents.repo.state);
  const changes = changesBySuspect(journal, textsOf(contents));
  const idOf = (record: Seen | SnapshotRecord | RefSnapshotRecord): string =>
    record.type === "seen" ? callAndSide(record.look).call : record.id;
  return [...groupBy(ofType(journal, "snapshot", "ref-snapshot", "seen"), idOf)]
    .map(([id, records]): SavedCall => {
      const [snapshots, refs, seen] = [
        ofType(records, "snapshot"),
        ofType(records, "ref-snapshot"),
        ofType(records, "seen"),
      ];
      const { at, session, before } = snapshots[0] ?? refs[0] ?? { ...records[0], before: "a save" };
      return { id, at, session, what: before, snapshots, refs, seen, changes: changes.get(id) ?? [] };
    })
    .sort((a, b) => a.at - b.at)
    .reverse();
}
