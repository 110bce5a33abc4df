// What can be brought back, newest first.

import { Contents } from "../../store/contents.ts";
import { skippedIn } from "../../store/manifest.ts";
import { END } from "../../store/open-calls.ts";
import { unique, uniqueBy } from "../../system/collections.ts";
import type { Tree } from "../../system/git/trees.ts";
import { isUnder, lstat, relativeTo } from "../../system/paths.ts";
import { inNoTree, pathMeant } from "../saved/paths.ts";
import { idOfSide, Saved, type SavedCall, type Side } from "../saved/saved.ts";
import { differs, onDisk } from "../saved/saved-version.ts";
import { removedTreeAt } from "../saved/trees.ts";
import { diffOf } from "../shared/patch.ts";
import { inAnotherTree, type Requester, treeHolding } from "../shared/requester.ts";

export interface SnapshotListing {
  /** What `restore --from` takes. */
  readonly id: string;
  readonly at: number;
  /** The call, and the moment of it that this is from. */
  readonly call: string;
  readonly when: Side;
  /** Absent for the person. */
  readonly session?: string;
  readonly name?: string;
  /** The roots of the trees that it holds. */
  readonly trees: readonly string[];
  readonly files: readonly string[];
  /** The files that the call changed. */
  readonly changed: readonly string[];
  /** The refs that the call was about to drop. */
  readonly refs: readonly string[];
  readonly skipped: readonly { readonly path: string; readonly why: string }[];
  /** When one file is asked for: this version, against the file as it is now. */
  readonly version?: {
    readonly staged: boolean;
    readonly current: boolean;
    readonly added: number;
    readonly removed: number;
  };
}

export interface SnapshotQuery {
  /** A file, for each of its versions, or a folder. */
  readonly path?: string;
  readonly limit?: number;
}

export function listSnapshots(
  who: Requester,
  { path, limit = Number.POSITIVE_INFINITY }: SnapshotQuery = {},
): SnapshotListing[] {
  const saved = new Saved(new Contents(who.scope));
  const calls = saved
    .calls()
    .filter(({ id, snapshots, refs }) => !id.endsWith(END) && snapshots.length + refs.length > 0);
  if (path === undefined) return calls.slice(0, limit).map((call) => listingOf(who, saved, call));
  const file = pathMeant(saved, path);
  const tree = treeThatHeld(saved, path, file);
  const name = relativeTo(tree.root, file);
  const versions = lstat(file)?.isDirectory() ? [] : versionsOf(who, saved, tree, name, limit);
  if (versions.length > 0) return versions;
  const listings: SnapshotListing[] = [];
  for (const call of calls) {
    if (listings.length >= limit) break;
    const listing = listingOf(who, saved, call, { tree, name });
    if (listing.files.length + listing.changed.length + listing.skipped.length > 0) listings.push(listing);
  }
  return listings;
}

/** The tree may have been removed since. */
function treeThatHeld(saved: Saved, given: string, file: string): Tree {
  const { commonDir } = saved.repo;
  const removed = removedTreeAt(saved, file)?.snapshot;
  if (removed) return { id: removed.tree, root: removed.root, gitDir: commonDir, commonDir, linked: true };
  const tree = treeHolding(saved.repo, file);
  if (!tree) throw inNoTree(given);
  if (tree.commonDir !== commonDir) throw inAnotherTree(given, tree);
  return tree;
}

function versionsOf(who: Requester, saved: Saved, tree: Tree, path: string, limit: number): SnapshotListing[] {
  const now = onDisk(saved.contents, { tree, path });
  const sightings = saved
    .sightings(tree.id, path)
    .filter(({ version }) => version)
    .reverse();
  return uniqueBy(sightings, ({ version, staged = false }) => `${version?.blob} ${version?.perm} ${staged}`)
    .slice(0, limit)
    .map(({ version, call: id, when, at, staged = false }) => {
      const call = saved.call(id) ?? { id, at, what: "a call", snapshots: [], changes: [], seen: [], refs: [] };
      const { added, removed } = diffOf(saved.contents, path, now, version);
      const why = version?.skipped ?? (version && !saved.contents.read(version.blob) ? "no longer kept" : undefined);
      return {
        ...listingOf(who, saved, call, { tree, name: path }),
        id: idOfSide(id, when),
        at,
        when,
        files: why ? [] : [path],
        skipped: why ? [{ path, why }] : [],
        version: { staged, current: !differs(version, now), added, removed },
      };
    });
}

function listingOf(
  { sessions }: Requester,
  saved: Saved,
  call: SavedCall,
  only?: { tree: Tree; name: string },
): SnapshotListing {
  const inTree = ({ tree }: { readonly tree: string }): boolean => !only || tree === only.tree.id;
  const isAsked = (path: string): boolean => isUnder(path, only?.name ?? "");
  const snapshots = call.snapshots.filter(inTree);
  const manifests = snapshots.flatMap((snapshot) => saved.manifest(snapshot) ?? []);
  const edited = snapshots.flatMap(({ files }) => files ?? []);
  const held = [...edited, ...manifests.flatMap(({ files, staged }) => [...files, ...staged])];
  const skipped = [
    ...edited.flatMap(([path, version]) => (version?.skipped ? [{ path, why: version.skipped }] : [])),
    ...manifests.flatMap(skippedIn),
    ...call.refs.flatMap(({ ref, skipped: why }) => (why ? [{ path: ref, why }] : [])),
  ];
  return {
    id: call.id,
    at: call.at,
    call: call.what,
    when: "before",
    session: call.session,
    name: call.session === undefined ? undefined : (sessions.find(call.session)?.name ?? call.session),
    trees: unique(snapshots.map(({ root }) => root)),
    files: unique(held.flatMap(([path, version]) => (version && !version.skipped ? path : []))).filter(isAsked),
    changed: unique(call.changes.filter(inTree).map(({ path }) => path)).filter(isAsked),
    refs: unique(call.refs.map(({ ref }) => ref)),
    skipped: uniqueBy(skipped, ({ path }) => path).filter(({ path }) => isAsked(path)),
  };
}
