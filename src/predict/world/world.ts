// The disk and the repositories as they will be at some point of a line. Nothing here writes.

import fs from "node:fs";
import { devNull } from "node:os";
import path from "node:path";
import type { Config } from "../../config/config.ts";
import { lazy, unique } from "../../system/collections.ts";
import { Git } from "../../system/git/run.ts";
import { type GitSetting, readConfig } from "../../system/git/settings.ts";
import type { Statuses } from "../../system/git/statuses.ts";
import { isWithin, lstat, relativeTo } from "../../system/paths.ts";
import { diskSpellings } from "../../system/platform/identity.ts";
import type { ProcessTable } from "../../system/platform/processes/entries.ts";
import { processTable } from "../../system/platform/processes/table.ts";
import type { Runtime } from "../../system/runtime.ts";
import type { BareEffect, Content, WriteFile } from "../effect.ts";
import type { Outcome, ScriptPosition } from "../shell/types.ts";
import type { Word } from "../shell/words.ts";
import { Archives } from "./archives.ts";
import { EffectLog } from "./effect-log.ts";
import { copyOf, type DiskNode, emptyFolder, Overlay } from "./overlay.ts";
import { RealDisk } from "./real-disk.ts";
import { contentsOf, loseGitFiles, realFilesIn, treesNeeding } from "./removal.ts";
import { Repositories } from "./repositories.ts";
import type { RepositoryContext } from "./repository.ts";
import { ABSENT, contentOf, type FileState, isLink, ofRealFile } from "./version.ts";

const LARGEST_READ = 16 * 2 ** 20;

export interface Assumptions {
  readonly assumesRejection?: boolean;
  readonly skipsHooks?: boolean;
  readonly scriptClock?: Runtime;
  readonly config?: Config;
}

/**
 * Paths are absolute. A change is noted as effects of the current step, and later steps see it. `named` says that the
 * caller named this very file.
 */
export class World {
  readonly processes: () => ProcessTable = lazy(() => processTable());
  /** Predicts a line that git hands to a shell, as for a `!` alias. `LineHost` sets it. */
  runLine?: (line: string, cwd: string | undefined, env: ReadonlyMap<string, Word>, hook?: ScriptPosition) => Outcome;
  readonly realDisk: RealDisk;
  readonly overlay: Overlay;
  readonly log: EffectLog;
  readonly repos: Repositories;
  /** Whether the line is followed as if hooks, signing keys and servers rejected every commit and push. */
  readonly assumesRejection: boolean;
  /** Whether a commit's hooks are taken as opaque, and not read. */
  readonly skipsHooks: boolean;
  /** Its deadline is that for following scripts. */
  readonly scriptClock: Runtime;
  readonly config: Config | undefined;
  /** Files that hold a stream editor's unknown output, each with the file that the editor read. */
  readonly filtered = new Map<string, string>();
  readonly userSettings: RepositoryContext["userSettings"];
  readonly archives = new Archives();
  private readonly retimed = new Set<string>();
  private made = 0;
  /** An edit's result and its `before` must come from one reading of the file. */
  private lastRead: { readonly file: string; readonly bytes: Buffer | undefined } | undefined;

  constructor(
    readonly runtime: Runtime,
    readonly statuses: Statuses,
    assumptions: Assumptions = {},
  ) {
    this.assumesRejection = assumptions.assumesRejection ?? false;
    this.skipsHooks = assumptions.skipsHooks ?? false;
    this.scriptClock = assumptions.scriptClock ?? runtime;
    this.config = assumptions.config;
    this.realDisk = new RealDisk(runtime, statuses);
    this.overlay = new Overlay((file) => ofRealFile(file, this.realDisk.workAt(file)));
    const real = lazy(() => readConfig(new Git(runtime, path.parse(runtime.cwd).root, { GIT_DIR: devNull })));
    const added: GitSetting[] = [];
    this.userSettings = { all: () => [...real(), ...added], added };
    this.repos = new Repositories(this);
    this.log = new EffectLog(this.realDisk, () => this.repos.keptWork());
  }

  note(change: BareEffect): void {
    this.log.note(change);
  }

  /** A symlink in the last position is not followed. */
  kindOf(fullPath: string): DiskNode["kind"] | undefined {
    const entry = this.overlay.resolve(fullPath, false);
    return this.overlay.at(entry)?.kind ?? (this.log.maybeLeftAt(entry).length > 0 ? "file" : undefined);
  }

  resolve(fullPath: string): string {
    return this.overlay.resolve(fullPath, true);
  }

  list(folder: string): string[] {
    const fullPath = this.resolve(folder);
    const node = this.overlay.at(fullPath);
    if (node?.kind !== "folder") return [];
    const maybeLeft = this.log.maybeLeftAt(fullPath).map((work) => path.join(work.tree.root, work.path));
    const names = maybeLeft.map((file) => relativeTo(fullPath, file).split("/")[0] ?? "").filter(Boolean);
    const onDisk = node.source ? diskSpellings(node.source) : undefined;
    return unique([...this.overlay.names(node), ...names].map((name) => onDisk?.get(name) ?? name)).sort();
  }

  read(file: string): Buffer | undefined {
    const node = this.overlay.at(this.resolve(file));
    return node?.kind === "file" ? this.bytesOf(node.version) : undefined;
  }

  /** When a file was last changed, if nothing in the line may have changed that. */
  modifiedAt(fullPath: string): number | undefined {
    const file = this.resolve(fullPath);
    const isAsBefore = this.log.sure && !this.overlay.isTouched(file) && !this.retimed.has(file);
    return isAsBefore ? lstat(file)?.mtimeMs : undefined;
  }

  bytesOf({ bytes, file, entry, commonDir }: FileState): Buffer | undefined {
    if (bytes) return bytes;
    if (file && this.lastRead?.file !== file) this.lastRead = { file, bytes: readSmallFile(file) };
    if (file) return this.lastRead?.bytes;
    return entry && commonDir ? this.repos.repository(commonDir).objects.blob(entry.blob) : undefined;
  }

  /** Content that the line makes. */
  newVersion(content?: Content, work: FileState["work"] = []): FileState {
    const bytes = content && "bytes" in content ? content.bytes : undefined;
    return { id: `new ${++this.made}`, bytes, work };
  }

  /** A link's target is read only when something follows the link. */
  nodeOf(version: FileState): DiskNode {
    if (!isLink(version)) return { kind: "file", version };
    return { kind: "link", version, target: () => this.bytesOf(version)?.toString() };
  }

  makeFolder(folder: string): void {
    this.log.changed();
    const fullPath = this.resolve(folder);
    if (!this.overlay.at(fullPath)) this.overlay.set(fullPath, emptyFolder());
  }

  /** Notes that a file's time changes. That is not an effect. */
  retime(file: string): void {
    this.retimed.add(this.resolve(file));
  }

  makeLink(link: string, target: string, named: boolean): void {
    const version = this.newVersion({ bytes: Buffer.from(target) });
    this.put(this.overlay.resolve(link, false), { kind: "link", target: () => target, version }, named);
  }

  /** A targeted change, through symlinks. It makes the file if there is none. */
  edit(file: string, content?: Content): void {
    const fullPath = this.resolve(file);
    const old = this.overlay.at(fullPath);
    const before = content && (old && old.kind !== "folder" ? this.knownContent(old.version) : null);
    this.noteWrite(fullPath, { how: "edit", content, before, folder: old?.kind === "folder" || undefined });
    if (old?.kind === "folder") return;
    this.overlay.set(fullPath, { kind: "file", version: this.newVersion(content, old?.version.work) });
  }

  replace(file: string, named: boolean, content?: Content): void {
    const fullPath = this.resolve(file);
    if (this.overlay.at(fullPath)?.kind === "folder") return;
    this.put(fullPath, { kind: "file", version: this.newVersion(content) }, named, { content });
  }

  remove(fullPath: string, named: boolean): void {
    const entry = this.overlay.resolve(fullPath, false);
    const node = this.overlay.at(entry);
    const deletes = this.repos.treeOfFile(entry) ? undefined : realFilesIn(this.overlay, node);
    const folder = node?.kind === "folder" || undefined;
    const empty = (folder ? this.list(entry).length === 0 : lstat(entry)?.size === 0) || undefined;
    if (node) this.noteWrite(entry, { how: "remove", folder, empty, deletes });
    this.lose(entry, named);
    if (node && this.log.certain) this.overlay.set(entry, undefined);
  }

  /** `to` is the final name, not a folder to move into. Only git can give a file a new identity by its letter case. */
  move(from: string, to: string, named: boolean, byGit = false): void {
    const [source, found] = [this.overlay.resolve(from, false), this.overlay.resolve(to, false)];
    const target = byGit && found === source ? path.join(path.dirname(source), path.basename(to)) : found;
    const node = this.overlay.at(source);
    if (isWithin(target, source)) return;
    if (!node) {
      this.putUnforeseen(target, named);
      return;
    }
    const { work, trees } = contentsOf(this, node);
    const tree = this.repos.treeOfFile(source);
    this.noteWrite(source, { how: "remove", folder: node.kind === "folder" || undefined });
    this.log.hide(work, "move");
    for (const tree of [...trees, ...treesNeeding(this, source)]) this.note({ kind: "remove-tree", tree, how: "move" });
    this.put(target, node, named, { origin: tree && { tree, path: relativeTo(tree.root, source) } });
    if (this.log.certain) this.overlay.set(source, undefined);
  }

  /** `to` is the final name. A folder is merged into one that is there. */
  copy(from: string, to: string, named: boolean): void {
    const source = this.resolve(from);
    const node = this.overlay.at(source);
    if (node) this.copyNode(copyOf(node), source, this.resolve(to), named);
    else this.putUnforeseen(this.resolve(to), named);
  }

  noteWrite(file: string, write: Omit<WriteFile, "kind" | "file" | "tree">): void {
    this.filtered.delete(file);
    this.archives.members.delete(file);
    this.note({ kind: "write", file, tree: this.repos.treeOfFile(file), ...write });
  }

  private copyNode(node: DiskNode, source: string, target: string, named: boolean): void {
    const old = this.overlay.at(target);
    if (source === target) return;
    if (node.kind !== "folder" || old?.kind !== "folder") {
      if (old?.kind !== "folder") this.put(target, node, named);
      return;
    }
    for (const name of this.overlay.names(node)) {
      const child = this.overlay.below(node, [name]);
      if (child) this.copyNode(child, path.join(source, name), this.resolve(path.join(target, name)), false);
    }
  }

  /** The source of a move or copy is missing. An earlier opaque step may have made it, so the target may be lost. */
  private putUnforeseen(target: string, named: boolean): void {
    if (!this.log.sure) this.replace(target, named);
  }

  private put(target: string, node: DiskNode, named: boolean, known: Pick<WriteFile, "content" | "origin"> = {}): void {
    const old = this.overlay.at(target);
    const folder = node.kind === "folder" || undefined;
    const content = known.content ?? (node.kind === "file" && old ? this.knownContent(node.version) : undefined);
    this.noteWrite(target, { how: "replace", folder, ...known, content });
    this.lose(target, named, content);
    const stays = this.log.certain || old?.kind === "folder" ? [] : (old?.version ?? ABSENT).work;
    if (node.kind === "folder") this.overlay.set(target, node);
    else this.overlay.set(target, { ...node, version: { ...node.version, work: [...node.version.work, ...stays] } });
  }

  /** A version's content for an effect, read from its real file if need be. */
  knownContent(version: FileState): Content | undefined {
    const bytes = version.file ? this.bytesOf(version) : undefined;
    return bytes ? { bytes } : contentOf(version);
  }

  /** Notes the loss of everything at or under a path. */
  private lose(fullPath: string, named: boolean, replacement?: Content): void {
    const node = this.overlay.at(fullPath);
    const singly = named && node?.kind !== "folder";
    this.log.discardMaybeLeft(this.log.maybeLeftAt(fullPath), singly);
    if (!node) return;
    const { work, trees } = contentsOf(this, node);
    this.log.discard(work, singly, replacement);
    for (const tree of [...trees, ...treesNeeding(this, fullPath)])
      this.note({ kind: "remove-tree", tree, how: "remove" });
    for (const tree of trees) if (isWithin(tree.gitDir, fullPath)) this.repos.checkout(tree).loseIndex();
    loseGitFiles(this, fullPath, trees);
  }
}

function readSmallFile(file: string): Buffer | undefined {
  const stats = lstat(file);
  try {
    if (stats?.isSymbolicLink()) return fs.readlinkSync(file, "buffer");
    return stats?.isFile() && stats.size <= LARGEST_READ ? fs.readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}
