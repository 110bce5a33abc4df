import fs from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { orUndefined } from "./errors.ts";
import { fromGitBash } from "./platform/git-bash.ts";
import { gitSpelling } from "./platform/identity.ts";
import type { Env } from "./runtime.ts";

/**
 * The one spelling of a path: symlinks followed, and letter case as git has it, or else as on disk. The part that does not exist yet is
 * kept as written.
 */
export const canonical = (file: string): string => gitSpelling(onDisk(path.resolve(fromGitBash(file))));

function onDisk(absolute: string): string {
  const real = orUndefined(() => fs.realpathSync.native(absolute));
  const parent = path.dirname(absolute);
  return real ?? (parent === absolute ? absolute : path.join(onDisk(parent), path.basename(absolute)));
}

/** Like `canonical`, but a symlink in the last position stays itself, as it does for `rm` and `mv`. */
export function canonicalEntry(file: string): string {
  const absolute = path.resolve(fromGitBash(file));
  if (!lstat(absolute)?.isSymbolicLink()) return canonical(absolute);
  return gitSpelling(path.join(onDisk(path.dirname(absolute)), path.basename(absolute)));
}

/** Whether `file` is `folder` or lies inside it. Both must be canonical. */
export const isWithin = (file: string, folder: string): boolean =>
  file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);

/** The same test for git's paths, where "" is the root. */
export const isUnder = (file: string, folder: string): boolean =>
  folder === "" || file === folder || file.startsWith(`${folder}/`);

/** "a/b" gives "a", and "a" gives "". */
export const parentOf = (file: string): string => file.slice(0, Math.max(0, file.lastIndexOf("/")));

/** "a/b/c" gives "a", "a/b" and "a/b/c". */
export const withParents = (file: string): string[] =>
  file.split("/").map((_, depth, parts) => parts.slice(0, depth + 1).join("/"));

/** A path as git spells it: relative to `root`, with forward slashes. */
export const relativeTo = (root: string, file: string): string => path.relative(root, file).split(path.sep).join("/");

/** `file`, then each folder above it. */
export function* upwards(file: string): Generator<string> {
  for (let folder = file; ; folder = path.dirname(folder)) {
    yield folder;
    if (folder === path.dirname(folder)) return;
  }
}

/** Undefined for whatever cannot be looked at, a path through a file included. */
export const lstat = (file: string): fs.Stats | undefined =>
  orUndefined(() => fs.lstatSync(file, { throwIfNoEntry: false }));

/** Checking first is quicker than letting Node build an error, and the hook asks for many files that are not there. */
export const readTextIfAny = (file: string): string | undefined =>
  fs.existsSync(file) ? orUndefined(() => fs.readFileSync(file, "utf8")) : undefined;

export const namesIn = (folder: string): string[] =>
  fs.existsSync(folder) ? (orUndefined(() => fs.readdirSync(folder)) ?? []) : [];

/** Copies a file or folder with its times and symlinks. Where the disk can, the copy shares the original's blocks. */
export const copyExactly = (from: string, to: string): void =>
  fs.cpSync(from, to, {
    recursive: true,
    verbatimSymlinks: true,
    preserveTimestamps: true,
    mode: fs.constants.COPYFILE_FICLONE,
  });

export const homeFolder = (env: Env): string => env.HOME || env.USERPROFILE || homedir();

const USER_FOLDERS = {
  config: ["XDG_CONFIG_HOME", ".config"],
  state: ["XDG_STATE_HOME", ".local/state"],
  data: ["XDG_DATA_HOME", ".local/share"],
  cache: ["XDG_CACHE_HOME", ".cache"],
} as const;

/** Where cotenant keeps what belongs to the user and to no repository. */
export function userFolder(kind: keyof typeof USER_FOLDERS, env: Env): string {
  const [variable, fallback] = USER_FOLDERS[kind];
  return path.join(env[variable] || path.join(homeFolder(env), fallback), "cotenant");
}

/** When a file last changed or, if it is gone, when the nearest folder above it did. */
export function changeTime(file: string): number {
  return lstat(file)?.ctimeMs ?? (file === path.dirname(file) ? 0 : changeTime(path.dirname(file)));
}

/** `/dev/shm` holds ordinary files. */
export const isDevice = (name: string): boolean => /^\/dev\/(?!shm\/)/.test(path.posix.normalize(name));
