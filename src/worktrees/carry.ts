// Carries parted changes from one tree to another, with their staged state and their owners.
import { despiteContention } from "../git/contention.ts";
import { gitIn } from "../git/head.ts";
import type { Git } from "../git/run.ts";
import type { DirtyPath, Entry } from "../git/status.ts";
import { objectFormat, type Tree } from "../git/trees.ts";
import type { Blame } from "../ownership/blame.ts";
import { storeWeave } from "../ownership/replay.ts";
import { type Contents, sameVersion, type Version } from "../snapshots/contents.ts";
import { type PathEntry, record } from "../snapshots/history.ts";
import type { Occasion } from "../snapshots/snapshot.ts";
import { writeVersions } from "../snapshots/write.ts";
import type { Halves, Parting, Side } from "./parting.ts";

export interface Route {
  readonly from: Tree;
  /** A clean tree at the same commit. */
  readonly to: Tree;
  readonly why: Occasion;
}

interface FileMove extends Halves {
  readonly path: string;
  /** What the old tree is left with. */
  readonly left: Version | null;
}

interface IndexMove {
  readonly path: string;
  readonly going: Entry | null;
  readonly left: Entry | null;
}

/** The new tree is filled before the old one is touched, so that a kill in between leaves two copies and never none. */
export function carryOver({ contents, repo }: Blame, route: Route, partings: readonly Parting[]): void {
  const { from, to } = route;
  const [oldGit, newGit] = [gitIn(repo.runtime, from), gitIn(repo.runtime, to)];
  const files = partings.flatMap(({ entry, file }): FileMove[] => {
    if (!file) return [];
    const left = file.staying ? file.staying.version : checkedOut(contents, oldGit, entry);
    return [{ ...file, path: entry.path, left }];
  });
  const staged = partings.flatMap(({ entry, staged }) => (staged ? [indexMove(contents, oldGit, entry, staged)] : []));
  const intended = partings.filter(({ entry, file }) => entry.intentToAdd && file);
  const write = (tree: Tree, pick: (file: FileMove) => { to: Version | null; from?: Version | null }): void =>
    writeVersions(
      contents,
      tree.root,
      files.map((file) => ({ path: file.path, ...pick(file) })),
    );

  write(to, ({ going }) => ({ to: going.version }));
  setIndex(newGit, to, new Map(staged.map(({ path, going }) => [path, going])));
  markIntended(newGit, intended);
  write(from, ({ before, left }) => ({ from: before, to: left }));
  try {
    const forgotten = intended.flatMap(({ entry, file }) => (file?.staying ? [] : [[entry.path, null] as const]));
    setIndex(oldGit, from, new Map([...staged.map(({ path, left }) => [path, left] as const), ...forgotten]));
  } catch (error) {
    write(from, ({ before }) => ({ to: before }));
    throw error;
  }
  record(repo, entriesFor(contents, route, files, staged));
}

/** HEAD's file as a checkout would write it, with its line ends and filters. */
function checkedOut(contents: Contents, git: Git, { path, head }: DirtyPath): Version | null {
  if (!head) return null;
  const how = head.mode === "120000" ? ["blob"] : ["--filters", `--path=${path}`];
  return { mode: head.mode, blob: contents.put(git.bytes(["cat-file", ...how, head.blob])) };
}

function indexMove(contents: Contents, git: Git, entry: DirtyPath, { before, going, staying }: Halves): IndexMove {
  const entryOf = ({ version }: Side): Entry | null => {
    if (sameVersion(version, before)) return entry.index ?? null;
    if (!version) return null;
    // Staged content that equals the file was parted as the file, and must pass the filters again.
    const how = entry.unstaged || version.mode === "120000" ? "--no-filters" : `--path=${entry.path}`;
    const blob = git.text(["hash-object", "-w", "--stdin", how], { input: contents.read(version.blob) });
    return { mode: version.mode, blob };
  };
  return { path: entry.path, going: entryOf(going), left: staying ? entryOf(staying) : (entry.head ?? null) };
}

function setIndex(git: Git, tree: Tree, entries: ReadonlyMap<string, Entry | null>): void {
  if (entries.size === 0) return;
  const none = { mode: "0", blob: "0".repeat(objectFormat(tree.commonDir) === "sha1" ? 40 : 64) };
  const input = [...entries].map(([path, entry]) => `${(entry ?? none).mode} ${(entry ?? none).blob}\t${path}\0`);
  despiteContention(() => git.text(["update-index", "-z", "--index-info"], { input: input.join("") }));
}

function markIntended(git: Git, partings: readonly Parting[]): void {
  const input = partings.map(({ entry }) => `${entry.path}\0`).join("");
  const args = ["add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul"];
  if (input) git.text(args, { input, env: { GIT_LITERAL_PATHSPECS: "1" } });
}

function entriesFor(
  contents: Contents,
  { from, to, why }: Route,
  files: readonly FileMove[],
  staged: readonly IndexMove[],
): PathEntry[] {
  const handler = { by: why.session === undefined ? [] : [why.session], at: contents.repo.runtime.now() };
  const about = ({ id }: Tree, path: string) => ({ at: handler.at, session: why.session, tree: id, path });
  const carry = (tree: Tree, path: string, { version, weave }: Side): PathEntry => {
    const bytes = version && contents.read(version.blob);
    if (bytes) contents.put(bytes);
    return { type: "carry", ...about(tree, path), after: version, weave: storeWeave(contents, weave, handler) };
  };
  const cleaning = ({ path, before, left }: FileMove): PathEntry => ({
    type: "change",
    ...about(from, path),
    by: handler.by,
    since: handler.at,
    call: why.id,
    before,
    after: left,
  });
  return [
    ...files.flatMap((file) => [
      carry(to, file.path, file.going),
      file.staying ? carry(from, file.path, file.staying) : cleaning(file),
    ]),
    ...staged.map(
      ({ path, going }): PathEntry => ({ type: "stage", ...about(to, path), by: handler.by, after: going }),
    ),
  ];
}
