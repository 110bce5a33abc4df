import type { Config } from "../config/config.ts";
import { matchesGlob } from "../system/glob.ts";

const LOCKFILE =
  /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb?|go\.sum|go\.work\.sum|Package\.resolved|packages\.lock\.json|gradle\.lockfile|\.terraform\.lock\.hcl|(yarn|deno|Cargo|poetry|uv|pdm|pixi|Pipfile|Gemfile|Podfile|composer|flake|mix|pubspec)\.lock)$/;
const LITTER = /^(\.DS_Store|Thumbs\.db|\.eslintcache|\.coverage|.*\.(pyc|tsbuildinfo))$/;
/** The swap and lock files of vim, Emacs and JetBrains' editors, and cotenant's own half-written files. */
const TEMPORARY = /^(\..+\.sw[a-px]|\.#.+|.+___jb_(tmp|old)___|\.cotenant-\w+\.tmp)$/;

const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** What tools leave lying about, and nobody means to commit. */
export const isLitter = (path: string): boolean => LITTER.test(nameOf(path)) || TEMPORARY.test(nameOf(path));

export const isLockfile = (path: string): boolean => LOCKFILE.test(nameOf(path));

/** Files that a tool writes belong to nobody. `linguist-generated` is asked of git apart from this. */
export function hasGeneratedName(path: string, { generated }: Config): boolean {
  return isLockfile(path) || isLitter(path) || matchesGlob(path, generated);
}
