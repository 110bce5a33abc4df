import { unique } from "../../system/collections.ts";
import { foldersAt } from "../../system/git/compare.ts";
import { withParents } from "../../system/paths.ts";
import type { Work } from "../effect.ts";
import { type Objects, underAny } from "./objects.ts";
import { ABSENT, exists, type FileState, ofEntry } from "./version.ts";

/** The files of a commit or an index, kept as a real commit plus changes, so that no large tree is listed whole. */
export class Listing {
  readonly changes: Map<string, FileState>;

  constructor(
    private readonly objects: Objects,
    readonly base: string | undefined,
    changes: Iterable<readonly [string, FileState]> = [],
  ) {
    this.changes = new Map(changes);
  }

  get(file: string): FileState {
    const { objects, base } = this;
    return this.changes.get(file) ?? (base ? ofEntry(objects.commonDir, objects.entry(base, file)) : ABSENT);
  }

  has(file: string): boolean {
    return exists(this.get(file));
  }

  versions(files: readonly string[]): Map<string, FileState> {
    this.load(files);
    return new Map(files.map((file) => [file, this.get(file)]));
  }

  workIn(files: readonly string[]): Work[] {
    return files.flatMap((file) => this.get(file).work);
  }

  /** Looks these paths up with one git process, so that a later `get` starts none. */
  load(files: readonly string[]): void {
    const unchanged = files.filter((file) => !this.changes.has(file));
    if (this.base) this.objects.load(this.base, unchanged);
  }

  with(changes: Iterable<readonly [string, FileState]> = []): Listing {
    return new Listing(this.objects, this.base, [...this.changes, ...changes]);
  }

  /** The files at or under these paths. */
  under(...folders: string[]): string[] {
    if (folders.length === 0) return [];
    const real = this.base ? this.objects.filesUnder(this.base, folders) : [];
    const changed = [...this.changes.keys()].filter(underAny(folders));
    return unique([...real, ...changed]).filter((file) => this.has(file));
  }

  /** Those of the paths that are folders here. */
  folders(candidates: readonly string[]): Set<string> {
    const added = new Set<string>();
    const thinned = new Set<string>();
    for (const [file, version] of this.changes) {
      for (const folder of withParents(file).slice(0, -1)) (exists(version) ? added : thinned).add(folder);
    }
    const real = this.base ? [...foldersAt(this.objects.git, this.base, candidates)] : [];
    const left = real.filter((folder) => !thinned.has(folder) || this.under(folder).length > 0);
    return new Set([...left, ...candidates.filter((folder) => added.has(folder))]);
  }

  /** The paths on which this and another listing differ. */
  differing(other: Listing): string[] {
    const real = this.objects.differing(this.base, other.base);
    const files = unique([...real, ...this.changes.keys(), ...other.changes.keys()]);
    this.load(files);
    other.load(files);
    return files.filter((file) => this.get(file).id !== other.get(file).id);
  }
}
