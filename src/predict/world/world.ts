// The disk and the repositories as they will be at some point of a line. Nothing here writes.

import fs from "node:fs";
import { devNull } from "node:os";
import path from "node:path";
import { lazy, unique } from "../../system/collections.ts";
import { Git } from "../../system/git/run.ts";
import { type GitSetting, readConfig } from "../../system/git/settings.ts";
import type { Statuses } from "../../system/git/status.ts";
import { isWithin, lstat, relativeTo } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import type { Change, Content, Write } from "../effect.ts";
import type { Outcome } from "../shell/types.ts";
import type { Word } from "../shell/words.ts";
import { Archives } from "./archives.ts";
import { contentsOf, loseGitFiles, treesNeeding } from "./belongings.ts";
import { Ledger } from "./ledger.ts";
import { copyOf, emptyFolder, type Node, Overlay } from "./overlay.ts";
import { Places } from "./places.ts";
import type { RepositoryContext } from "./repository.ts";
import { Survey } from "./survey.ts";
import { ABSENT, contentOf, type FileState, ofRealFile } from "./version.ts";

const LARGEST_READ = 16 * 2 ** 20;

interface Assumptions {
  readonly vetoes?: boolean;
  readonly given?: ReadonlyMap<string, Buffer>;
}

/**
 * Paths are absolute. A change is noted as effects of the current step, and later steps see it. `named` says that the
 * caller named this very file.
 */
export class World {
  /** Predicts a line that git hands to a shell. The interpreter sets it. */
  runLine: (line: string, cwd: string | undefined, env: ReadonlyMap<string, Word>) => Outcome = (_line, cwd) => {
    this.note({ kind: "opaque", cwd });
    return {};
  };
  readonly runtime: Runtime;
  readonly statuses: Statuses;
  readonly survey: Survey;
  readonly overlay: Overlay;
  readonly ledger: Ledger;
  readonly places: Places;
  /** Whether the line is followed as if hooks, signing keys and servers turned down all that they can. */
  readonly vetoes: boolean;
  /** Files that hold a stream editor's unknown output, each with the file that the editor read. */
  readonly filtered = new Map<string, string>();
  readonly userSettings: RepositoryContext["userSettings"];
  readonly archives = new Archives();
  private readonly retimed = new Set<string>();
  private made = 0;

  constructor(runtime: Runtime, statuses: Statuses, { vetoes = false, given }: Assumptions = {}) {
    this.vetoes = vetoes;
    this.runtime = runtime;
    this.statuses = statuses;
    this.survey = new Survey(runtime, statuses);
    this.overlay = new Overlay((file) => ({ ...ofRealFile(file, this.survey.workAt(file)), bytes: given?.get(file) }));
    const real = lazy(() => readConfig(new Git(runtime, path.parse(runtime.cwd).root, { GIT_DIR: devNull })));
    const added: GitSetting[] = [];
    this.userSettings = { all: () => [...real(), ...added], added };
    this.places = new Places(this);
    this.ledger = new Ledger(this.survey, () => this.places.keptWork());
  }

  note(change: Change): void {
    this.ledger.note(change);
  }

  /** A symlink in the last position is not followed. */
  kindOf(place: string): Node["kind"] | undefined {
    const entry = this.overlay.resolve(place, false);
    return this.overlay.at(entry)?.kind ?? (this.ledger.lingeringAt(entry).length > 0 ? "file" : undefined);
  }

  resolve(place: string): string {
    return this.overlay.resolve(place, true);
  }

  list(folder: string): string[] {
    const place = this.resolve(folder);
    const node = this.overlay.at(place);
    if (node?.kind !== "folder") return [];
    const lingering = this.ledger.lingeringAt(place).map((work) => path.join(work.tree.root, work.path));
    const names = lingering.map((file) => relativeTo(place, file).split("/")[0] ?? "").filter(Boolean);
    return unique([...this.overlay.names(node), ...names]).sort();
  }

  read(file: string): Buffer | undefined {
    const node = this.overlay.at(this.resolve(file));
    return node?.kind === "file" ? this.bytesOf(node.version) : undefined;
  }

  /** When a file was last changed, if nothing in the line may have changed that. */
  modifiedAt(place: string): number | undefined {
    const file = this.resolve(place);
    const isAsBefore = this.ledger.sure && !this.overlay.isTouched(file) && !this.retimed.has(file);
    return isAsBefore ? lstat(file)?.mtimeMs : undefined;
  }

  bytesOf({ bytes, file, entry, commonDir }: FileState): Buffer | undefined {
    if (bytes) return bytes;
    if (file) return readSmallFile(file);
    return entry && commonDir ? this.places.repository(commonDir).objects.blob(entry.blob) : undefined;
  }

  /** Content that the line makes. */
  newVersion(content?: Content, work: FileState["work"] = []): FileState {
    const bytes = content && "bytes" in content ? content.bytes : undefined;
    return { id: `new ${++this.made}`, bytes, work };
  }

  makeFolder(folder: string): void {
    this.ledger.changed();
    const place = this.resolve(folder);
    if (!this.overlay.at(place)) this.overlay.set(place, emptyFolder());
  }

  /** Gives a file another time, which is no effect. */
  retime(file: string): void {
    this.retimed.add(this.resolve(file));
  }

  makeLink(link: string, target: string, named: boolean): void {
    const version = this.newVersion({ bytes: Buffer.from(target) });
    this.put(this.overlay.resolve(link, false), { kind: "link", target, version }, named);
  }

  /** A targeted change, through symlinks. It makes the file if there is none. */
  edit(file: string, content?: Content): void {
    const place = this.resolve(file);
    const old = this.overlay.at(place);
    this.noteWrite(place, { how: "edit", content, folder: old?.kind === "folder" || undefined });
    if (old?.kind === "folder") return;
    this.overlay.set(place, { kind: "file", version: this.newVersion(content, old?.version.work) });
  }

  replace(file: string, named: boolean, content?: Content): void {
    const place = this.resolve(file);
    if (this.overlay.at(place)?.kind === "folder") return;
    this.put(place, { kind: "file", version: this.newVersion(content) }, named, { content });
  }

  remove(place: string, named: boolean): void {
    const entry = this.overlay.resolve(place, false);
    const node = this.overlay.at(entry);
    if (node) this.noteWrite(entry, { how: "remove", folder: node.kind === "folder" || undefined });
    this.lose(entry, named);
    if (node && this.ledger.certain) this.overlay.set(entry, undefined);
  }

  /** `to` is the final name, not a folder to move into. */
  move(from: string, to: string, named: boolean): void {
    const [source, target] = [this.overlay.resolve(from, false), this.overlay.resolve(to, false)];
    const node = this.overlay.at(source);
    if (isWithin(target, source)) return;
    if (!node) {
      this.putUnforeseen(target, named);
      return;
    }
    const { work, trees } = contentsOf(this, node);
    const tree = this.places.treeOfFile(source);
    this.noteWrite(source, { how: "remove", folder: node.kind === "folder" || undefined });
    this.ledger.hide(work, "move");
    for (const tree of [...trees, ...treesNeeding(this, source)]) this.note({ kind: "remove-tree", tree, how: "move" });
    this.put(target, node, named, { origin: tree && { tree, path: relativeTo(tree.root, source) } });
    if (this.ledger.certain) this.overlay.set(source, undefined);
  }

  /** `to` is the final name. A folder is merged into one that is there. */
  copy(from: string, to: string, named: boolean): void {
    const source = this.resolve(from);
    const node = this.overlay.at(source);
    if (node) this.copyNode(copyOf(node), source, this.resolve(to), named);
    else this.putUnforeseen(this.resolve(to), named);
  }

  noteWrite(file: string, write: Omit<Write, "kind" | "file" | "tree">): void {
    this.filtered.delete(file);
    this.archives.forget(file);
    this.note({ kind: "write", file, tree: this.places.treeOfFile(file), ...write });
  }

  private copyNode(node: Node, source: string, target: string, named: boolean): void {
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

  /** A source that is not there may have been made by a step that cannot be foreseen. */
  private putUnforeseen(target: string, named: boolean): void {
    if (!this.ledger.sure) this.replace(target, named);
  }

  private put(place: string, node: Node, named: boolean, known: Pick<Write, "content" | "origin"> = {}): void {
    const old = this.overlay.at(place);
    const folder = node.kind === "folder" || undefined;
    const content = known.content ?? (node.kind === "file" && old ? this.knownContent(node.version) : undefined);
    this.noteWrite(place, { how: "replace", folder, ...known, content });
    this.lose(place, named, content);
    const stays = this.ledger.certain || old?.kind === "folder" ? [] : (old?.version ?? ABSENT).work;
    if (node.kind === "folder") this.overlay.set(place, node);
    else this.overlay.set(place, { ...node, version: { ...node.version, work: [...node.version.work, ...stays] } });
  }

  /** A version's content for an effect, read from its real file if need be. */
  knownContent(version: FileState): Content | undefined {
    const bytes = version.file ? this.bytesOf(version) : undefined;
    return bytes ? { bytes } : contentOf(version);
  }

  /** Notes the loss of all that is at a place. */
  private lose(place: string, named: boolean, replacement?: Content): void {
    const node = this.overlay.at(place);
    const singly = named && node?.kind !== "folder";
    this.ledger.discardLingering(this.ledger.lingeringAt(place), singly);
    if (!node) return;
    const { work, trees } = contentsOf(this, node);
    this.ledger.discard(work, singly, replacement);
    for (const tree of [...trees, ...treesNeeding(this, place)])
      this.note({ kind: "remove-tree", tree, how: "remove" });
    for (const tree of trees) if (isWithin(tree.gitDir, place)) this.places.checkout(tree).loseIndex();
    loseGitFiles(this, place);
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
