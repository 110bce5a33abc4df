// What goes when a whole checkout does, put as the records of one call, so that `restore` treats it like any other loss.
import path from "node:path";
import { sizesOf } from "../system/git/objects.ts";
import { gitOf } from "../system/git/trees.ts";
import { namesIn } from "../system/paths.ts";
import { shapeOf } from "../system/state/shape.ts";
import { shown } from "../system/text.ts";
import { MINUTE } from "../system/time.ts";
import { Contents } from "./contents.ts";
import { ofType } from "./journal.ts";
import { isLatest, latestFile } from "./latest.ts";
import { readManifest } from "./manifest.ts";
import { END } from "./open-calls.ts";
import type { DroppedRef, JournalRecord, Occasion, Seen } from "./records.ts";
import type { Repository } from "./scope.ts";
import { byTimeline, placed, timelineFile } from "./timelines.ts";
import { type KeptRefs, unpushedPacks } from "./unpushed.ts";
import { plainVersion, sameVersion, type Version } from "./version.ts";

/** In the state: the last time that its records came back from the backup. */
export const REVIVAL = "v2/revival.json";

export interface Revival {
  /** The id to restore from. Absent if only the records had gone. */
  readonly snapshot?: string;
  /** The command that was running. */
  readonly call?: string;
  readonly files: readonly string[];
  readonly refs: readonly string[];
}

export const isRevival = shapeOf<Revival>({ files: "array", refs: "array" });

/** Compares the disk and the repository with what `journal` and the backup last knew of them. */
export function recordsOfWipe(
  repo: Repository,
  id: string,
  journal: readonly JournalRecord[],
  kept: KeptRefs | undefined,
): { records: JournalRecord[]; revival: Revival } {
  const closed = new Set(ofType(journal, "closed").map((call) => call.id));
  const last = ofType(journal, "opened").findLast(({ opaque, destructive }) => opaque || destructive);
  const running = last && !closed.has(last.id) ? last : undefined;
  const why = { id, session: running?.session, before: running?.what ?? "the deletion of the checkout" };
  const inTrees = (kept?.trees ?? []).flatMap((tree) => lostInTree(repo, why, tree, journal, running?.id));
  const refs = kept ? lostRefs(repo, why, kept) : [];
  const files = ofType(inTrees, "seen").map((seen) => seen.path);
  const trees = ofType(inTrees, "snapshot").flatMap(({ tree, root }) => (tree === "." ? [] : root));
  const names = ofType(refs, "ref-snapshot").map(({ ref }) => ref);
  const lost = [...files, ...trees, ...names];
  if (lost.length === 0) return { records: [], revival: { files: [], refs: [] } };
  const summary = `${shown(kept?.trees[0]?.root ?? repo.commonDir)}, with the whole checkout (restore --from ${id})`;
  const loss = { type: "loss", at: repo.runtime.now(), session: why.session, call: running?.what ?? "" } as const;
  return {
    records: [...inTrees, ...refs, { ...loss, snapshot: id, lost, summary }],
    revival: { snapshot: id, call: running?.what, files: [...files, ...trees], refs: names },
  };
}

function lostInTree(
  repo: Repository,
  why: Occasion,
  { id: tree, root }: KeptRefs["trees"][number],
  journal: readonly JournalRecord[],
  running: string | undefined,
): JournalRecord[] {
  const contents = new Contents(repo);
  const latest = repo.backup.readExpendable(latestFile(tree), isLatest);
  const manifest = latest && readManifest(contents, latest.manifest);
  const held = new Map<string, Version | null>(
    [...(manifest?.files ?? [])].map(([name, file]) => [name, plainVersion(file)]),
  );
  for (const seen of ofType(journal, "seen")) {
    if (seen.tree !== tree || seen.n === 0 || (manifest && seen.at < (latest.at ?? 0))) continue;
    if (seen.clean) held.delete(seen.path);
    else held.set(seen.path, seen.version);
  }
  for (const { path: name, was, wasClean } of lastDeletions(journal, tree, running)) {
    if (wasClean || !was) held.delete(name);
    else held.set(name, was);
  }
  const at = repo.runtime.now();
  const snapshot = {
    type: "snapshot",
    at,
    ...why,
    tree,
    root,
    manifest: manifest && latest.manifest,
    files: [...held],
  } as const;
  // A linked tree comes back whole, and one that lay outside the checkout still has its files.
  if (tree !== ".") return manifest && namesIn(root).length === 0 ? [snapshot] : [];
  const timelines = byTimeline(journal);
  const during = [{ call: why.id, session: why.session, destructive: true }];
  const changes = [...held].flatMap(([name, was]): Seen[] => {
    const version = contents.look(path.join(root, name));
    if (sameVersion(was, version) || (was?.skipped && version)) return [];
    const n = (placed(timelines.get(timelineFile(tree, name)) ?? []).at(-1)?.n ?? 0) + 1;
    return [{ type: "seen", at, look: why.id + END, tree, path: name, n, was, version, during }];
  });
  return changes.length > 0 ? [snapshot, ...changes] : [];
}

/** Deleting a large checkout takes a while, and a look meanwhile sees files gone. That was no work of anybody's. */
function lastDeletions(journal: readonly JournalRecord[], tree: string, running: string | undefined): Seen[] {
  const since = (journal.at(-1)?.at ?? 0) - MINUTE;
  const ofTree = ofType(journal, "seen").filter((seen) => seen.tree === tree && seen.n > 0);
  return [...new Map(ofTree.map((seen) => [seen.path, seen])).values()].filter(
    ({ version, at, during }) =>
      !version && at > since && during.every(({ call, write }) => !write || call === running),
  );
}

function lostRefs({ runtime, commonDir, backup }: Repository, why: Occasion, kept: KeptRefs): JournalRecord[] {
  const refs: DroppedRef[] = [
    ...kept.branches.map(([name, tip]) => ({ ref: `refs/heads/${name}`, tip })),
    ...kept.stash.map(({ commit, message }) => ({ ref: "refs/stash", tip: commit, message })),
    ...kept.trees.flatMap(({ branch, commit }) => (commit && !branch ? { ref: "HEAD", tip: commit } : [])),
  ];
  const present = sizesOf(
    gitOf(runtime, commonDir),
    refs.map(({ tip }) => tip),
  );
  const packs = unpushedPacks(backup);
  const saved = kept.lacking ? { skipped: kept.lacking } : {};
  return (packs.length > 0 || kept.lacking ? refs : [])
    .filter(({ tip }) => !present.has(tip))
    .map((dropped) => ({ type: "ref-snapshot", at: runtime.now(), ...why, ...dropped, packs, ...saved }));
}
