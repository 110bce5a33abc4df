import fs from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import type { Env } from "./runtime.ts";

/**
 * The one spelling of a place: symlinks followed, and letter case as on disk. The part that does not exist yet is
 * kept as written.
 */
export function canonical(place: string): string {
  const absolute = path.resolve(fromGitBash(place));
  try {
    return fs.realpathSync.native(absolute);
  } catch {
    const parent = path.dirname(absolute);
    return parent === absolute ? absolute : path.join(canonical(parent), path.basename(absolute));
  }
}

/** Like `canonical`, but a symlink in the last position stays itself, as it does for `rm` and `mv`. */
export function canonicalEntry(place: string): string {
  const absolute = path.resolve(fromGitBash(place));
  if (!lstat(absolute)?.isSymbolicLink()) return canonical(absolute);
  return path.join(canonical(path.dirname(absolute)), path.basename(absolute));
}

/** `/c/work` is how Git Bash spells `C:\work`. */
export const fromGitBash = (place: string, platform: string = process.platform): string =>
  platform === "win32"
    ? place.replace(/^\/(?:cygdrive\/)?([a-z])(?:\/|$)/i, (_, drive) => `${drive.toUpperCase()}:/`)
    : place;

/** Whether `place` is `folder` or lies inside it. Both must be canonical. */
export const isWithin = (place: string, folder: string): boolean =>
  place === folder || place.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);

/** The same test for git's paths, where "" is the root. */
export const isUnder = (file: string, folder: string): boolean =>
  folder === "" || file === folder || file.startsWith(`${folder}/`);

/** A path as git spells it: relative to `root`, with forward slashes. */
export const relativeTo = (root: string, place: string): string => path.relative(root, place).split(path.sep).join("/");

/** `place`, then each folder above it. */
export function* upwards(place: string): Generator<string> {
  for (let folder = place; ; folder = path.dirname(folder)) {
    yield folder;
    if (folder === path.dirname(folder)) return;
  }
}

/** Undefined for whatever cannot be looked at, a path through a file included. */
export function lstat(place: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(place, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function readTextIfAny(file: string): string | undefined {
  try {
    return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined;
  } catch {
    return undefined;
  }
}

export function namesIn(folder: string): string[] {
  try {
    return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  } catch {
    return [];
  }
}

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
