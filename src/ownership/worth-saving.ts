// Which of a tree's files a snapshot takes, and in what order. The caps on files, room and time cut off the end.

import path from "node:path";
import type { Repository } from "../store/repository.ts";
import { unique } from "../system/collections.ts";
import type { Status } from "../system/git/status.ts";
import { coreSetting, gitIn, type Tree } from "../system/git/trees.ts";
import { matchesGlob } from "../system/glob.ts";
import { canonical, homeFolder, isUnder, isWithin, relativeTo, userFolder } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import { CROWDED, untrackedIn } from "./crowds.ts";
import { type IgnoredWork, ignoredWorkIn, liesInOutput, MOST_FILES_FOLLOWED } from "./ignored-work.ts";

const NOTHING: IgnoredWork = { files: [], rebuildable: [], gaps: new Map() };

const HIDDEN_IN_HOME = /^(\.(?!\.(\/|$))|(Library|AppData)(\/|$))/;

/** Fewer files than this all fit, in any order. */
const FEW = 100;

/** Of a large folder, one file in this many is looked at to learn who wrote it. */
const SAMPLED = 100;
/** Enough to show who fills the folder, and to tell of its loss. */
const FOLLOWED_IN_OUTPUT = 300;

/** Which files that git does not track are saved although no call names them. Paths are spelled as git does. */
export interface Sweep {
  readonly takesUntracked: (name: string) => boolean;
  /** Whether ignored work is saved. False only where `takesUntracked` leaves out much of the tree. */
  readonly takesIgnored: boolean;
}

/**
 * What git is told not to list is left alone. A home folder that is a repository holds keys and mail, so there the
 * ignored files and the hidden folders are left alone too.
 */
export function sweepOf(runtime: Runtime, tree: Tree): Sweep {
  const home = canonical(homeFolder(runtime.env));
  const holdsHome = isWithin(home, tree.root);
  const listing = holdsHome
    ? gitIn(runtime, tree).ask(["config", "status.showUntrackedFiles"])
    : coreSetting(tree.commonDir, "showUntrackedFiles");
  const isListing = !/^(no|false|off|0)$/i.test(listing ?? "");
  const isHidden = (name: string): boolean =>
    holdsHome && HIDDEN_IN_HOME.test(relativeTo(home, path.join(tree.root, name)));
  // cotenant's own folders may lie in the tree, and each snapshot would then hold the one before.
  const own = (["state", "cache"] as const)
    .map((kind) => path.resolve(userFolder(kind, runtime.env)))
    .flatMap((folder) => (isWithin(folder, tree.root) ? relativeTo(tree.root, folder) : []));
  return {
    takesUntracked: (name) => isListing && !isHidden(name) && !own.some((folder) => isUnder(name, folder)),
    takesIgnored: isListing && !holdsHome,
  };
}

export interface Earlier {
  /** The paths that are on record already, as a file that a session's edit made is. */
  readonly followed: { readonly has: (name: string) => boolean; readonly keys: () => string[] };
  readonly gaps: ReadonlyMap<string, string> | undefined;
  /** Those files of a large folder that have come since. */
  readonly newAmong: (folder: string, names: readonly string[]) => readonly string[];
  /** Whether a call that is open may have written this file. */
  readonly mayBeOutput: (name: string) => boolean;
  /** The calls that are open will look again when they close. */
  readonly isMidCall?: boolean;
}

export function worthSaving(
  { runtime, config }: Repository,
  tree: Tree,
  status: Status,
  earlier: Earlier,
): { names: string[]; gaps: ReadonlyMap<string, string> } {
  const { followed } = earlier;
  const { takesUntracked, takesIgnored } = sweepOf(runtime, tree);
  const tracked = [...status.dirty.tracked.values()].filter((row) => !row.submodule).map((row) => row.path);
  const { others, large } = untrackedIn(status);
  const { files, gaps: inIgnored } = takesIgnored ? ignoredWorkIn(tree, status) : NOTHING;
  const gaps = new Map<string, string>(inIgnored);
  const holdsOutput = (names: readonly string[], most: number): boolean =>
    names.length > most &&
    names.filter((name, place) => place % SAMPLED === 0 && !followed.has(name) && earlier.mayBeOutput(name)).length >
      most / SAMPLED;
  const inLarge = [...large].flatMap(([folder, names]) => {
    const isOutput = earlier.gaps?.get(folder) === CROWDED || holdsOutput(names, MOST_FILES_FOLLOWED);
    // A person's folder is saved whole if a snapshot can hold it.
    if (!isOutput && names.length <= config.snapshots.maxFiles) return names;
    gaps.set(folder, CROWDED);
    const most = isOutput ? FOLLOWED_IN_OUTPUT : MOST_FILES_FOLLOWED;
    const known = followed.keys().filter((name) => isUnder(name, folder) && status.dirty.get(name)?.untracked);
    const added = earlier.newAmong(folder, names).filter((name) => !followed.has(name));
    const mostAdded = holdsOutput(added, FOLLOWED_IN_OUTPUT) ? FOLLOWED_IN_OUTPUT : MOST_FILES_FOLLOWED;
    const taken = unique([...known, ...byWorth(added).slice(0, mostAdded)]);
    return taken.length < most ? unique([...taken, ...byWorth(names).slice(0, most)]) : taken;
  });
  // A build that is under way may yet become a crowd.
  const loose =
    earlier.isMidCall && holdsOutput(others, FOLLOWED_IN_OUTPUT)
      ? others.filter((name) => followed.has(name) || !earlier.mayBeOutput(name))
      : others;
  const untracked = [...loose, ...inLarge].filter((name) => followed.has(name) || takesUntracked(name));
  const ignored = takesIgnored
    ? files.filter((name) => takesUntracked(name) && !matchesGlob(name, config.generated))
    : status.ignoredFiles.filter((name) => followed.has(name));
  const rest = [...untracked, ...ignored];
  const isAllSaved =
    tracked.length + rest.length <= config.snapshots.maxFiles && rest.every((name) => followed.has(name));
  return { names: [...tracked, ...(isAllSaved ? rest : byWorth(rest))], gaps };
}

/**
 * A person makes a few files in a folder, and a program thousands. So each file is weighed by how many of these lie in
 * the folders above it: `todo.md` by none, `src/new.ts` by those in `src`, and `src/gen/1.ts` by those in both.
 */
export function byWorth(names: readonly string[]): readonly string[] {
  if (names.length < FEW) return names;
  const foldersOf = (name: string): string[] => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
  const counts = new Map<string, number>();
  for (const folder of names.flatMap(foldersOf)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const crowdOf = (name: string): number => foldersOf(name).reduce((sum, folder) => sum + (counts.get(folder) ?? 0), 0);
  return names
    .map((name) => ({ name, isOutput: liesInOutput(name), crowd: crowdOf(name) }))
    .sort((a, b) => Number(a.isOutput) - Number(b.isOutput) || a.crowd - b.crowd)
    .map(({ name }) => name);
}
