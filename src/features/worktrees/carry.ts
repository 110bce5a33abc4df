// Carries split changes from one tree to another, with their staged state and their owners.

import path from "node:path";
import { handOverStaged } from "../../ownership/hand-over.ts";
import { linesOf } from "../../ownership/lines/lines.ts";
import { startWeave } from "../../ownership/lines/weave.ts";
import type { Contents } from "../../store/contents.ts";
import type { Occasion } from "../../store/records.ts";
import { sameVersion } from "../../store/version.ts";
import { storeAsAdded } from "../../system/git/convert.ts";
import { gitIn } from "../../system/git/head.ts";
import { setEntries, writeIndex } from "../../system/git/index-file.ts";
import { type Git, LITERAL_PATHS } from "../../system/git/run.ts";
import type { DirtyPath, Entry } from "../../system/git/status.ts";
import type { Tree } from "../../system/git/trees.ts";
import { inDiskForm } from "../saved/saved-version.ts";
import { markOf, type Requester } from "../shared/requester.ts";
import { type Rewrite, rewriteFiles } from "../shared/rewrite.ts";
import type { Half, Halves, SplitFile } from "./split-changes.ts";

export interface Route {
  readonly from: Tree;
  /** A clean tree at the same commit. */
  readonly to: Tree;
  readonly why: Occasion;
}

interface IndexMove {
  readonly entry: DirtyPath;
  readonly going: Entry | null;
  readonly left: Entry | null;
}

/** The new tree is filled before the old one is touched, so that a kill in between leaves two copies and never none. */
export function carryOver(who: Requester, contents: Contents, route: Route, splits: readonly SplitFile[]): void {
  const git = gitIn(who.scope.runtime, route.from);
  const staged = splits.flatMap(({ entry, staged }) => (staged ? [indexMove(contents, git, entry, staged)] : []));
  fill(who, contents, route, splits, staged);
  const forgotten = splits.flatMap(({ entry, file }) =>
    entry.intentToAdd && file && !file.staying ? [{ entry, going: null, left: null }] : [],
  );
  // The index goes first, since another git's lock is the likelier failure and a file is the harder to put back.
  const setIndex = (pick: (move: IndexMove) => Entry | null): void =>
    setEntries(git, new Map([...staged, ...forgotten].map((move) => [move.entry.path, pick(move)])));
  setIndex(({ left }) => left);
  try {
    rewriteFiles(who, contents, route.from, route.why, departures(contents, route.from, splits));
  } catch (error) {
    setIndex(({ entry }) => entry.index ?? null);
    markIntended(git, forgotten);
    throw error;
  }
}

function fill(
  who: Requester,
  contents: Contents,
  { to, why }: Route,
  splits: readonly SplitFile[],
  staged: readonly IndexMove[],
): void {
  const git = gitIn(who.scope.runtime, to);
  const arrivals = splits.flatMap(({ entry: { path: name }, file }): Rewrite[] => {
    if (!file) return [];
    return [
      { path: name, from: contents.look(path.join(to.root, name)), to: file.going.version, weave: file.going.weave },
    ];
  });
  rewriteFiles(who, contents, to, why, arrivals);
  setEntries(git, new Map(staged.map(({ entry, going }) => [entry.path, going])));
  markIntended(
    git,
    splits.filter(({ entry, file }) => entry.intentToAdd && file?.going.version),
  );
  const { by } = markOf(who);
  handOverStaged(
    contents,
    to,
    staged.map(({ entry, going }) => ({ path: entry.path, version: going, by })),
  );
}

/** A file with nothing left in it becomes HEAD's, as a checkout would write it. */
function departures(contents: Contents, tree: Tree, splits: readonly SplitFile[]): Rewrite[] {
  const files = splits.flatMap(({ entry, file }) => (file ? [{ ...file, path: entry.path, head: entry.head }] : []));
  const emptied = files.flatMap((file) => (file.staying ? [] : [{ ...file, version: file.head ?? null }]));
  return [
    ...files.flatMap(({ path: name, before, staying }) =>
      staying ? [{ path: name, from: before, to: staying.version, weave: staying.weave }] : [],
    ),
    ...inDiskForm(contents, tree, emptied).map(({ path: name, before, version }) => ({
      path: name,
      from: before,
      to: version,
      weave: startWeave(linesOf(contents, version)),
    })),
  ];
}

function indexMove(contents: Contents, git: Git, entry: DirtyPath, { before, going, staying }: Halves): IndexMove {
  const entryOf = ({ version }: Half): Entry | null => {
    if (sameVersion(version, before)) return entry.index ?? null;
    if (!version) return null;
    // Staged content that equals the file was split as the file, and must pass the filters again.
    const input = contents.read(version.blob) ?? Buffer.alloc(0);
    const blob = entry.unstaged
      ? git.text(["hash-object", "-w", "--stdin", "--no-filters"], { input })
      : storeAsAdded(git, entry.path, input, version.mode);
    return { mode: version.mode, blob };
  };
  return { entry, going: entryOf(going), left: staying ? entryOf(staying) : (entry.head ?? null) };
}

function markIntended(git: Git, files: readonly { readonly entry: DirtyPath }[]): void {
  const input = files.map(({ entry }) => `${entry.path}\0`).join("");
  const add = ["add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul"];
  if (input) writeIndex(git.with(LITERAL_PATHS), add, input);
}
