import { chunked } from "../collections.ts";
import type { Entry } from "./dirty-paths.ts";
import { type CommitSummary, listCommits } from "./log.ts";
import type { Git } from "./run.ts";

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

export interface Removal extends CommitSummary {
  readonly renamedTo?: string;
}

/** Each new name by its old one: from one commit to another, or from one commit's parent to it. */
export function renamesIn(git: Git, ...commits: readonly string[]): Map<string, string> {
  const onlyRenames = ["-M", "--diff-filter=R", "--no-commit-id", "--name-status"];
  const fields = git.fields(["diff-tree", "-r", "-z", ...onlyRenames, ...commits, "--"]);
  return new Map(chunked(fields, 3).map(([, from = "", to = ""]) => [from, to]));
}

/** The last commit behind HEAD that deleted or renamed a file or folder. */
export function removalOf(git: Git, file: string): Removal | undefined {
  const [commit] = listCommits(git, ["-1", "HEAD", "--", file]) ?? [];
  if (!commit) return undefined;
  const renames = renamesIn(git, commit.id);
  return { ...commit, renamedTo: renames.get(file) ?? newFolder(renames, file) };
}

/** Git renames only files. A folder was renamed if its files all kept their relative paths in one new folder. */
function newFolder(renames: ReadonlyMap<string, string>, folder: string): string | undefined {
  const targets = new Set<string | undefined>();
  for (const [from, to] of renames) {
    if (!from.startsWith(`${folder}/`)) continue;
    const inside = from.slice(folder.length);
    targets.add(to.endsWith(inside) ? to.slice(0, -inside.length) : undefined);
  }
  return targets.size === 1 ? [...targets][0] : undefined;
}
