// Ignored is not the same as rebuildable. Dependency, build and cache folders, compiled files, logs and litter are
// nobody's. Any other ignored content, such as `data/`, `plans/` or `app.db`, is work. So is a repository, wherever it lies.
import fs from "node:fs";
import path from "node:path";
import { orUndefined } from "../system/errors.ts";
import type { Status } from "../system/git/status.ts";
import { gitDirOf, type Tree } from "../system/git/trees.ts";
import { lstat, parentOf } from "../system/paths.ts";
import { isLitter } from "./generated.ts";

/** Names that only tools give, wherever the folder lies. */
const TOOL_FOLDER =
  /^(node_modules|bower_components|jspm_packages|Pods|__pycache__|__pypackages__|\.?venv|DerivedData|htmlcov|.*\.egg-info|cmake-build-.*|bazel-.*|zig-(cache|out)|dist-newstyle|elm-stuff|storybook-static|playwright-report|test-results|\.(next|nuxt|output|svelte-kit|astro|angular|turbo|vite|expo|docusaurus|serverless|gradle|cxx|dart_tool|tox|nox|eggs|hypothesis|ipynb_checkpoints|pixi|terraform|yarn|npm|pnpm-store|build|stack-work|direnv|nyc_output)|(\..*[-_]|\.)?cache)$/;
/** Names for a build's output or for logs. Inside a folder of work, as in `experiments/out`, they prove nothing. */
const OUTPUT_FOLDER = /^(dist|dist-.*|build|_build|out|obj|target|coverage|_site|logs?)$/;
/** These hold sources too, and so count only when the whole folder is ignored. */
const OUTPUT_IF_IGNORED = /^(vendor|deps|bin|lib|lib64|es|esm|cjs|gen|generated|__generated__|Debug|Release)$/;
/** Files by which a tool says that it made a folder. */
const TOOL_MARKS = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];
const BUILT_FILE =
  /\.(log(\.\d+)?|pid|tmp|o|a|lo|la|d|so(\.\d+)*|dylib|dll|exe|class|py[od]|beam|elc|gc(da|no)|wasm|(js|css|ts)\.map|aux|toc|fls|fdb_latexmk|synctex\.gz)$/;
const COMPILED_FROM_TYPESCRIPT = /\.(js|d\.ts)$/;
/** ELF and Mach-O. */
const PROGRAM_MAGIC = ["7f454c46", "cffaedfe", "cafebabe"];

/** Of each ignored folder, this many files are followed at every call, the shallowest first. */
export const MOST_FILES_FOLLOWED = 1000;
const FOLDERS_TO_A_FILE = 2;
/** Enough for `.venv/src/NAME`, `node_modules/@scope/NAME` and `vendor/github.com/OWNER/NAME`. */
const SEARCH = { depth: 3, folders: 5000 };

/**
 * Whether an ignored file is work. `top` is the outermost path that git ignores: the file itself or a folder above it.
 * Paths are spelled as git does.
 */
export function isIgnoredWork(tree: Tree, file: string, top: string): boolean {
  for (let folder = parentOf(file); folder.length >= top.length; folder = parentOf(folder))
    if (isRebuildableFolder(tree, folder, top)) return false;
  // `dist/*` ignores each file of the folder, and not the folder.
  const isInOutput = file === top && isOutputName(nameOf(parentOf(file))) && !nameOf(file).startsWith(".env");
  return !isInOutput && !isRebuildableFile(tree, file);
}

/** `top` is the folder itself, or the ignored folder that it lies in. */
export function isRebuildableFolder(tree: Tree, folder: string, top: string = folder): boolean {
  const name = nameOf(folder);
  const isOutput = isOutputName(name) || OUTPUT_IF_IGNORED.test(name) || isOutputName(nameOf(parentOf(folder)));
  return (
    TOOL_FOLDER.test(name) ||
    (folder === top && isOutput) ||
    TOOL_MARKS.some((mark) => lstat(path.join(tree.root, folder, mark)))
  );
}

/** By its name alone, for a path that need not be ignored. */
export const liesInOutput = (file: string): boolean => file.split("/").slice(0, -1).some(isOutputName);

/** A folder of installed or cached things, as against a build's results. */
export const isToolFolder = (tree: Tree, folder: string): boolean => isRebuildableFolder(tree, folder, "");

const isOutputName = (name: string): boolean => TOOL_FOLDER.test(name) || OUTPUT_FOLDER.test(name);

function isRebuildableFile(tree: Tree, file: string): boolean {
  // A link to another tree's `node_modules` is a file to git.
  if (isLitter(file) || BUILT_FILE.test(file) || TOOL_FOLDER.test(nameOf(file))) return true;
  const fullPath = path.join(tree.root, file);
  if (COMPILED_FROM_TYPESCRIPT.test(file))
    return [".ts", ".tsx"].some((ending) => lstat(fullPath.replace(COMPILED_FROM_TYPESCRIPT, ending)));
  return !nameOf(file).includes(".") && isCompiledProgram(fullPath);
}

function isCompiledProgram(file: string): boolean {
  const stats = lstat(file);
  const descriptor = stats?.isFile() && stats.mode & 0o100 ? orUndefined(() => fs.openSync(file, "r")) : undefined;
  if (descriptor === undefined) return false;
  const start = Buffer.alloc(4);
  fs.readSync(descriptor, start);
  fs.closeSync(descriptor);
  return PROGRAM_MAGIC.includes(start.toString("hex"));
}

export interface IgnoredWork {
  readonly files: readonly string[];
  /** The folders that a build or an install makes again. */
  readonly rebuildable: readonly string[];
  /** The folders that hold work which `files` lacks. */
  readonly gaps: ReadonlyMap<string, "a tree of its own" | "unreadable" | "too many files">;
}

export type IgnoredPaths = Pick<Status, "ignoredFiles" | "ignoredFolders">;

const followed = new WeakMap<IgnoredPaths, IgnoredWork>();

/** The ignored work that calls are judged and saved by. One status is walked once. */
export function ignoredWorkIn(tree: Tree, status: IgnoredPaths): IgnoredWork {
  const work = followed.get(status) ?? listIgnoredWork(tree, status, MOST_FILES_FOLLOWED);
  followed.set(status, work);
  return work;
}

export function listIgnoredWork(tree: Tree, status: IgnoredPaths, mostInFolder: number): IgnoredWork {
  const files = status.ignoredFiles.filter((file) => isIgnoredWork(tree, file, file));
  const rebuildable: string[] = [];
  const gaps = new Map<string, "a tree of its own" | "unreadable" | "too many files">();
  for (const top of status.ignoredFolders) {
    const queue = [top];
    let room = mostInFolder;
    for (const [index, folder] of queue.entries()) {
      // Folders are counted apart, so that a wide tree of them still yields some files.
      if (room < 0 || index > mostInFolder * FOLDERS_TO_A_FILE) {
        room = -1;
        break;
      }
      if (isRebuildableFolder(tree, folder, top)) rebuildable.push(folder);
      else if (lstat(path.join(tree.root, folder, ".git"))) gaps.set(folder, "a tree of its own");
      else {
        const entries = firstEntriesIn(path.join(tree.root, folder), mostInFolder + 1);
        if (!entries) gaps.set(folder, "unreadable");
        else if (entries.length > mostInFolder) gaps.set(top, "too many files");
        for (const entry of entries ?? []) {
          const name = `${folder}/${entry.name}`;
          if (entry.isDirectory()) queue.push(name);
          else if (room-- > 0 && (entry.isFile() || entry.isSymbolicLink()) && !isRebuildableFile(tree, name))
            files.push(name);
        }
      }
    }
    if (room < 0) gaps.set(top, "too many files");
  }
  return { files, rebuildable, gaps };
}

/** The checkouts at or under a folder, such as an editable install in `.venv`. Paths are absolute. */
export function checkoutsUnder(top: string): string[] {
  const roots: string[] = [];
  const queue = [{ folder: top, depth: 0 }];
  for (const { folder, depth } of queue) {
    if (gitDirOf(folder)) roots.push(folder);
    else if (depth < SEARCH.depth && queue.length < SEARCH.folders && !isPackage(folder)) {
      for (const entry of firstEntriesIn(folder, SEARCH.folders) ?? [])
        if (entry.isDirectory()) queue.push({ folder: path.join(folder, entry.name), depth: depth + 1 });
    }
  }
  return roots;
}

/** An installed package may be a checkout, but holds none. */
const isPackage = (folder: string): boolean => /node_modules[\\/](@[^\\/]+[\\/])?[^@\\/][^\\/]*$/.test(folder);

/** A data set may have millions of files in one folder, so only the first are read. */
export function firstEntriesIn(folder: string, most: number): fs.Dirent[] | undefined {
  // Opening "folder/." needs the rights both to read the folder and to enter it.
  const listing = orUndefined(() => fs.opendirSync(`${folder}/.`, { bufferSize: 256 }));
  if (!listing) return undefined;
  const entries: fs.Dirent[] = [];
  for (let entry = listing.readSync(); entry && entries.length < most; entry = listing.readSync()) entries.push(entry);
  listing.closeSync();
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

const nameOf = (file: string): string => file.slice(file.lastIndexOf("/") + 1);
