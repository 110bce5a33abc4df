import { type Git, nulFields } from "./run.ts";

/** Those of the paths that are ignored, whether they exist or not. If git cannot tell, all count as ignored. */
export const ignoredAmong = (git: Git, paths: readonly string[]): Set<string> =>
  new Set(paths.length > 0 ? (checkIgnore(git, paths) ?? paths) : []);

/** Why a path is ignored: by a pattern for the file itself, or because a folder above it is. */
export function ignoredAs(git: Git, path: string): "file" | "folder" | undefined {
  const folder = path.slice(0, Math.max(0, path.lastIndexOf("/")));
  const ignored = checkIgnore(git, folder ? [path, folder] : [path]);
  if (!ignored?.includes(path)) return undefined;
  return ignored.includes(folder) ? "folder" : "file";
}

/** Undefined where git cannot tell, as for a path behind a symlink. */
function checkIgnore(git: Git, paths: readonly string[]): string[] | undefined {
  // The leading "./" keeps a name that starts with a colon from being read as pathspec magic.
  const input = paths.map((name) => `./${name}\0`).join("");
  const { status, stdout } = git.run(["check-ignore", "-z", "--stdin"], { input });
  return status > 1 ? undefined : nulFields(stdout).map((name) => name.slice("./".length));
}
