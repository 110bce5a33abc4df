// One tree as it will be: its HEAD, index, files and stopped operation.
import path from "node:path";
import { ignoredWorkIn } from "../../ownership/ignored-work.ts";
import { lazy, unique } from "../../system/collections.ts";
import { DirtyPaths, type Entry } from "../../system/git/dirty-paths.ts";
import type { Status } from "../../system/git/status.ts";
import type { Statuses } from "../../system/git/statuses.ts";
import { type Head, headOf, type Operation, operationIn, type Tree, treeAt } from "../../system/git/trees.ts";
import { isWithin, lstat, readTextIfAny, relativeTo } from "../../system/paths.ts";
import type { Step, Work } from "../effect.ts";
import { changesInIndexFile, type Index, indexFrom, indexOf, otherTreeOf } from "./git-index.ts";
import type { Listing } from "./listing.ts";
import type { Overlay } from "./overlay.ts";
import type { RealDisk } from "./real-disk.ts";
import type { RepositoryContext, SimulatedRepository } from "./repository.ts";
import { ABSENT, exists, type FileState, isSubmodule, ofEntry, ofRealFile, sameFile, stagedWorkIn } from "./version.ts";

export interface Stopped {
  readonly operation: Operation;
  /** The HEAD that the operation started from. This and the fields below are set only if the line itself stopped it. */
  readonly from?: Head;
  /** The commit being merged. */
  readonly merging?: string;
  readonly autostash?: string;
}

/** What a checkout needs of the `World` that holds it. */
export interface CheckoutContext extends RepositoryContext {
  readonly statuses: Statuses;
  readonly overlay: Overlay;
  readonly realDisk: RealDisk;
  readonly repos: { checkout(tree: Tree): Checkout; rootedAt(folder: string): object | undefined };
  bytesOf(version: FileState): Buffer | undefined;
}

const CLEAN: Status = {
  askedAt: 0,
  dirty: new DirtyPaths(new Map(), []),
  ignoredFiles: [],
  ignoredFolders: [],
  nested: [],
  unreadable: [],
};

export class Checkout {
  /** As it is before the call. */
  readonly tree: Tree;
  /** False when the line makes it. */
  readonly real: boolean;
  /** The tree's root at this point of the line, which may have moved it. */
  root: string;
  /** The short name. Absent when detached. */
  branch: string | undefined;
  /** Where HEAD has stood during the line, latest first, and where it stood before each switch. */
  readonly reflog: (string | undefined)[] = [];
  readonly switchedFrom: Head[] = [];
  /** ORIG_HEAD and FETCH_HEAD, once the line sets them. */
  readonly pseudoRefs = new Map<string, string | undefined>();
  /** The commit that the files and the index come from, once the line has moved HEAD without them, and the step that did. */
  leftAt: { readonly commit: string; readonly step?: Step } | undefined;
  /** Set when the line locks or unlocks it. */
  locked: boolean | undefined;
  /** HEAD before the line, which is the commit that unchanged files come from. */
  start: Head;
  private operation: { stopped: Stopped | undefined } | undefined;
  private readonly isOnDisk: () => boolean;
  /** With `--work-tree`, the index is still that of the git dir's own tree. */
  private readonly ownerOfIndex: () => Tree | undefined;
  private readonly ownIndex: () => Index;
  private readonly otherIndexes = new Map<string, Index>();
  private readonly firstListings = new Map<string, Listing>();
  private indexFile: string | undefined;

  constructor(
    private readonly world: CheckoutContext,
    readonly repository: SimulatedRepository,
    tree: Tree,
    real: boolean,
  ) {
    this.tree = tree;
    this.real = real;
    this.root = tree.root;
    this.start = real ? headOf(world.runtime, tree) : {};
    this.branch = this.start.branch;
    this.isOnDisk = lazy(() => real && lstat(tree.root) !== undefined);
    this.ownerOfIndex = lazy(() => (real ? otherTreeOf(tree) : undefined));
    this.ownIndex = lazy(() => this.readIndex());
  }

  get head(): string | undefined {
    if (this.branch) return this.repository.ref(`refs/heads/${this.branch}`);
    return this.repository.detached.get(this.tree.gitDir) ?? this.start.commit;
  }

  get headFiles(): Listing {
    return this.repository.history.filesOf(this.head);
  }

  get stopped(): Stopped | undefined {
    if (!this.operation) {
      const operation = this.real ? operationIn(this.world.runtime, this.tree) : undefined;
      this.operation = { stopped: operation && { operation } };
    }
    return this.operation.stopped;
  }

  set stopped(stopped: Stopped | undefined) {
    this.operation = { stopped };
  }

  isStoppedIn(...operations: Operation[]): boolean {
    return this.stopped !== undefined && operations.includes(this.stopped.operation);
  }

  /** The first of these files in the git dir that exists, as it is before the call. */
  noted(...names: string[]): string | undefined {
    return names.map((name) => readTextIfAny(path.join(this.tree.gitDir, name))?.trim()).find(Boolean);
  }

  get hasConflicts(): boolean {
    return this.index.conflicted.size > 0;
  }

  get status(): Status {
    return this.isOnDisk() ? this.world.statuses.of(this.tree) : CLEAN;
  }

  get index(): Index {
    return this.otherIndexes.get(this.indexFile ?? "") ?? this.ownIndex();
  }

  /** Whether the index in use is a private one, where nobody's staged work is. */
  get usesOtherIndex(): boolean {
    return this.indexFile !== undefined;
  }

  /** The index that the hooks get in a commit of named paths. */
  get commitIndex(): string {
    return path.join(this.tree.gitDir, "next-index.lock");
  }

  /** Whether what is staged now goes into the next commit. */
  get stagesForCommit(): boolean {
    return !this.usesOtherIndex || this.indexFile === this.commitIndex;
  }

  /** How the private index in use was before the line, or was made by it. */
  get otherIndexAtFirst(): Listing | undefined {
    return this.firstListings.get(this.indexFile ?? "");
  }

  /** With `--git-dir`, the files may be those of another tree of the repository. This is that tree's HEAD. */
  get headOfFiles(): string | undefined {
    const other = this.ownerOfIndex() && treeAt(this.tree.root);
    return other?.commonDir === this.tree.commonDir ? headOf(this.world.runtime, other).commit : undefined;
  }

  /** Follows `GIT_INDEX_FILE`. An index file that the line itself has copied is taken to equal HEAD. */
  useIndex(file: string | undefined): void {
    this.indexFile = file === path.join(this.tree.gitDir, "index") ? undefined : file;
    if (!this.indexFile || this.otherIndexes.has(this.indexFile)) return;
    const isReal = this.real && lstat(this.indexFile) !== undefined && !this.world.overlay.isTouched(this.indexFile);
    const files = isReal
      ? this.startFiles.with(
          changesInIndexFile(
            this.indexFile,
            this.tree,
            this.start.commit,
            this.repository.objects,
            this.ownIndex().files,
          ),
        )
      : this.repository.history.filesOf(this.world.overlay.at(this.indexFile) ? this.head : undefined);
    this.otherIndexes.set(this.indexFile, indexOf(files));
    if (this.indexFile !== this.commitIndex) this.firstListings.set(this.indexFile, files.with());
  }

  pathOf(file: string): string {
    return path.join(this.root, file);
  }

  /** What is on disk at a path. A deletion that was there before the call is work too. */
  file(file: string): FileState {
    const fullPath = this.pathOf(file);
    const node = this.world.overlay.at(fullPath);
    const dirty = this.status.dirty.get(file);
    if (node?.kind === "folder") return this.submoduleAt(file) ?? ABSENT;
    const work = node?.version.work ?? [{ tree: this.tree, path: file, layer: "file" }];
    const real = ofRealFile(this.root === this.tree.root ? fullPath : path.join(this.tree.root, file), work);
    if (node ? node.version.id !== real.id : this.world.overlay.isTouched(fullPath)) return node?.version ?? ABSENT;
    // A missing file is a deletion, and so work, unless the folder is only a `--work-tree` that never had the file.
    if (dirty && !node) return { ...ABSENT, work: this.ownerOfIndex() ? [] : work };
    if (dirty?.untracked && this.isCopyOf(real, dirty.head)) return ofEntry(this.tree.commonDir, dirty.head, work);
    if (dirty) return dirty.unstaged ? real : ofEntry(this.tree.commonDir, dirty.index, work);
    // A tracked file that is missing and yet clean lies outside a sparse checkout.
    const clean = this.startFiles.get(file);
    return exists(clean) || !node ? clean : real;
  }

  /** Looks up what `file` and the index need for these paths, with few processes. */
  load(files: readonly string[]): void {
    this.index.files.load(files);
    this.startFiles.load(files);
  }

  isTracked(file: string): boolean {
    const { files, conflicted, intended } = this.index;
    return conflicted.has(file) || intended.has(file) || files.has(file);
  }

  /** The paths on which the index differs from HEAD. */
  staged(): string[] {
    return unique([...this.index.files.differing(this.headFiles), ...this.index.conflicted]);
  }

  /** The tracked paths on which the disk differs from the index. */
  unstaged(among?: { matches(file: string): boolean }): string[] {
    return this.suspects([...this.status.dirty.tracked.keys()], among).filter(
      (file) => this.isTracked(file) && this.isModified(file),
    );
  }

  isModified(file: string): boolean {
    return this.index.conflicted.has(file) || !this.same(this.file(file), this.index.files.get(file));
  }

  /** Files that the index does not know, ignored or not, but none in a rebuildable folder or another tree. */
  untracked(): string[] {
    const { overlay } = this.world;
    const isFile = (file: string): boolean => (overlay.at(this.pathOf(file))?.kind ?? "folder") !== "folder";
    const { status, tree } = this;
    return unique([
      ...this.suspects(status.dirty.keys()),
      ...status.ignoredFiles,
      ...ignoredWorkIn(tree, status).files,
    ]).filter((file) => isFile(file) && !this.isTracked(file));
  }

  same(a: FileState, b: FileState): boolean {
    if (a.id === b.id) return true;
    if (!exists(a) || !exists(b) || !(a.bytes || b.bytes)) return false;
    const [left, right] = [this.world.bytesOf(a), this.world.bytesOf(b)];
    return left !== undefined && right !== undefined && left.equals(right);
  }

  holds(work: Work): boolean {
    if (this.isOnDisk() && !this.world.statuses.peek(this.tree)) return false;
    const versions = [this.file(work.path), this.index.files.get(work.path)];
    return versions.some((version) =>
      version.work.some((held) => sameFile(held, work) && (work.layer === "staged" || held.layer === "file")),
    );
  }

  /** Notes that the index file is deleted, and the staged work with it. */
  loseIndex(): void {
    const index = this.ownIndex();
    this.world.log.discard([...index.files.changes.values()].flatMap(stagedWorkIn), false);
    if (this.world.log.certain) index.files = this.repository.history.filesOf(undefined);
  }

  /** Those of the `dirty` paths, and every other on which the line may have set the disk and the index apart. */
  private suspects(dirty: readonly string[], among?: { matches(file: string): boolean }): string[] {
    const { files, conflicted, intended } = this.index;
    const moved = this.repository.objects.differing(this.startFiles.base, files.base);
    const known = [...dirty, ...files.changes.keys(), ...this.startFiles.changes.keys()];
    const suspects = unique([...known, ...conflicted, ...intended, ...moved, ...this.touched()]).filter(
      (file) => among?.matches(file) !== false,
    );
    this.load(suspects);
    return suspects;
  }

  private get startFiles(): Listing {
    return this.repository.history.filesOf(this.start.commit);
  }

  private touched(): string[] {
    return [...this.world.overlay.touched].flatMap(([fullPath, wholeFolder]) => {
      if (fullPath === this.root || !isWithin(fullPath, this.root)) return [];
      const file = relativeTo(this.root, fullPath);
      if (file.split("/").includes(".git")) return [];
      const tracked = wholeFolder ? this.index.files.under(file) : [];
      return [...tracked, ...(this.isInOtherTree(path.dirname(fullPath)) ? [] : this.filesAt(file))];
    });
  }

  private isInOtherTree(folder: string): boolean {
    if (folder === this.root) return false;
    return this.world.repos.rootedAt(folder) !== undefined || this.isInOtherTree(path.dirname(folder));
  }

  private filesAt(file: string): string[] {
    const { overlay, repos, realDisk } = this.world;
    const node = overlay.at(this.pathOf(file));
    if (node?.kind !== "folder") return [file];
    if (repos.rootedAt(this.pathOf(file)) || (node.source && realDisk.isIgnoredFolder(node.source))) return [];
    return overlay.names(node).flatMap((name) => this.filesAt(`${file}/${name}`));
  }

  /** A submodule with changes may or may not stand on another commit. */
  private submoduleAt(file: string): FileState | undefined {
    const staged = this.index.files.get(file);
    if (!isSubmodule(staged)) return undefined;
    return this.status.dirty.get(file)?.unstaged ? { id: `submodule ${file}`, work: [] } : staged;
  }

  /** `git rm --cached` leaves a file that is untracked and yet may be just what HEAD has. */
  private isCopyOf(file: FileState, entry: Entry | undefined): boolean {
    const bytes = entry && this.world.bytesOf(file);
    return bytes !== undefined && this.same({ ...file, bytes }, ofEntry(this.tree.commonDir, entry));
  }

  private readIndex(): Index {
    const owner = this.ownerOfIndex();
    const { tree, status } = owner ? this.world.repos.checkout(owner) : this;
    return indexFrom(tree, status, this.startFiles, this.repository.objects);
  }
}
