// What git does to the files and the index of a tree, and what that costs in work.
import { unique } from "../../system/collections.ts";
import { relativeTo } from "../../system/paths.ts";
import type { Work, Write } from "../effect.ts";
import type { Listing } from "../world/listing.ts";
import { withParents } from "../world/objects.ts";
import { emptyFolder, type FileNode } from "../world/overlay.ts";
import {
  contentOf,
  exists,
  type FileState,
  isLink,
  isSubmodule,
  sameFile,
  stagedWorkIn,
  workKey,
} from "../world/version.ts";
import type { World } from "../world/world.ts";
import type { Invocation } from "./invocation.ts";
import type { Pathspec } from "./pathspec.ts";

export type Changes = ReadonlyMap<string, FileState>;

export interface Writing {
  readonly pathspec?: Pathspec;
  readonly origin?: Write["origin"];
  /** Only untracked files are written, so the checkout as git knows it stays the same. */
  readonly untracked?: boolean;
}

export function versionsIn(listing: Listing, files: readonly string[]): Map<string, FileState> {
  listing.load(files);
  return new Map(files.map((file) => [file, listing.get(file)]));
}

/** Gives files these versions, whatever they hold and whatever stands in their way. */
export function writeFiles(git: Invocation, changes: Changes, writing: Writing = {}): void {
  const { checkout } = git;
  checkout.load([...changes.keys()]);
  const removed = new Map([...changes].filter(([, version]) => !exists(version)));
  for (const [file, version] of removed) writeFile(git, file, version, writing);
  removeEmptyFolders(git, [...removed.keys()]);
  for (const [file, version] of changes) if (exists(version)) writeFile(git, file, version, writing);
}

function writeFile(git: Invocation, file: string, version: FileState, { pathspec, origin, untracked }: Writing): void {
  const { checkout, world } = git;
  const { overlay, ledger } = world;
  const place = checkout.placeOf(file);
  const old = checkout.file(file);
  if (isSubmodule(version) && !overlay.at(place)) overlay.set(place, emptyFolder());
  if (isSubmodule(version) || checkout.same(old, version)) return;
  if (!exists(version) && overlay.at(place)?.kind === "folder") return;
  if (exists(version)) for (const obstacle of obstaclesTo(git, file)) world.remove(checkout.placeOf(obstacle), false);

  const content = exists(version) ? contentOf(version) : undefined;
  const work = version.work.filter(({ layer }) => layer === "file");
  world.noteWrite(place, { how: exists(version) ? "replace" : "remove", content, origin });
  const replacement = exists(version) ? world.knownContent(version) : undefined;
  ledger.discard(without(old.work, work), pathspec?.names(file) ?? false, replacement);
  overlay.set(place, exists(version) ? nodeOf(world, { ...version, work }) : undefined);
  if (!untracked) git.use.changesCheckout = true;
}

/** Edits to files marked assume-unchanged count as no change until git writes those files anyway. Call it first. */
export function overwriteOverlooked(git: Invocation, source: Listing, pathspec?: Pathspec): void {
  const { checkout, world } = git;
  for (const [file, mark] of checkout.real ? world.survey.overlookedIn(checkout.tree) : []) {
    const place = checkout.placeOf(file);
    if (mark !== "assumed" || pathspec?.matches(file) === false || world.overlay.isTouched(place)) continue;
    const version = source.get(file);
    const content = exists(version) ? contentOf(version) : undefined;
    world.noteWrite(place, { how: content ? "replace" : "remove", content });
    world.ledger.discard(world.survey.workAt(place), pathspec?.names(file) ?? false, content);
    world.overlay.set(place, content && nodeOf(world, version));
    git.use.changesCheckout = true;
  }
}

export function nodeOf(world: World, version: FileState): FileNode {
  if (!isLink(version)) return { kind: "file", version };
  return {
    kind: "link",
    version,
    get target() {
      return world.bytesOf(version)?.toString();
    },
  };
}

/** A folder where the file must go, or a file where one of its folders must. */
export function obstaclesTo({ checkout, world }: Invocation, file: string): string[] {
  return withParents(file).filter((part) => {
    const kind = world.overlay.at(checkout.placeOf(part))?.kind;
    return kind !== undefined && (kind === "folder") === (part === file);
  });
}

function removeEmptyFolders({ checkout, world, setup }: Invocation, removed: readonly string[]): void {
  if (!world.ledger.certain) return;
  const folders = unique(removed.flatMap((file) => withParents(file).slice(0, -1)));
  for (const folder of folders.sort().reverse()) {
    const place = checkout.placeOf(folder);
    const node = world.overlay.at(place);
    if (node?.kind !== "folder" || place === setup.cwd || world.overlay.names(node).length > 0) continue;
    world.overlay.attach(place, undefined);
  }
}

/** Gives index entries these versions. Call it after `writeFiles`: staged work that is still on disk is not lost. */
export function setIndex(git: Invocation, changes: Changes, pathspec?: Pathspec): void {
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
    const staged = stagedWorkIn(old);
    const lost = without(staged, version.work);
    const named = pathspec?.names(file) ?? false;
    // Staging a file again loses those lines of the earlier version that the file no longer has.
    if (lost.length < staged.length && exists(old) && version.file)
      world.ledger.discard(staged, named, world.knownContent(version));
    if (lost.length === 0) continue;
    const onDisk = checkout.file(file);
    if (!checkout.same(onDisk, old)) world.ledger.discard(lost, named, world.knownContent(onDisk));
    if (checkout.same(onDisk, old) || descends(onDisk, lost)) world.ledger.hide(lost, "unstage");
  }
}

/** Gives files and their index entries these versions. */
export function checkOut(git: Invocation, changes: Changes): void {
  writeFiles(git, changes);
  setIndex(git, changes);
}

/** What was staged in these files is then only one side of a conflict. */
export function markConflicted({ checkout, world }: Invocation, files: readonly string[]): void {
  for (const file of files) checkout.index.conflicted.add(file);
  const staged = files.flatMap((file) => stagedWorkIn(checkout.index.files.get(file)));
  world.ledger.hide(staged, "unstage");
}

/** What these files would be in the index once staged. Staged work lives on in the file that it was edited into. */
export function stagedVersions({ checkout }: Invocation, files: readonly string[]): Map<string, FileState> {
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
export function withWorkOnDisk({ checkout }: Invocation, files: Listing, paths: readonly string[]): Listing {
  checkout.load(paths);
  const joined = paths.flatMap((file) => {
    const [onDisk, version] = [checkout.file(file), files.get(file)];
    const work = [...version.work, ...without(onDisk.work, version.work)];
    return checkout.same(onDisk, version) ? [[file, { ...version, work }] as const] : [];
  });
  return files.with(joined);
}

export function stageFiles(git: Invocation, files: readonly string[], pathspec?: Pathspec): void {
  const { checkout, world } = git;
  const { conflicted } = checkout.index;
  if (files.length > 0 && files.every((file) => conflicted.has(file))) git.use.wayOut = "resolves";
  if (!checkout.usesOtherIndex)
    for (const file of files) world.ledger.stage(checkout.file(file).work, pathspec?.names(file) ?? false);
  setIndex(git, stagedVersions(git, files), pathspec);
}

type Reaches = (work: Work, untracked: boolean) => boolean;

/** The work in this tree that an uncertain step may have left in place, and that a command reaches. */
export function lingeringIn({ checkout, world }: Invocation, reaches: Reaches): Work[] {
  const here = world.ledger.lingering.filter((work) => work.tree.gitDir === checkout.tree.gitDir);
  return here.filter((work) => reaches(work, work.ignored || checkout.status.dirty.get(work.path)?.untracked === true));
}

export function discardLingering(git: Invocation, reaches: Reaches): void {
  git.world.ledger.discardLingering(lingeringIn(git, reaches), false);
}

/** Runs `act` in each submodule that `--recurse-submodules` or its setting reaches. */
export function inSubmodules(git: Invocation, act: (inner: Invocation, file: string) => void): void {
  const { tree } = git.checkout;
  const submodules = git.world.survey.submodulesOf(tree);
  if (submodules.length === 0 || !(git.args.flag("recurse-submodules") ?? git.enabled("submodule.recurse"))) return;
  for (const inner of submodules) act(git.inside(inner), relativeTo(tree.root, inner.root));
}

const descends = (version: FileState, work: readonly Work[]): boolean =>
  version.work.some((held) => work.some((other) => sameFile(held, other)));

function without(work: readonly Work[], others: readonly Work[]): Work[] {
  return work.filter((each) => !others.some((other) => workKey(other) === workKey(each)));
}
