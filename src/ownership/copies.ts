// Where lines that have left a file may still be.
import path from "node:path";
import type { Version } from "../store/version.ts";
import { lazy, unique } from "../system/collections.ts";
import { blobsOfPaths } from "../system/git/objects.ts";
import { commitsKeptSince } from "../system/git/reflog.ts";
import { gitIn, type Tree } from "../system/git/trees.ts";
import type { Blame } from "./blame.ts";
import { changesInStash, changesOfCommits } from "./commits.ts";
import { isMostlyIn, withHunks } from "./lines/hunks.ts";
import { withoutSpace } from "./lines/text.ts";
import { type Change, type HistoryEntry, versionAfter } from "./timeline/history.ts";

const MOST_NEW_FILES = 200;
const RECENT_STEPS = 8;

type Copies = (change: Change, earlier: readonly HistoryEntry[]) => Iterable<readonly string[]>;

/** Gives one of `paths` as it is now, as committed or stashed `since`, and under any new name. The cheapest come first. */
export function copyFinder(blame: Blame, tree: Tree, since: number, paths: readonly string[]): Copies {
  const { texts, contents, repo } = blame;
  const onDisk = (name: string): Version | null => contents.look(path.join(tree.root, name));
  const kept = lazy(() => commitsKeptSince(repo.runtime, tree, since));
  const inHeads = lazy(() => blobsOfPaths(gitIn(repo.runtime, tree), kept().heads, paths));
  const madeHere = lazy(() => [
    ...changesOfCommits(blame, kept().made),
    ...kept().stashed.flatMap((entry) => changesInStash(blame, entry)),
  ]);
  const newFiles = lazy(() => {
    const uncommitted = blame.statuses
      .of(tree)
      .dirty.values()
      .filter(({ head }) => !head);
    const committed = madeHere().filter(({ before }) => !before);
    return [
      ...uncommitted.slice(0, MOST_NEW_FILES).map((file) => onDisk(file.path)),
      ...committed.slice(0, MOST_NEW_FILES).map(({ after }) => after),
    ];
  });
  return function* ({ path: name, before: content = null, after }, history) {
    const lost = texts.lines(content);
    const unfiltered = (base: Version | null): readonly string[] =>
      texts.lines(blame.committed.onDisk(tree, name, { history, content, base }));
    yield texts.lines(onDisk(name));
    for (const blob of unique(inHeads().get(name) ?? []))
      yield unfiltered(blob ? { blob, mode: content?.mode ?? "100644" } : null);
    for (const made of madeHere().filter((each) => each.path === name)) {
      // Lines that the committer or a commit hook has put new ones in place of were rewritten, not wiped.
      const seen = history
        .slice(-RECENT_STEPS)
        .flatMap((entry) => [versionAfter(entry), entry.type === "handed" ? entry.base : entry.before]);
      const old = new Set([made.before, ...seen].flatMap((version = null) => texts.lines(version).map(withoutSpace)));
      yield withHunks(unfiltered(made.after), lost, (removed) => removed.some((line) => !old.has(withoutSpace(line))));
    }
    for (const version of after ? [] : newFiles())
      if (isMostlyIn(lost, texts.lines(version))) yield texts.lines(version);
  };
}
