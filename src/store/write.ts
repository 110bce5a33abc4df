// Puts versions into a tree: all of them or none, with their exact bytes and permission bits, and never through a
// symlink or outside the tree. It saves and records nothing, so take a snapshot first.

import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../system/errors.ts";
import { freshId } from "../system/hash.ts";
import { lstat, namesIn } from "../system/paths.ts";
import { renameOver } from "../system/platform/rename.ts";
import { inheritOwner } from "../system/state/access.ts";
import { shown } from "../system/text.ts";
import type { Contents } from "./contents.ts";
import { sameVersion, type Version } from "./version.ts";

export interface Write {
  readonly path: string;
  /** Without `perm`, the file keeps its present bits but for the executable ones. */
  readonly to: Version | null;
  /** What the file must still hold, so that an edit made since the plan is not lost. */
  readonly from?: Version | null;
}

/** Somebody else's edit or commit got in between. Nothing was changed, and another try may work. */
export class ChangedMeanwhile extends Refusal {
  constructor(message: string) {
    super(message, "Run the command again.");
  }
}

const changedMeanwhile = (name: string): ChangedMeanwhile =>
  new ChangedMeanwhile(`no file was changed, since ${shown(name)} cannot be written: it has changed meanwhile`);

/** Whether a file's name is that of one which a killed write has left behind. */
export const isHalfWritten = (name: string): boolean => /^\.cotenant-\w+\.tmp$/.test(name);

/** Throws `Refusal`, with every file as it was, if one cannot be written. */
export function writeVersions(contents: Contents, root: string, writes: readonly Write[]): void {
  contents.prefetch(writes.flatMap(({ to }) => to?.blob ?? []));
  const transaction = new Transaction(contents, root);
  const deletions = writes.filter(({ to }) => !to);
  try {
    // Deletions go first, since a file may give way to a folder of its name, or the reverse.
    for (const write of [...deletions, ...writes.filter(({ to }) => to)]) transaction.apply(write);
  } catch (error) {
    transaction.rollBack();
    throw error;
  }
  transaction.finish();
  for (const deletion of deletions) removeEmptyFolders(foldersAbove(root, deletion.path), contents.repo.runtime.cwd);
}

class Transaction {
  private readonly undoing: (() => void)[] = [];
  private readonly leftovers = new Set<string>();

  constructor(
    private readonly contents: Contents,
    private readonly root: string,
  ) {}

  apply({ path: name, to, from }: Write): void {
    if (name.split(/[\\/]/).some((part) => /^(\.\.|\.git)$/i.test(part)) || name === "" || path.isAbsolute(name)) {
      throw cannotWrite(name, "it is not a file of the tree");
    }
    const file = path.join(this.root, name);
    for (const folder of foldersAbove(this.root, name)) this.enter(folder, name, to !== null);
    if (from !== undefined && !sameVersion(this.contents.look(file), from)) {
      throw changedMeanwhile(name);
    }
    const old = lstat(file);
    const aside = to ? this.replace(name, to, old) : old && !old.isDirectory() && this.setAside(file);
    // A save may have come between the check and the rename.
    if (aside && from !== undefined && this.contents.look(aside)?.blob !== from?.blob) throw changedMeanwhile(name);
  }

  rollBack(): void {
    for (const undo of this.undoing.reverse()) undo();
    this.finish();
  }

  finish(): void {
    for (const leftover of this.leftovers) if (lstat(leftover)) fs.rmSync(leftover, { recursive: true, force: true });
  }

  private enter(folder: string, name: string, mustExist: boolean): void {
    const stats = lstat(folder);
    if (stats && !stats.isDirectory()) {
      const what = stats.isSymbolicLink() ? "a symlink" : "a file";
      throw cannotWrite(name, `${shown(path.relative(this.root, folder))} is ${what} now`, "Move that away first.");
    }
    if (stats || !mustExist) return;
    fs.mkdirSync(folder);
    inheritOwner(folder);
    this.undoing.push(() => fs.rmdirSync(folder));
  }

  private replace(name: string, to: Version, old: fs.Stats | undefined): string | undefined {
    const file = path.join(this.root, name);
    const bytes = this.contents.read(to.blob);
    if (!bytes)
      throw cannotWrite(name, to.skipped ? `it was not saved (${to.skipped})` : "its content is no longer kept");
    if (old?.isDirectory() && !this.isEmptied(file))
      throw cannotWrite(name, "it is a folder now", "Move that away first.");
    const fresh = this.beside(file);
    this.undoing.push(() => fs.rmSync(fresh, { force: true }));
    create(fresh, bytes, to, old);
    inheritOwner(fresh, old);
    const aside = old && this.setAside(file);
    renameOver(fresh, file);
    this.undoing.push(() => fs.unlinkSync(file));
    return aside;
  }

  private setAside(file: string): string {
    const aside = this.beside(file);
    renameOver(file, aside);
    this.undoing.push(() => renameOver(aside, file));
    return aside;
  }

  private beside(file: string): string {
    const temporary = path.join(path.dirname(file), `.cotenant-${freshId()}.tmp`);
    this.leftovers.add(temporary);
    return temporary;
  }

  private isEmptied(folder: string): boolean {
    return fs
      .readdirSync(folder)
      .map((name) => path.join(folder, name))
      .every((entry) => this.leftovers.has(entry) || (lstat(entry)?.isDirectory() && this.isEmptied(entry)));
  }
}

function create(file: string, bytes: Buffer, { mode, perm }: Version, old: fs.Stats | undefined): void {
  if (mode === "120000") {
    fs.symlinkSync(bytes, file);
    return;
  }
  const executable = mode === "100755";
  const bits = perm ?? (old?.isFile() ? withExecutable(old.mode & 0o7777, executable) : undefined);
  fs.writeFileSync(file, bytes, { flag: "wx", mode: bits ?? (executable ? 0o777 : 0o666) });
  // The umask may have taken some away.
  if (bits !== undefined) fs.chmodSync(file, bits);
}

function withExecutable(bits: number, executable: boolean): number {
  if (executable === Boolean(bits & 0o100)) return bits;
  return executable ? bits | ((bits & 0o444) >> 2) : bits & ~0o111;
}

/** Outermost first. */
const foldersAbove = (root: string, name: string): string[] =>
  name
    .split("/")
    .slice(0, -1)
    .map((_, index, parts) => path.join(root, ...parts.slice(0, index + 1)));

/** As git does, but never the folder that the caller stands in. */
function removeEmptyFolders(folders: readonly string[], cwd: string): void {
  for (const folder of folders.toReversed()) {
    if (folder === cwd || !lstat(folder)?.isDirectory() || namesIn(folder).length > 0) return;
    fs.rmdirSync(folder);
  }
}

const cannotWrite = (name: string, why: string, hint?: string): Refusal =>
  new Refusal(`no file was changed, since ${shown(name)} cannot be written: ${why}`, hint);
