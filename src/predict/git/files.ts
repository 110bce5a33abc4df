// What git does to the files and the index of a tree, and what that costs in work.
import { unique } from "../../system/collections.ts";
import { relativeTo, withParents } from "../../system/paths.ts";
import type { Work, WriteFile } from "../effect.ts";
import type { Listing } from "../world/listing.ts";
import { emptyFolder } from "../world/overlay.ts";
import { contentOf, exists, type FileState, isSubmodule, sameFile, stagedWorkIn, workKey } from "../world/version.ts";
import type { Pathspec } from "./pathspec.ts";
import type { GitRun } from "./run.ts";

export type Changes = ReadonlyMap<string, FileState>;

export interface WriteOptions {
  readonly pathspec?: Pathspec;
  readonly origin?: WriteFile["origin"];
  /** Only untracked files are written, so the checkout as git knows it stays the same. */
  readonly untracked?: boolean;
}

/** Gives files these versions, whatever they hold and whatever stands in their way. */
export function writeFiles(git: GitRun, changes: Changes, options: WriteOptions = {}): void {
  const { checkout } = git;
  checkout.load([...changes.keys()]);
  const removed = new Map([...changes].filter(([, version]) => !exists(version)));
  for (const [file, version] of removed) writeFile(git, file, version, options);
  removeEmptyFolders(git, [...removed.keys()]);
  for (const [file, version] of changes) if (exists(version)) writeFile(git, file, version, options);
}

function writeFile(git: GitRun, file: string, version: FileState, { pathspec, origin, untracked }: WriteOptions): void {
  const { checkout, world } = git;
  const { overlay, log } = world;
  const path = checkout.pathOf(file);
  const old = checkout.file(file);
  if (isSubmodule(version) && !overlay.at(path)) overlay.set(path, emptyFolder());
  if (isSubmodule(version) || checkout.same(old, version)) return;
  if (!exists(version) && overlay.at(path)?.kind === "folder") return;
  if (exists(version)) for (const obstacle of obstaclesTo(git, file)) world.remove(checkout.pathOf(obstacle), false);

  const content = exists(version) ? contentOf(version) : undefined;
  const work = version.work.filter(({ layer }) => layer === "file");
  world.noteWrite(path, { how: exists(version) ? "replace" : "remove", content, origin });
  const replacement = exists(version) ? world.knownContent(version) : undefined;
  log.discard(without(old.work, work), pathspec?.names(file) ?? false, replacement);
  overlay.set(path, exists(version) ? world.nodeOf({ ...version, work }) : undefined);
  if (!untracked) git.use.changesCheckout = true;
}

/** Git overwrites edits to assume-unchanged files although it does not list them. Call this before `writeFiles`. */
export function overwriteHiddenEdits(git: GitRun, source: Listing, pathspec?: Pathspec): void {
  const { checkout, world } = git;
  for (const [file, mark] of checkout.real ? world.realDisk.hiddenEditsIn(checkout.tree) : []) {
    const path = checkout.pathOf(file);
    if (mark !== "assumed" || pathspec?.matches(file) === false || world.overlay.isTouched(path)) continue;
    const version = source.get(file);
    const content = exists(version) ? contentOf(version) : undefined;
    world.noteWrite(path, { how: content ? "replace" : "remove", content });
    world.log.discard(world.realDisk.workAt(path), pathspec?.names(file) ?? false, content);
    world.overlay.set(path, content && world.nodeOf(version));
    git.use.changesCheckout = true;
  }
}

/** A folder where the file must go, or a file where one of its folders must. */
export function obstaclesTo({ checkout, world }: GitRun, file: string): string[] {
  return withParents(file).filter((part) => {
    const kind = world.overlay.at(checkout.pathOf(part))?.kind;
    return kind !== undefined && (kind === "folder") === (part === file);
  });
}

export function removeFolder({ checkout, world }: GitRun, folder: string, evenWithTrees = false): void {
  const path = checkout.pathOf(folder);
  if (evenWithTrees || world.realDisk.treesUnder(path).length === 0) world.remove(path, false);
}

function removeEmptyFolders({ checkout, world, setup }: GitRun, removed: readonly string[]): void {
  if (!world.log.certain) return;
  const folders = unique(removed.flatMap((file) => withParents(file).slice(0, -1)));
  for (const folder of folders.sort().reverse()) {
    const path = checkout.pathOf(folder);
    const node = world.overlay.at(path);
    if (node?.kind !== "folder" || path === setup.cwd || world.overlay.names(node).length > 0) continue;
    world.overlay.attach(path, undefined);
  }
}

/** Gives index entries these versions. Call it after `writeFiles`: staged work that is still on disk is not lost. */
export function setIndex(git: GitRun, changes: Changes, pathspec?: Pathspec): void {
  const { checkout, world } = git;
  const { files, conflicted, intended } = checkout.index;
  checkout.load([...changes.keys()]);
  for (const [file, version] of changes) {
    const old = files.get(file);
    const wasSpecial = [conflicted.delete(file), intended.delete(file)].includes(true);
    if (old.id === version.id && !wasSpecial) continue;
    files.changes.set(file, version);
    if (checkout.usesOtherIndex) continue;
    git.use.changesCheckout = true;
    if (!world.log.certain) world.log.mayUnstage(world.realDisk.confirmed(without(old.work, version.work)));
    const staged = stagedWorkIn(old);
    const lost = without(staged, version.work);
    const named = pathspec?.names(file) ?? false;
    // Staging a file again loses those lines of the earlier version that the file no longer has.
    if (lost.length < staged.length && exists(old) && version.file)
      world.log.discard(staged, named, world.knownContent(version));
    if (lost.length === 0) continue;
    const onDisk = checkout.file(file);
    if (!checkout.same(onDisk, old)) world.log.discard(lost, named, world.knownContent(onDisk));
    if (checkout.same(onDisk, old) || descends(onDisk, lost)) world.log.hide(lost, "unstage");
  }
}

/** Gives files and their index entries these versions. */
export function checkOut(git: GitRun, changes: Changes): void {
  writeFiles(git, changes);
  setIndex(git, changes);
}

/** Marks files as conflicted. What was staged in them becomes one side of the conflict, so it counts as unstaged. */
export function markConflicted({ checkout, world }: GitRun, files: readonly string[]): void {
  for (const file of files) checkout.index.conflicted.add(file);
  const staged = files.flatMap((file) => stagedWorkIn(checkout.index.files.get(file)));
  world.log.hide(staged, "unstage");
}

/** The index entries that staging these files would give. Each keeps earlier staged work that its file builds on. */
export function stagedVersions({ checkout }: GitRun, files: readonly string[]): Map<string, FileState> {
  checkout.load(files);
  return new Map(
    files.map((file) => {
      const [onDisk, staged] = [checkout.file(file), checkout.index.files.get(file)];
      if (checkout.same(onDisk, staged)) return [file, staged];
      const earlier = exists(onDisk) && descends(onDisk, staged.work) ? without(staged.work, onDisk.work) : [];
      return [file, { ...onDisk, work: [...onDisk.work, ...earlier] }];
    }),
  );
}

/** Where a file on disk equals its version in `files`, that version holds the file's work too. */
export function withWorkOnDisk({ checkout }: GitRun, files: Listing, paths: readonly string[]): Listing {
  checkout.load(paths);
  const joined = paths.flatMap((file) => {
    const [onDisk, version] = [checkout.file(file), files.get(file)];
    const work = [...version.work, ...without(onDisk.work, version.work)];
    return checkout.same(onDisk, version) ? [[file, { ...version, work }] as const] : [];
  });
  return files.with(joined);
}

export function stageFiles(git: GitRun, files: readonly string[], pathspec?: Pathspec): void {
  const { checkout, world } = git;
  const { conflicted } = checkout.index;
  if (files.length > 0 && files.every((file) => conflicted.has(file))) git.use.wayOut = "resolves";
  if (checkout.stagesForCommit)
    for (const file of files) world.log.stage(checkout.file(file).work, pathspec?.names(file) ?? false);
  setIndex(git, stagedVersions(git, files), pathspec);
}

type Reaches = (work: Work, untracked: boolean) => boolean;

/** The part of the log's `maybeLeft` that is in this tree and that a command reaches. */
export function maybeLeftIn({ checkout, world }: GitRun, reaches: Reaches): Work[] {
  const here = world.log.maybeLeft.filter((work) => work.tree.gitDir === checkout.tree.gitDir);
  return here.filter((work) => reaches(work, work.ignored || checkout.status.dirty.get(work.path)?.untracked === true));
}

export function discardMaybeLeft(git: GitRun, reaches: Reaches): void {
  git.world.log.discardMaybeLeft(maybeLeftIn(git, reaches), false);
}

/** Runs `act` in each submodule that `--recurse-submodules` or its setting reaches. */
export function inSubmodules(git: GitRun, act: (inner: GitRun, file: string) => void): void {
  const { tree } = git.checkout;
  const submodules = git.world.realDisk.submodulesOf(tree);
  if (submodules.length === 0 || !(git.args.flag("recurse-submodules") ?? git.enabled("submodule.recurse"))) return;
  for (const inner of submodules) act(git.inside(inner), relativeTo(tree.root, inner.root));
}

const descends = (version: FileState, work: readonly Work[]): boolean =>
  version.work.some((held) => work.some((other) => sameFile(held, other)));

function without(work: readonly Work[], others: readonly Work[]): Work[] {
  return work.filter((each) => !others.some((other) => workKey(other) === workKey(each)));
}
