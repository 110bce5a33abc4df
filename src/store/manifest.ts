import { keepRecent } from "../system/collections.ts";
import type { Head, Operation } from "../system/git/trees.ts";
import { isKnownFormat } from "../system/state/state.ts";
import type { Contents } from "./contents.ts";
import type { Version } from "./version.ts";

export interface SavedFile extends Version {
  /** Size, times and inode. While they stay the same the file is not read again. Absent if it was too fresh to trust them. */
  readonly stat?: string;
  readonly ignored?: boolean;
}

/** All that is uncommitted in one tree at one moment. It is stored as a JSON blob, so equal states share one. */
export interface Manifest {
  readonly head: Head;
  readonly operation?: Operation;
  /** Dirty files, ignored work, and any that the call names. `null` is a file that is not there. */
  readonly files: ReadonlyMap<string, SavedFile | null>;
  /** Index entries that differ from HEAD. `null` is a staged deletion. */
  readonly staged: ReadonlyMap<string, Version | null>;
  /** Folders that were not looked into, each with the reason. */
  readonly gaps: ReadonlyMap<string, string>;
  /** Top first. */
  readonly stash: readonly string[];
  /** Tips by short name. */
  readonly branches: ReadonlyMap<string, string>;
}

const MOST_RECENT = 4;
/** By their ids. A process that answers call after call reads what it has just stored, and a manifest may be large. */
const recent = new Map<string, Manifest>();

/** `last` is the tree's latest, which no collection takes. */
export function storeManifest(contents: Contents, manifest: Manifest, last?: string): string {
  const earlier = last && contents.has(last) ? recent.get(last) : undefined;
  const withoutFiles = (each: Manifest): string => textOf({ ...each, files: new Map() });
  if (last && earlier?.files === manifest.files && withoutFiles(earlier) === withoutFiles(manifest)) return last;
  const id = contents.put(Buffer.from(textOf(manifest)));
  keepRecent(recent, id, manifest, MOST_RECENT);
  return id;
}

function textOf(manifest: Manifest): string {
  const fields = Object.entries(manifest).map(([name, value]) => [name, value instanceof Map ? [...value] : value]);
  return JSON.stringify({ v: 1, ...Object.fromEntries(fields) });
}

export function recentManifest(contents: Contents, id: string): Manifest | undefined {
  const manifest = (contents.has(id) ? recent.get(id) : undefined) ?? readManifest(contents, id);
  if (manifest) keepRecent(recent, id, manifest, MOST_RECENT);
  return manifest;
}

/** Undefined if it has been collected or cannot be read. */
export function readManifest(contents: Contents, id: string): Manifest | undefined {
  const bytes = contents.read(id);
  try {
    const { v, head, operation, files, staged, gaps, stash, branches } = JSON.parse(String(bytes));
    if (!isKnownFormat(v)) return undefined;
    return {
      head,
      operation,
      files: new Map(files),
      staged: new Map(staged),
      gaps: new Map(gaps),
      stash,
      branches: new Map(branches),
    };
  } catch {
    return undefined;
  }
}

/** What a snapshot lacks, and why. */
export function skippedIn({ files, staged, gaps }: Manifest): { path: string; why: string }[] {
  const unsaved = [...files, ...staged].flatMap(([path, version]) =>
    version?.skipped ? [{ path, why: version.skipped }] : [],
  );
  return [...unsaved, ...[...gaps].map(([path, why]) => ({ path, why }))];
}
