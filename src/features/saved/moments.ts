// What files held at a given moment: before a call, at a time, or in one of git's objects.

import type { Blame } from "../../ownership/blame.ts";
import { isCreditedTo, isRewrite } from "../../ownership/timeline/history.ts";
import type { SavedFile } from "../../store/manifest.ts";
import { END } from "../../store/open-calls.ts";
import type { Seen } from "../../store/records.ts";
import { plainVersion } from "../../store/version.ts";
import { uniqueBy } from "../../system/collections.ts";
import { UserError } from "../../system/errors.ts";
import { type CommitSummary, summariesOf } from "../../system/git/log.ts";
import { entriesAt } from "../../system/git/objects.ts";
import type { Git } from "../../system/git/run.ts";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import { isUnder } from "../../system/paths.ts";
import { quoted } from "../../system/text.ts";
import { parseDuration } from "../../system/time.ts";
import { callAndSide, idOfSide, type Saved, type SavedCall, type Side } from "./saved.ts";
import { originIn, type SavedVersion } from "./saved-version.ts";

export type Moment =
  | { readonly call: SavedCall; readonly when: Side }
  | { readonly time: number }
  | { readonly commit: CommitSummary }
  | { readonly blob: string };

const SHORTEST_ID = 4;

export function momentNamed(saved: Saved, git: Git, word: string): Moment {
  const { call: id, when } = callAndSide(word);
  const calls = id.length < SHORTEST_ID ? [] : saved.calls().filter((known) => known.id.startsWith(id));
  const [call, other] = calls.filter((known) => !known.id.endsWith(END));
  if (other) throw new UserError(`${quoted(word)} fits several snapshots`, "Give more of the id.");
  if (call) return { call, when };
  const time = timeNamed(word, saved.repo.runtime.now());
  if (time !== undefined) return { time };
  const objectOf = (type: string): string | undefined =>
    git.ask(["rev-parse", "-q", "--verify", "--end-of-options", `${word}^{${type}}`]);
  const [commit] = summariesOf(git, [objectOf("commit") ?? []].flat());
  if (commit) return { commit };
  const blob = objectOf("blob");
  if (blob) return { blob };
  throw new UserError(
    `${quoted(word)} is no snapshot, time or commit`,
    "`cotenant snapshots` lists the ids. A time looks like 10m, 2h or 2026-01-31T14:00.",
  );
}

/** Reads "10m", "2 hours ago" or an ISO date. */
export function timeNamed(word: string, now: number): number | undefined {
  const back = parseDuration(word.replace(/\s+ago$/, ""));
  if (back !== undefined) return now - back;
  const time = /^\d{4}-\d\d-\d\d/.test(word) ? Date.parse(word.length === 10 ? `${word}T00:00` : word) : Number.NaN;
  return Number.isNaN(time) ? undefined : time;
}

/**
 * The versions that a call's records hold for a tree. They are those of `source`, which is another tree's id when
 * files are fetched from there. A file that the call made is left out, so that going back deletes nothing new.
 * With `replaced`, a file that others changed after the call began is given as the call met it.
 */
export function heldBy(
  saved: Saved,
  call: SavedCall,
  tree: Tree,
  { source = tree.id, replaced = false } = {},
): SavedVersion[] {
  const snapshots = call.snapshots.filter((snapshot) => snapshot.tree === source);
  const manifests = snapshots.flatMap((snapshot) => saved.manifest(snapshot) ?? []);
  const changes = call.changes.filter((change) => change.tree === source);
  const met = changes.flatMap(({ path, before }) => (before === undefined ? [] : [[path, before] as const]));
  const found: (readonly [string, SavedFile | null])[] = [
    ...seenBy(call, source, "before").map(({ path, version }) => [path, version] as const),
    ...snapshots.flatMap(({ files }) => files ?? []),
    ...manifests.flatMap(({ files }) => [...files]),
  ];
  const versions = replaced ? [...met, ...found] : [...found, ...met];
  const firsts = uniqueBy(versions, ([path]) => path);
  const absent = firsts.flatMap(([path, version]) => (version ? [] : path));
  const deleted = entriesAt(gitIn(saved.repo.runtime, tree), manifests[0]?.head.commit, absent);
  const rewritten = new Set(changes.filter(isRewrite).map(({ path }) => path));
  const isOfLoss = snapshots.some(({ ofLoss }) => ofLoss);
  const origin = originIn(saved, call.id);
  return firsts
    .filter(([path, version]) => version || isOfLoss || deleted.has(path) || rewritten.has(path))
    .map(([path, version]) => {
      const ignored = manifests.some(({ files }) => files.get(path)?.ignored);
      return { tree, path, version: plainVersion(version), origin, ignored };
    });
}

export function stagedBefore(saved: Saved, call: SavedCall, tree: Tree): SavedVersion[] {
  const origin = originIn(saved, call.id);
  return call.snapshots
    .filter((snapshot) => snapshot.tree === tree.id)
    .flatMap((snapshot) => [...(saved.manifest(snapshot)?.staged ?? [])])
    .map(([path, version]) => ({ tree, path, version, origin }));
}

/** Newest first. */
const seenBy = ({ id, seen }: SavedCall, treeId: string, when: Side): Seen[] =>
  seen.filter(({ look, tree, staged }) => look === idOfSide(id, when) && tree === treeId && !staged).reverse();

/** What the call left, or wrote on the way. Newest first. */
export function writtenBy(saved: Saved, call: SavedCall, tree: Tree, when: Side = "after"): SavedVersion[] {
  const own = call.changes.filter((change) => change.tree === tree.id && isCreditedTo(change, call.id)).reverse();
  const versions = [
    ...seenBy(call, tree.id, when),
    ...own.map(({ path, after, at }) => ({ path, version: after, at })),
  ];
  return versions.map(({ path, version, at }) => ({ tree, path, version, origin: originIn(saved, call.id, when, at) }));
}

/** Files that were clean before a call. In a folder only those count that are dirty now, so that no commit is undone. */
export function cleanBefore(saved: Saved, blame: Blame, call: SavedCall, tree: Tree, folder: string): SavedVersion[] {
  const snapshot = call.snapshots.find((entry) => entry.tree === tree.id && entry.manifest);
  const head = snapshot && saved.manifest(snapshot)?.head.commit;
  const { dirty } = blame.statuses.of(tree);
  return [...entriesAt(gitIn(saved.repo.runtime, tree), head, [folder])]
    .filter(([path, { mode }]) => mode !== "160000" && (path === folder || (isUnder(path, folder) && dirty.has(path))))
    .map(([path, version]) => ({ tree, path, version, origin: originIn(saved, call.id) }));
}

/** For each file, the last version seen by that time or, with none, what the first call after it found. */
export function heldAt(saved: Saved, blame: Blame, time: number, tree: Tree, folder: string): SavedVersion[] {
  const snapshot = saved.treeSnapshots().find((entry) => entry.tree === tree.id && entry.at <= time);
  const call = snapshot && saved.call(snapshot.id);
  const whole = call ? [...heldBy(saved, call, tree), ...cleanBefore(saved, blame, call, tree, folder)] : [];
  const known = new Set(whole.map(({ path }) => path));
  const seen = [folder, ...saved.pathsUnder(tree.id, folder)].flatMap((path): SavedVersion[] => {
    const sightings = saved.sightings(tree.id, path).filter(({ staged }) => !staged);
    const last = sightings.findLast(({ at }) => at <= time);
    const isAfterSnapshot = last !== undefined && last.at >= (snapshot?.at ?? 0);
    if (known.has(path) && !isAfterSnapshot) return [];
    const sighting = last ?? sightings[0];
    if (!sighting?.version) return [];
    return [
      { tree, path, version: sighting.version, origin: originIn(saved, sighting.call, sighting.when, sighting.at) },
    ];
  });
  return [...seen, ...whole];
}
