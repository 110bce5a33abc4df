// The real disk with a line's changes laid over it. Real entries are looked at when first asked for, and a moved
// folder goes on showing the real one that it was.

import fs from "node:fs";
import path from "node:path";
import { cached, lazy, unique } from "../../system/collections.ts";
import { canonicalEntry, lstat, namesIn, upwards } from "../../system/paths.ts";
import { fromGitBash } from "../../system/platform/git-bash.ts";
import { gitSpelling, isOtherSpelling } from "../../system/platform/identity.ts";
import { SYSTEM } from "../../system/platform/system.ts";
import type { FileState } from "./version.ts";

export interface FileNode {
  readonly kind: "file" | "link";
  readonly version: FileState;
  /** The line has copied it here. */
  readonly copied?: boolean;
  /** Where a link points. */
  readonly target?: () => string | undefined;
}

export interface FolderNode {
  readonly kind: "folder";
  /** The entries seen or changed so far. `undefined` marks one that is not there. */
  readonly children: Map<string, DiskNode | undefined>;
  /** The real folder whose entries this node shows, where `children` says nothing else. */
  readonly source?: string;
  /** The folder is a copy of `source`, and so holds nobody's work. */
  readonly copied?: boolean;
  /** Makes its entries, when they are first needed. */
  fill?: () => void;
}

export type DiskNode = FileNode | FolderNode;

const MOST_LINKS = 40;

export const emptyFolder = (): FolderNode => ({ kind: "folder", children: new Map() });

export function copyOf(node: DiskNode): DiskNode {
  if (node.kind !== "folder") return { ...node, copied: true, version: { ...node.version, work: [] } };
  const children = [...filled(node).children].map(([name, child]) => [name, child && copyOf(child)] as const);
  return { ...node, copied: true, children: new Map(children) };
}

function filled(folder: FolderNode): FolderNode {
  const { fill } = folder;
  folder.fill = undefined;
  fill?.();
  return folder;
}

function split(fullPath: string): { root: string; names: string[] } {
  const { root } = path.parse(fullPath);
  const separators = path.sep === "/" ? "/" : /[\\/]/;
  return { root, names: fullPath.slice(root.length).split(separators).filter(Boolean) };
}

export class Overlay {
  /** The paths that the line has changed, each with whether a whole folder came or went there. */
  readonly touched = new Map<string, boolean>();
  private readonly roots = new Map<string, FolderNode>();
  /** A short cut to the folders that were walked through. It is emptied when a folder comes or goes. */
  private readonly folders = new Map<string, DiskNode | undefined>();

  constructor(private readonly versionOfReal: (file: string) => FileState) {}

  /** What is at a path, following no symlink. */
  at(fullPath: string): DiskNode | undefined {
    const above = path.dirname(fullPath);
    if (above === fullPath) return this.root(fullPath);
    const folder = cached(this.folders, above, () => this.at(above));
    return folder?.kind === "folder" ? this.child(folder, path.basename(fullPath)) : undefined;
  }

  below(folder: FolderNode, names: readonly string[]): DiskNode | undefined {
    let node: DiskNode | undefined = folder;
    for (const name of names) node = node?.kind === "folder" ? this.child(node, name) : undefined;
    return node;
  }

  names(folder: FolderNode): string[] {
    const { children, source } = filled(folder);
    const names = unique([
      ...(source ? namesIn(source).map((name) => path.basename(gitSpelling(path.join(source, name)))) : []),
      ...children.keys(),
    ]);
    return names.filter((name) => !children.has(name) || children.get(name)).sort();
  }

  /** Puts a node at a path, or takes away what is there. Missing folders above it are made. */
  set(fullPath: string, node: DiskNode | undefined): void {
    const wholeFolder = node?.kind === "folder" || this.at(fullPath)?.kind === "folder";
    this.touched.set(fullPath, wholeFolder || this.touched.get(fullPath) === true);
    this.attach(fullPath, node);
  }

  /** Like `set`, but the path is not marked as changed. It is for the state that a new tree starts in. */
  attach(fullPath: string, node: DiskNode | undefined): void {
    const { root, names } = split(fullPath);
    this.attachBelow(this.root(root), names, node);
  }

  attachBelow(top: FolderNode, parts: readonly string[], node: DiskNode | undefined): void {
    const [names, last] = [parts.slice(0, -1), parts.at(-1)];
    let folder = top;
    for (const name of names) {
      const child = this.child(folder, name);
      if (child?.kind !== "folder" && !node) return;
      const next = child?.kind === "folder" ? child : emptyFolder();
      if (next !== child) this.link(folder, name, next);
      folder = next;
    }
    if (last) this.link(filled(folder), last, node);
  }

  isTouched(fullPath: string): boolean {
    if (this.touched.size === 0) return false;
    for (const folder of upwards(fullPath)) if (this.touched.has(folder)) return true;
    return false;
  }

  /** The canonical path. A `..` steps out of where a link led, as it does for the kernel. */
  resolve(fullPath: string, followLast: boolean): string {
    const spelled = fromGitBash(fullPath);
    const { root, names } = split(path.isAbsolute(spelled) ? spelled : path.resolve(spelled));
    let current = path.resolve(root);
    let links = 0;
    for (let name = names.shift(); name !== undefined; name = names.shift()) {
      const next = path.join(current, name);
      const node = this.at(next);
      const follows = node?.kind === "link" && (followLast || names.length > 0) && links++ < MOST_LINKS;
      const pointsAt = follows ? node.target?.() : undefined;
      if (pointsAt !== undefined) {
        const target = split(pointsAt);
        names.unshift(...target.names);
        if (target.root) current = path.resolve(target.root);
      } else current = this.spelled(next);
    }
    return current;
  }

  /** The spelling under which an entry is known. One that the line itself has made keeps its own. */
  private spelled(fullPath: string): string {
    if (this.isTouched(fullPath)) return fullPath;
    return SYSTEM.foldsNames && lstat(fullPath) ? canonicalEntry(fullPath) : gitSpelling(fullPath);
  }

  private link({ children }: FolderNode, name: string, node: DiskNode | undefined): void {
    if (node?.kind === "folder" || children.get(name)?.kind === "folder") this.folders.clear();
    children.set(name, node);
  }

  private root(root: string): FolderNode {
    return cached(this.roots, root, () => ({ ...emptyFolder(), source: root }));
  }

  private child(folder: FolderNode, name: string): DiskNode | undefined {
    if (folder.children.has(name)) return folder.children.get(name);
    const { children, source, copied } = filled(folder);
    if (source !== undefined && !children.has(name)) {
      const node = this.real(source.endsWith(path.sep) ? source + name : source + path.sep + name);
      children.set(name, node && copied ? copyOf(node) : node);
    }
    return children.get(name);
  }

  private real(fullPath: string): DiskNode | undefined {
    const stats = lstat(fullPath);
    if (!stats || isOtherSpelling(fullPath)) return undefined;
    if (stats.isDirectory()) return { ...emptyFolder(), source: fullPath };
    const version = this.versionOfReal(fullPath);
    return stats.isSymbolicLink()
      ? { kind: "link", version, target: lazy(() => linkTarget(fullPath)) }
      : { kind: "file", version };
  }
}

function linkTarget(link: string): string | undefined {
  try {
    return fs.readlinkSync(link);
  } catch {
    return undefined;
  }
}
