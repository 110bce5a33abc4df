import type { Git } from "./run.ts";

/** Those of the paths that are ignored, whether they exist or not. */
export function ignoredAmong(git: Git, paths: readonly string[]): Set<string> {
  if (paths.length === 0) return new Set();
  // The leading "./" keeps a name that starts with a colon from being read as pathspec magic.
  const { status, stdout } = git.run(["check-ignore", "-z", "--stdin"], {
    input: paths.map((name) => `./${name}\0`).join(""),
  });
  // Where git cannot tell, as for a path behind a symlink, any of them may be.
  if (status > 1) return new Set(paths);
  const names = stdout.toString().split("\0");
  return new Set(names.map((name) => name.slice("./".length)));
}
