// Whether a path that a note names is there, and if not, what became of it.
import path from "node:path";
import { lazy, unique } from "../../system/collections.ts";
import { removalOf } from "../../system/git/compare.ts";
import { shortId } from "../../system/git/log.ts";
import { entriesAt } from "../../system/git/objects.ts";
import { type Git, LITERAL_PATHS } from "../../system/git/run.ts";
import { canonical, homeFolder, isWithin, lstat, relativeTo } from "../../system/paths.ts";
import { quoted, shown } from "../../system/text.ts";
import type { LookUp } from "./reference.ts";

const EXISTS: LookUp = { kind: "file", summary: "exists", states: { exists: true } };

const gone = (summary: string): LookUp => ({ kind: "file", summary, states: { exists: false } });

/** `git` runs at the tree's root. A relative path may start there or at any of `folders`. */
export function pathChecker(git: Git, folders: readonly string[]): (name: string) => LookUp {
  const root = git.cwd;
  const files = lazy(() => git.fields(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
  return (name) => {
    const written = name.replace(/^~(?=\/)/, () => homeFolder(git.runtime.env));
    const candidates = unique([...folders, root].map((folder) => path.resolve(folder, written)));
    if (candidates.some(lstat)) return EXISTS;
    const inTree = candidates.map(canonical).flatMap((file) => (isWithin(file, root) ? [relativeTo(root, file)] : []));
    const fate = inTree.map((file) => fateOf(git, file)).find(Boolean);
    if (fate) return fate;
    // Notes often give only the end of a path.
    const longer = files().find((file) => file.endsWith(`/${name}`) && lstat(path.join(root, file)));
    return longer
      ? { ...EXISTS, summary: `exists as ${shown(longer)}` }
      : { ...gone("does not exist"), neverSeen: true };
  };
}

function fateOf(git: Git, file: string): LookUp | undefined {
  const removal = removalOf(git, file);
  if (!removal) return undefined;
  if (isOutsideSparseCheckout(git, file)) return { ...EXISTS, summary: "exists, outside this sparse checkout" };
  if (entriesAt(git, "HEAD", [file]).size > 0) return gone("is in HEAD but has been deleted from the tree");
  const where = `in ${shortId(removal.id)} (${quoted(removal.subject, 60)})`;
  return gone(removal.renamedTo ? `was renamed to ${shown(removal.renamedTo)} ${where}` : `was deleted ${where}`);
}

const isOutsideSparseCheckout = (git: Git, file: string): boolean =>
  git.fields(["ls-files", "-t", "-z", "--", file], { env: LITERAL_PATHS }).some((row) => row.startsWith("S "));
