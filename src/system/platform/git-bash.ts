// Git Bash has paths of its own for Windows' folders. On other systems all of this changes nothing.
import { tmpdir } from "node:os";
import { SYSTEM } from "./system.ts";

/** `/c/work` is `C:\work`, and `/tmp` the user's temporary folder. */
export function fromGitBash(file: string): string {
  if (SYSTEM.isPosix) return file;
  return file
    .replace(/^\/tmp(?=\/|$)/, () => tmpdir())
    .replace(/^\/(?:cygdrive\/)?([a-z])(?:\/|$)/i, (_, drive) => `${drive.toUpperCase()}:/`);
}

/** As `$PWD` and `$HOME` have it. */
export const toGitBash = (file: string): string =>
  SYSTEM.isPosix ? file : file.replace(/^([a-z]):/i, (_, drive) => `/${drive.toLowerCase()}`).replaceAll("\\", "/");

/** `/usr` and its like lie wherever Git is installed, or wherever the user has mounted them. */
export const isUnknownRoot = (file: string): boolean => !SYSTEM.isPosix && /^\/(?!\/|dev\/)/.test(fromGitBash(file));
