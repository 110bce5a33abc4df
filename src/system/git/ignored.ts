import { withParents } from "../paths.ts";
import { type Git, nulFields } from "./run.ts";

/** Those of the paths that are ignored, whether they exist or not. If git cannot tell, all count as ignored. */
export const ignoredAmong = (git: Git, paths: readonly string[]): Set<string> =>
  new Set(paths.length > 0 ? (checkIgnore(git, paths) ?? paths) : []);

/** The outermost path that git ignores on the way to this one: a folder above it, or the path itself. */
export function ignoredAs(git: Git, path: string): string | undefined {
  const ignored = checkIgnore(git, withParents(path));
  return ignored?.includes(path) ? ignored[0] : undefined;
}

/** Undefined where git cannot tell, as for a path behind a symlink. */
function checkIgnore(git: Git, paths: readonly string[]): string[] | undefined {
  // The leading "./" keeps a name that starts with a colon from being read as pathspec magic.
  const input = paths.map((name) => `./${name}\0`).join("");
  const { status, stdout } = git.run(["check-ignore", "-z", "--stdin"], { input });
  return status > 1 ? undefined : nulFields(stdout).map((name) => name.slice("./".length));
}
