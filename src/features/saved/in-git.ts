// Where no snapshot holds a path, git may: in the stash, the reflog, or an object that nothing points at.

import type { Blame } from "../../ownership/blame.ts";
import { linesOf } from "../../ownership/lines/lines.ts";
import { withoutSpace } from "../../ownership/lines/text.ts";
import type { Version } from "../../store/version.ts";
import { uniqueBy } from "../../system/collections.ts";
import {
  type CommitSummary,
  danglingObjects,
  isStashCommit,
  newestCommits,
  summariesOf,
} from "../../system/git/log.ts";
import { entriesAt, sizesOf } from "../../system/git/objects.ts";
import type { Git } from "../../system/git/run.ts";
import { gitIn, gitOf, stashOf, type Tree } from "../../system/git/trees.ts";
import { isUnder } from "../../system/paths.ts";
import { type Origin, onDisk, originInGit, type SavedVersion } from "./saved-version.ts";

const MOST_OPENED = 40;
const MOST_BLOBS = 500;
const LARGEST_BLOB = 1024 * 1024;

/** The likeliest first. An ordinary older commit is offered only for a file that is gone. */
export function foundInGit(blame: Blame, tree: Tree, path: string): SavedVersion[] {
  const git = gitIn(blame.repo.runtime, tree);
  const now = onDisk(blame.contents, { tree, path });
  const dangling = danglingObjects(git);
  const stash = summariesOf(
    git,
    stashOf(blame.repo.runtime, tree.commonDir).map(({ commit }) => commit),
  );
  const unreachable = (tips: readonly string[], ...args: string[]): CommitSummary[] =>
    newestCommits(
      git,
      [...args, "--stdin", "--not", "--branches", "--remotes", "--tags", "--", path],
      tips.map((tip) => `${tip}\n`).join(""),
    );
  const dropped = summariesOf(git, dangling.commits);
  const others = dropped.filter((note) => !isStashCommit(note)).map(({ id }) => id);
  const inCommits = (kind: Origin["kind"], notes: readonly CommitSummary[]): SavedVersion[] =>
    notes
      .slice(0, MOST_OPENED)
      .flatMap((note) => foundInCommit(git, tree, note, [path], kind).filter((found) => found.path === path));
  const left = [
    ...inCommits("stash", stash),
    ...inCommits("dangling", dropped.filter(isStashCommit)),
    ...inCommits("reflog", unreachable([], "--reflog")),
    ...inCommits("dangling", others.length > 0 ? unreachable(others) : []),
  ].sort((a, b) => (b.origin.at ?? 0) - (a.origin.at ?? 0));
  const base = blame.base(tree, path);
  const all = [
    ...(now ? [] : missingFromDisk(blame, tree, path)),
    ...left.filter(({ version }) => version?.blob !== base?.blob),
    ...lookalikes(blame, now ?? base, dangling.blobs).map(
      (version): SavedVersion => ({ tree, path, version, origin: originInGit("dangling", version.blob) }),
    ),
    ...(now ? [] : inCommits("commit", newestCommits(git, ["--all", "--max-count=3", "--", path]))),
  ];
  return uniqueBy(all, ({ version }) => version?.blob).filter(({ version }) => version?.blob !== now?.blob);
}

/** What a commit holds at or under these paths. A stash entry's untracked files count as its own. */
export function foundInCommit(
  git: Git,
  tree: Tree,
  note: CommitSummary,
  paths: readonly string[],
  kind: Origin["kind"],
): SavedVersion[] {
  const origin = { ...originInGit(kind, note.id), at: note.at, what: note.subject };
  const untracked = isStashCommit(note) ? note.parents[2] : undefined;
  return [...entriesAt(git, note.id, paths), ...entriesAt(git, untracked, paths)]
    .filter(([path, { mode }]) => mode !== "160000" && paths.some((folder) => isUnder(path, folder)))
    .map(([path, version]) => ({ tree, path, version, origin }));
}

/** The tracked files at or under a path that have been deleted, as the index has them. */
export function missingFromDisk(blame: Blame, tree: Tree, folder: string): SavedVersion[] {
  return blame.statuses
    .of(tree)
    .dirty.values()
    .flatMap(({ path, index, head, submodule }) => {
      const version = index ?? head;
      if (!version || submodule || !isUnder(path, folder) || onDisk(blame.contents, { tree, path })) return [];
      const origin: Origin = index ? originInGit("index", index.blob) : { kind: "commit", id: "HEAD" };
      return [{ tree, path, version, origin }];
    });
}

/** A blob that was only ever staged has no name, so it is known by sharing most of its lines with the file. */
function lookalikes({ contents, repo }: Blame, like: Version | null, blobs: readonly string[]): Version[] {
  if (!like) return [];
  const linesIn = (version: Version): string[] => linesOf(contents, version).slice(1).map(withoutSpace).filter(Boolean);
  const known = new Set(linesIn(like));
  const sizes = sizesOf(gitOf(repo.runtime, repo.commonDir), blobs.slice(0, MOST_BLOBS));
  const small = [...sizes].flatMap(([blob, size]) => (size <= LARGEST_BLOB ? [blob] : []));
  contents.prefetch(small);
  return small
    .map((blob) => {
      const version = { blob, mode: like.mode };
      const lines = new Set(linesIn(version));
      return {
        version,
        likeness: [...lines].filter((line) => known.has(line)).length / Math.max(lines.size, known.size),
      };
    })
    .filter(({ likeness }) => likeness >= 0.5)
    .sort((a, b) => b.likeness - a.likeness)
    .map(({ version }) => version);
}
