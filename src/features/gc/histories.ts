// One pass over the path histories. An old entry stays only for as long as some work's owner is known by it.
import path from "node:path";
import { Contents, sameVersion, type Version } from "../../store/contents.ts";
import { HISTORY, isPathEntry, type PathEntry, type SavedEntry } from "../../store/history.ts";
import { type Manifest, readManifest } from "../../store/manifest.ts";
import type { Repository } from "../../store/repository.ts";
import { occasion, type SnapshotEntry, snapshotFiles } from "../../store/snapshot.ts";
import { cached, groupBy } from "../../system/collections.ts";
import type { Tree } from "../../system/git/trees.ts";
import { isNewer, type LogEditor, type Row, readRows, rowOf } from "../../system/state/log-editor.ts";
import type { State } from "../../system/state/state.ts";
import { filesIn, temporaryPart } from "../../system/state/sweep.ts";
import { type Compaction, compact } from "./compact.ts";
import { StandingWork } from "./work.ts";

export interface Expiry {
  readonly before: number;
  /** The ids of the snapshots that go. */
  readonly gone: ReadonlySet<string>;
  /** Those that stay, oldest first. */
  readonly kept: readonly SnapshotEntry[];
}

interface Aging {
  readonly name: string;
  /** Absent once the tree has been removed. */
  readonly tree?: Tree;
  readonly path: string;
  readonly entries: readonly PathEntry[];
}

export const historyFiles = (state: State): string[] =>
  filesIn(state, HISTORY).flatMap(({ name }) => (temporaryPart(name) ? [] : name));

const keyOf = (entry: PathEntry, type: PathEntry["type"] = entry.type): string =>
  [type, entry.tree, entry.path, entry.at, "after" in entry ? entry.after?.blob : ""].join("\0");

export class Histories {
  private readonly repo: Repository;
  private readonly expiry: Expiry;
  private readonly work: StandingWork;
  private readonly spared = new Map<string, PathEntry>();
  private readonly oldest = new Map<string, { snapshot?: SnapshotEntry; manifest?: Manifest }>();

  constructor(repo: Repository, expiry: Expiry) {
    this.repo = repo;
    this.expiry = expiry;
    this.work = new StandingWork(repo);
  }

  shorten(editor: LogEditor): void {
    const aging = historyFiles(this.repo.state).flatMap((name) => this.agingIn(name) ?? []);
    for (const [tree, files] of groupBy(aging, ({ tree }) => tree)) if (tree) this.renew(tree, files);
    for (const file of aging) {
      const compaction = file.tree ? compact(this.work, file.tree, file.path, this.expiry.before) : undefined;
      editor.edit(file.name, (rows) => this.rowsLeft(file, rows, compaction));
    }
  }

  /** What the journal keeps of an old entry: itself, the carry that stands for it, or nothing. Each is given once. */
  takeKept(entry: PathEntry): PathEntry | undefined {
    const key = [keyOf(entry), keyOf(entry, "carry")].find((each) => this.spared.has(each)) ?? "";
    const kept = this.spared.get(key);
    this.spared.delete(key);
    return kept;
  }

  private isOld(entry: PathEntry): boolean {
    return entry.at < this.expiry.before || (entry.type === "saved" && this.expiry.gone.has(entry.snapshot));
  }

  /** A history with a later release's record in it is left as it is. */
  private agingIn(name: string): Aging | undefined {
    const rows = readRows(this.repo.state, name);
    const entries = rows.map(({ record }) => record).filter(isPathEntry);
    const [first] = entries;
    if (!first || rows.some(isNewer) || !entries.some((entry) => this.isOld(entry))) return undefined;
    return { name, tree: this.work.trees.find(({ id }) => id === first.tree), path: first.path, entries };
  }

  /** What is still uncommitted gets a snapshot of today, if all that has seen it is about to go. */
  private renew(tree: Tree, files: readonly Aging[]): void {
    const status = this.work.statusOf(tree);
    const contents = new Contents(this.repo);
    const fading = files.filter(({ path: name, entries }) => {
      const isUncommitted = status?.dirty.has(name) || status?.ignoredFiles.includes(name);
      const now = isUncommitted ? contents.look(path.join(tree.root, name)) : null;
      const sightings = entries.filter((entry) => now && !now.skipped && sameVersion(versionSeen(entry), now));
      return sightings.length > 0 && sightings.every((entry) => this.isOld(entry));
    });
    const paths = fading.map((file) => file.path);
    if (paths.length > 0) snapshotFiles(contents, tree, occasion("cotenant gc"), paths);
  }

  private rowsLeft(file: Aging, rows: readonly Row[], compaction: Compaction | undefined): Row[] {
    const weighed = new Set(file.entries.map((entry) => keyOf(entry)));
    const needed = new Set([...(compaction?.needed ?? [])].map((entry) => keyOf(entry)));
    const replaced = compaction?.carry && keyOf(compaction.carry.replaces);
    return rows.flatMap((row) => {
      const entry = row.record;
      // A damaged line stays for `doctor` to find, and one that has only just come was not weighed.
      if (!isPathEntry(entry) || !this.isOld(entry) || !weighed.has(keyOf(entry))) return row;
      if (entry.type === "saved") {
        const holder = this.holderOf(entry);
        return holder ? rowOf({ ...entry, at: holder.at, snapshot: holder.id }) : [];
      }
      const carry = keyOf(entry) === replaced ? compaction?.carry?.entry : undefined;
      if (!carry && !needed.has(keyOf(entry))) return [];
      this.spared.set(keyOf(carry ?? entry), carry ?? entry);
      return carry ? rowOf(carry) : row;
    });
  }

  /** Only the first snapshot of a version writes a `saved` entry. When it goes, the next takes its place if it has it too. */
  private holderOf({ tree, path: name, layer, version }: SavedEntry): SnapshotEntry | undefined {
    const { snapshot, manifest } = cached(this.oldest, tree, () => {
      const snapshot = this.expiry.kept.find((entry) => entry.tree === tree && entry.manifest);
      return { snapshot, manifest: readManifest(new Contents(this.repo), snapshot?.manifest ?? "") };
    });
    return sameVersion((layer === "file" ? manifest?.files : manifest?.staged)?.get(name), version)
      ? snapshot
      : undefined;
  }
}

function versionSeen(entry: PathEntry): Version | null {
  if (entry.type === "saved") return entry.layer === "file" ? entry.version : null;
  return entry.type === "change" ? entry.after : null;
}
