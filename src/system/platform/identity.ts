// Where a disk keeps less than git does, git's index decides: how a path is spelled, and whether a file is executable.
// Every spelling of a file then leads to one owner, one timeline and one claim.
import fs from "node:fs";
import path from "node:path";
import { orUndefined } from "../errors.ts";
import { folded, type IndexNames, indexNames } from "./index-names.ts";

interface Disk {
  readonly root: string;
  readonly ignoresCase: boolean;
  readonly precomposes: boolean;
  readonly lacksModes: boolean;
  readonly index: () => IndexNames;
}

/** A hook asks about many files in few folders, and a resident process must still see a new repository. */
const REMEMBERED_FOR = 500;
const disks = new Map<string, Disk | undefined>();
let rememberedAt = 0;

const textOf = (file: string): string => orUndefined(() => fs.readFileSync(file, "utf8")) ?? "";

function diskOf(folder: string): Disk | undefined {
  if (Math.abs(Date.now() - rememberedAt) > REMEMBERED_FOR) {
    disks.clear();
    rememberedAt = Date.now();
  }
  if (disks.has(folder)) return disks.get(folder);
  const marker = orUndefined(() => fs.statSync(path.join(folder, ".git"), { throwIfNoEntry: false }));
  const parent = path.dirname(folder);
  const disk = marker ? diskAt(folder, marker) : parent === folder ? undefined : diskOf(parent);
  disks.set(folder, disk);
  return disk;
}

/** `git init` and `git clone` write these settings into the repository's own file. */
function diskAt(root: string, marker: fs.Stats): Disk | undefined {
  const named = marker.isFile() ? textOf(path.join(root, ".git")).replace(/^gitdir:/, "") : ".git";
  const gitDir = path.resolve(root, named.trim());
  const commonDir = marker.isFile() ? path.resolve(gitDir, textOf(path.join(gitDir, "commondir")).trim()) : gitDir;
  const config = textOf(path.join(commonDir, "config"));
  const ignoresCase = /^\s*ignorecase\s*=\s*true/im.test(config) && fs.existsSync(path.join(root, ".GIT"));
  const precomposes = /^\s*precomposeunicode\s*=\s*true/im.test(config);
  const lacksModes = /^\s*filemode\s*=\s*false/im.test(config);
  if (!ignoresCase && !precomposes && !lacksModes) return undefined;
  const hashSize = /^\s*objectformat\s*=\s*sha256/im.test(config) ? 32 : 20;
  return { root, ignoresCase, precomposes, lacksModes, index: () => indexNames(path.join(gitDir, "index"), hashSize) };
}

const nameIn = ({ root }: Disk, file: string): string => path.relative(root, file).split(path.sep).join("/");

function respelled(name: string, index: IndexNames): string {
  if (index.holds(name)) return name;
  const cut = name.lastIndexOf("/");
  return index.spellingOf(name) ?? (cut < 0 ? name : respelled(name.slice(0, cut), index) + name.slice(cut));
}

/** An absolute path, spelled as git spells it. What git does not track keeps its own letter case. */
export function gitSpelling(file: string): string {
  const disk = diskOf(path.dirname(file));
  if (!disk || !(disk.ignoresCase || disk.precomposes)) return file;
  const given = nameIn(disk, file);
  const composed = disk.precomposes ? given.normalize("NFC") : given;
  const isSameFile = composed === given || fs.existsSync(path.join(disk.root, composed)) || !fs.existsSync(file);
  const name = isSameFile ? composed : given;
  return path.join(disk.root, disk.ignoresCase && !/^\.git(\/|$)/.test(name) ? respelled(name, disk.index()) : name);
}

/** The same for a path from a tree's root, with forward slashes. */
export function gitName(root: string, name: string): string {
  const disk = diskOf(root);
  return disk?.root === root ? nameIn(disk, gitSpelling(path.join(root, name))) : name;
}

/** By git's spelling of each entry of a folder, the disk's, which is what a glob sees. */
export function diskSpellings(folder: string): Map<string, string> | undefined {
  const names = diskOf(folder)?.ignoresCase ? orUndefined(() => fs.readdirSync(folder)) : undefined;
  return names && new Map(names.map((name) => [path.basename(gitSpelling(path.join(folder, name))), name]));
}

/** After `git mv a A` the disk still answers to `a`, but to git that file is gone. */
export const isOtherSpelling = (file: string): boolean =>
  diskOf(path.dirname(file))?.ignoresCase === true && gitSpelling(file) !== file;

export const areSameFile = (a: string, b: string): boolean =>
  a === b || (folded(a) === folded(b) && diskOf(path.dirname(a))?.ignoresCase === true);

/** Undefined where the disk's own mode counts. */
export function modeInGit(file: string): string | undefined {
  const disk = diskOf(path.dirname(file));
  if (!disk?.lacksModes) return undefined;
  return disk.index().modeOf(nameIn(disk, file)) === "100755" ? "100755" : "100644";
}
