import type { Entry } from "../system/git/dirty-paths.ts";

/** A file at one moment. `null` stands for no file. */
export interface Version extends Entry {
  /** Its permission bits, of which git's mode keeps only one. */
  readonly perm?: number;
  /** Why its bytes were not saved. `blob` is then no object id, but still differs when the file does. */
  readonly skipped?: string;
}

export const sameVersion = (a: Entry | null | undefined, b: Entry | null | undefined): boolean =>
  a?.blob === b?.blob && a?.mode === b?.mode;

/** Without the fields that only a manifest needs. */
export const plainVersion = (version: Version | null | undefined): Version | null =>
  version ? { blob: version.blob, mode: version.mode, perm: version.perm, skipped: version.skipped } : null;
