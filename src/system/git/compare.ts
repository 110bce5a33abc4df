import { chunked } from "../collections.ts";
import type { Git } from "./run.ts";
import type { Entry } from "./status.ts";

export interface ChangedPath {
  readonly file: string;
  readonly before?: Entry;
  readonly after?: Entry;
}

/** The files on which two commits or trees differ. */
export function changesBetween(git: Git, from: string, to: string): ChangedPath[] {
  const fields = git.fields(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to, "--"]);
  const entry = (mode = "", blob = ""): Entry | undefined => (/^0+$/.test(mode) ? undefined : { mode, blob });
  return chunked(fields, 2).map(([header = "", file = ""]) => {
    const [oldMode, newMode, oldBlob, newBlob] = header.slice(1).split(" ");
    return { file, before: entry(oldMode, oldBlob), after: entry(newMode, newBlob) };
  });
}

/** Those of the paths that are folders in a commit, found without listing any. */
export function foldersAt(git: Git, commit: string, paths: readonly string[]): Set<string> {
  const asked = paths.filter((folder) => !/[\r\n]/.test(folder));
  if (asked.length === 0) return new Set();
  const input = asked.map((folder) => `${commit}:${folder}\n`).join("");
  const types = git.lines(["cat-file", "--batch-check=%(objecttype)"], { input });
  return new Set(asked.filter((_, index) => types[index] === "tree"));
}
