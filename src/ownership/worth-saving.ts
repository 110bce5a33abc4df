// Which of a tree's files a snapshot takes, and in what order. The caps on files, room and time cut off the end.
import path from "node:path";
import type { Repository } from "../store/repository.ts";
import type { Status } from "../system/git/status.ts";
import { coreSetting, gitIn, type Tree } from "../system/git/trees.ts";
import { matchesGlob } from "../system/glob.ts";
import { canonical, homeFolder, isUnder, isWithin, relativeTo, userFolder } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import { type IgnoredWork, ignoredWorkIn, liesInOutput } from "./ignored-work.ts";

const NOTHING: IgnoredWork = { files: [], rebuildable: [], gaps: new Map() };

const HIDDEN_IN_HOME = /^(\.(?!\.(\/|$))|(Library|AppData)(\/|$))/;

/** Fewer files than this all fit, in any order. */
const FEW = 100;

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

/** `followed` says whether the path is on record already, as a file that a session's edit made is. */
export function worthSaving(
  { runtime, config }: Repository,
  tree: Tree,
  status: Status,
  followed: (name: string) => boolean,
): { names: string[]; gaps: ReadonlyMap<string, string> } {
  const { takesUntracked, takesIgnored } = sweepOf(runtime, tree);
  const dirty = [...status.dirty.values()].filter(({ submodule }) => !submodule);
  const tracked = dirty.flatMap((entry) => (entry.untracked && !entry.staged ? [] : entry.path));
  const untracked = dirty.flatMap(({ untracked, path: name }) =>
    untracked && (takesUntracked(name) || followed(name)) ? name : [],
  );
  const { files, gaps } = takesIgnored ? ignoredWorkIn(tree, status) : NOTHING;
  const ignored = takesIgnored
    ? files.filter((name) => takesUntracked(name) && !matchesGlob(name, config.generated))
    : status.ignoredFiles.filter(followed);
  return { names: [...tracked, ...byWorth([...untracked, ...ignored])], gaps };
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
