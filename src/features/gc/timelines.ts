// One pass over the timelines. An old record stays only for as long as some work's owner is known by it.

import path from "node:path";
import { ignoredWorkIn } from "../../ownership/ignored-work.ts";
import { occasion, snapshotFiles } from "../../ownership/snapshot.ts";
import { Contents } from "../../store/contents.ts";
import { ofType, stamped } from "../../store/journal.ts";
import { type Manifest, readManifest } from "../../store/manifest.ts";
import type { Handed, Seen, SnapshotRecord, TimelineRecord } from "../../store/records.ts";
import type { Repository } from "../../store/repository.ts";
import { isTimelineRecord, record, TIMELINES } from "../../store/timelines.ts";
import { sameVersion } from "../../store/version.ts";
import { cached, groupBy } from "../../system/collections.ts";
import type { Tree } from "../../system/git/trees.ts";
import { isNewer, type LogEditor, type Row, readRows, rowOf } from "../../system/state/log-editor.ts";
import type { State } from "../../system/state/state.ts";
import { filesIn, temporaryPart } from "../../system/state/sweep.ts";
import { type Compaction, compact } from "./compact.ts";
import { StandingWork } from "./work.ts";

export interface Expiry {
  readonly before: number;
  /** The snapshots that stay, oldest first. */
  readonly kept: readonly SnapshotRecord[];
}

interface Aging {
  readonly name: string;
  /** Absent once the tree has been removed. */
  readonly tree?: Tree;
  readonly path: string;
  readonly records: readonly TimelineRecord[];
}

export const timelineFiles = (state: State): string[] =>
  filesIn(state, TIMELINES).flatMap(({ name }) => (temporaryPart(name) ? [] : name));

const keyOf = (record: TimelineRecord): string =>
  record.type === "closed"
    ? record.id
    : [record.tree, record.path, record.n, record.at, record.version?.blob].join("\0");

export class Timelines {
  private readonly work: StandingWork;
  private readonly spared = new Map<string, TimelineRecord>();
  private readonly oldest = new Map<string, { snapshot?: SnapshotRecord; manifest?: Manifest }>();

  constructor(
    private readonly repo: Repository,
    private readonly expiry: Expiry,
  ) {
    this.work = new StandingWork(repo);
  }

  shorten(editor: LogEditor): void {
    const aging = timelineFiles(this.repo.state).flatMap((name) => this.agingIn(name) ?? []);
    for (const [tree, files] of groupBy(aging, ({ tree }) => tree)) if (tree) this.renew(tree, files);
    for (const file of aging) {
      const compaction = file.tree ? compact(this.work, file.tree, file.path, this.expiry.before) : undefined;
      editor.edit(file.name, (rows) => this.rowsLeft(file, rows, compaction));
    }
  }

  /** What the journal keeps of an old record: itself, the one that stands for it, or nothing. */
  takeKept(record: TimelineRecord): TimelineRecord | undefined {
    const kept = this.spared.get(keyOf(record));
    this.spared.delete(keyOf(record));
    return kept?.type === "closed" ? record : kept;
  }

  private isOld({ at }: TimelineRecord): boolean {
    return at < this.expiry.before;
  }

  /** A timeline with a later release's record in it is left as it is. */
  private agingIn(name: string): Aging | undefined {
    const rows = readRows(this.repo.state, name);
    const records = rows.map(({ record }) => record).filter(isTimelineRecord);
    const [about] = records.flatMap<Pick<Seen, "tree" | "path">>((record) =>
      record.type === "closed" ? record.writes : record,
    );
    if (!about || rows.some(isNewer) || !records.some((record) => this.isOld(record))) return undefined;
    return { name, tree: this.work.trees.find(({ id }) => id === about.tree), path: about.path, records };
  }

  /** What is still uncommitted gets a snapshot of today, if all that has seen it is about to go. */
  private renew(tree: Tree, files: readonly Aging[]): void {
    const status = this.work.statusOf(tree);
    const contents = new Contents(this.repo);
    const fading = files.filter(({ path: name, records }) => {
      const isUncommitted = status && (status.dirty.has(name) || ignoredWorkIn(tree, status).files.includes(name));
      const now = isUncommitted ? contents.look(path.join(tree.root, name)) : null;
      const sightings = ofType(records, "seen").filter(
        ({ version, staged }) => now && !now.skipped && !staged && sameVersion(version, now),
      );
      return sightings.length > 0 && sightings.every((seen) => this.isOld(seen));
    });
    if (fading.length === 0) return;
    const why = occasion("cotenant gc");
    const saved = snapshotFiles(
      contents,
      tree,
      why,
      fading.map((file) => file.path),
    ).files;
    const about = { type: "seen", at: this.repo.runtime.now(), look: why.id, tree: tree.id, n: 0, during: [] } as const;
    record(
      this.repo.state,
      [...saved].map(([name, version]) => ({ ...about, path: name, version })),
    );
  }

  private rowsLeft(file: Aging, rows: readonly Row[], compaction: Compaction | undefined): Row[] {
    const weighed = new Set(file.records.map(keyOf));
    const isNeeded = (record: Seen | Handed): boolean => compaction?.isNeeded(record) ?? false;
    const staying = ofType(file.records, "seen").filter((seen) => !this.isOld(seen) || isNeeded(seen));
    const mentioned = new Set(staying.flatMap(({ during }) => during.map(({ call }) => call)));
    const whatStays = (record: TimelineRecord): TimelineRecord | undefined => {
      if (record.type === "closed") return mentioned.has(record.id) ? record : undefined;
      if (record.n === compaction?.summary?.n && record.at === compaction.summary.at) return compaction.summary;
      return isNeeded(record) ? record : record.type === "seen" ? this.inOldestSnapshot(record) : undefined;
    };
    return rows.flatMap((row) => {
      const { record } = row;
      // A damaged line stays for `doctor` to find, and one that has only just come was not weighed.
      if (!isTimelineRecord(record) || !this.isOld(record) || !weighed.has(keyOf(record))) return row;
      const kept = whatStays(record);
      if (kept) this.spared.set(keyOf(record), kept);
      return kept ? rowOf(stamped(kept)) : [];
    });
  }

  /** Only the first look at a version records it. When that goes, the oldest snapshot takes its place if it has it too. */
  private inOldestSnapshot({ tree, path: name, staged, version }: Seen): Seen | undefined {
    const { snapshot, manifest } = cached(this.oldest, tree, () => {
      const snapshot = this.expiry.kept.find((entry) => entry.tree === tree && entry.manifest);
      return { snapshot, manifest: readManifest(new Contents(this.repo), snapshot?.manifest ?? "") };
    });
    if (!snapshot || !version || !sameVersion((staged ? manifest?.staged : manifest?.files)?.get(name), version))
      return undefined;
    return { type: "seen", at: snapshot.at, look: snapshot.id, tree, path: name, staged, n: 0, version, during: [] };
  }
}
