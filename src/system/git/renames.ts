// What became of paths that commits have deleted or renamed.
import { chunked } from "../collections.ts";
import { type CommitSummary, listCommits } from "./log.ts";
import { type Git, LITERAL_PATHS } from "./run.ts";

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
  const [commit] = listCommits(git, ["-1", "HEAD", "--", file], { env: LITERAL_PATHS }) ?? [];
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
