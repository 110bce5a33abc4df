import path from "node:path";
import type { Contents } from "../../store/contents.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { asCheckedOut } from "../../system/git/convert.ts";
import type { Tree } from "../../system/git/trees.ts";
import { idOfSide, type Saved, type Side } from "./saved.ts";

/** Where a version was found. `id` is what `--from` takes. */
export interface Origin {
  readonly kind: "snapshot" | "stash" | "reflog" | "dangling" | "commit" | "index";
  readonly id: string;
  readonly at?: number;
  /** The call, or the commit's subject. It is somebody else's text. */
  readonly what?: string;
  readonly when?: Side;
  readonly session?: string;
  /** The call that replaced it, if the snapshot was made for that loss. */
  readonly lostTo?: string;
}

/** A version that could be put back. */
export interface SavedVersion {
  readonly tree: Tree;
  readonly path: string;
  readonly version: Version | null;
  readonly origin: Origin;
  /** It was an ignored file when it was saved. */
  readonly ignored?: boolean;
  /** It was found as what a call or the person lost, and not asked for as a version. */
  readonly isLoss?: boolean;
}

export function originIn(saved: Saved, id: string, when: Side = "before", at?: number): Origin {
  const call = saved.call(id);
  return {
    kind: "snapshot",
    id: idOfSide(id, when),
    when,
    at: at ?? call?.at,
    what: call?.what,
    session: call?.session,
    lostTo: call?.snapshots[0]?.lostTo,
  };
}

export const originInGit = (kind: Origin["kind"], object: string): Origin => ({ kind, id: object.slice(0, 12) });

export const onDisk = (contents: Contents, { tree, path: name }: Pick<SavedVersion, "tree" | "path">): Version | null =>
  contents.look(path.join(tree.root, name));

export const differs = (a: Version | null, b: Version | null): boolean =>
  !sameVersion(a, b) || (a?.perm !== undefined && b?.perm !== undefined && a.perm !== b.perm);

/** A version with no permission bits never came from a disk, so git's filters and line ends are yet to be applied. */
export function inDiskForm<T extends Pick<SavedVersion, "path" | "version">>(
  contents: Contents,
  tree: Tree,
  files: readonly T[],
): T[] {
  const stored = files.flatMap(({ path: name, version }) =>
    version && version.perm === undefined && version.mode.startsWith("100") ? [{ name, blob: version.blob }] : [],
  );
  contents.prefetch(stored.map(({ blob }) => blob));
  const readable = stored.flatMap(({ name, blob }) => {
    const bytes = contents.read(blob);
    return bytes ? [[name, { blob, bytes }] as const] : [];
  });
  const converted = asCheckedOut(contents.repo.runtime, tree, new Map(readable));
  return files.map((file) => {
    const bytes = converted.get(file.path);
    return bytes && file.version ? { ...file, version: { ...file.version, blob: contents.hold(bytes) } } : file;
  });
}
