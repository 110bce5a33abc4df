import { cached, firstPlace } from "../collections.ts";

/** A file as git holds it. `mode` is git's: "100644", "100755", "120000" or "160000". */
export interface Entry {
  readonly blob: string;
  readonly mode: string;
}

/** A path on which HEAD, the index and the disk do not all agree. */
export interface DirtyPath {
  readonly path: string;
  readonly head?: Entry;
  /** Absent for an untracked, conflicted or `add -N` path, and for a staged deletion. */
  readonly index?: Entry;
  /** The index differs from HEAD. */
  readonly staged: boolean;
  /** The disk differs from the index. True for an untracked file. */
  readonly unstaged: boolean;
  readonly untracked: boolean;
  readonly intentToAdd: boolean;
  readonly conflicted: boolean;
  readonly submodule: boolean;
}

export const PLAIN = {
  staged: false,
  unstaged: true,
  untracked: false,
  intentToAdd: false,
  conflicted: false,
  submodule: false,
};

const untrackedRow = (path: string): DirtyPath => ({
  staged: false,
  unstaged: true,
  untracked: true,
  intentToAdd: false,
  conflicted: false,
  submodule: false,
  path,
});

/** Each snapshot asks for the same few names, and a list of untracked files outlasts many a status. */
const foundIn = new WeakMap<readonly string[], Set<string>>();

/** A tree's dirty paths, in git's order. A build may leave very many untracked files, so those are only names. */
export class DirtyPaths {
  private readonly found: Set<string>;

  constructor(
    /** The paths that HEAD or the index has. */
    readonly tracked: ReadonlyMap<string, DirtyPath>,
    /** The others, sorted. */
    readonly untracked: readonly string[],
  ) {
    this.found = cached(foundIn, untracked, () => new Set<string>());
  }

  get size(): number {
    return this.tracked.size + this.untracked.length;
  }

  has(name: string): boolean {
    if (this.tracked.has(name) || this.found.has(name)) return true;
    const isThere = this.untracked[this.firstFrom(name)] === name;
    if (isThere) this.found.add(name);
    return isThere;
  }

  get(name: string): DirtyPath | undefined {
    return this.tracked.get(name) ?? (this.has(name) ? untrackedRow(name) : undefined);
  }

  keys(): string[] {
    return [...this.tracked.keys()].concat(this.untracked);
  }

  values(): DirtyPath[] {
    return [...this.tracked.values()].concat(this.untracked.map(untrackedRow));
  }

  hasBelow(folder: string): boolean {
    const isBelow = (name = ""): boolean => name.startsWith(`${folder}/`);
    return isBelow(this.untracked[this.firstFrom(`${folder}/`)]) || [...this.tracked.keys()].some(isBelow);
  }

  private firstFrom(name: string): number {
    return firstPlace(this.untracked.length, (place) => (this.untracked[place] ?? "") >= name);
  }
}
