// A commit of files that have not followed HEAD takes back whatever HEAD has gained meanwhile.
import type { MakeCommit } from "../effect.ts";
import type { Listing } from "../world/listing.ts";
import { exists } from "../world/version.ts";
import { realCommits } from "./refs.ts";
import type { GitRun } from "./run.ts";

type Undone = MakeCommit["undoes"];

/** How far back a private index may come from. */
const RECENT_COMMITS = 50;

/** Call it before HEAD moves without the files. */
export function leaveFiles({ checkout, world }: GitRun): void {
  if (checkout.head) checkout.leftAt = { commit: checkout.leftAt?.commit ?? checkout.head, step: world.log.step };
}

/** `changed` are the paths on which `files` differ from HEAD. A file that the line itself writes is meant to change. */
export function undoneBy(git: GitRun, files: Listing, changed: readonly string[]): Undone {
  const { checkout, world } = git;
  const unmeant = changed.filter((file) => !world.overlay.isTouched(checkout.pathOf(file)));
  return unmeant.length > 0 ? (byOldFiles(git, unmeant) ?? byOldIndex(git, files, unmeant)) : undefined;
}

function byOldFiles(git: GitRun, changed: readonly string[]): Undone {
  const { checkout, history } = git;
  const { head, leftAt, start } = checkout;
  const from = leftAt?.commit ?? checkout.headOfFiles;
  if (!from || !head) return undefined;
  // To go back to an old commit's files on top of one that the caller already had is a revert.
  const commits = realCommits(git, [head], leftAt && start.commit ? [from, start.commit] : [from]);
  if (commits.length === 0) return undefined;
  const gained = new Set(checkout.headFiles.differing(history.filesOf(history.mergeBase(from, head))));
  const paths = changed.filter((file) => gained.has(file));
  return paths.length > 0 ? { paths, commits, after: leftAt?.step } : undefined;
}

/** A private index still has a file as it once was, or lacks it, while the file on disk is as HEAD has it. */
function byOldIndex(git: GitRun, files: Listing, changed: readonly string[]): Undone {
  const { checkout, repository } = git;
  const { otherIndexAtFirst: first, start } = checkout;
  if (!first || !start.commit || first.base !== files.base) return undefined;
  const lagging = changed.filter(
    (file) => !checkout.status.dirty.has(file) && first.get(file).id === files.get(file).id,
  );
  if (lagging.length === 0) return undefined;
  const args = [
    "log",
    `-${RECENT_COMMITS}`,
    "--format=%x01%H",
    "--raw",
    "-z",
    "--no-renames",
    "--no-abbrev",
    start.commit,
    "--",
  ];
  const log = (repository.objects.ask(args) ?? "").split("\x01").slice(1);
  const culprits = lagging.map((file) => {
    const was = files.get(file).entry?.blob ?? "0".repeat(start.commit?.length ?? 0);
    const entry = log.find((each) =>
      each.split(":").some((row) => row.includes(` ${was} `) && row.includes(`\0${file}\0`)),
    );
    return {
      file,
      commit: entry?.slice(0, start.commit?.length) ?? (exists(files.get(file)) ? undefined : start.commit),
    };
  });
  const paths = culprits.flatMap(({ file, commit }) => (commit ? file : []));
  return paths.length > 0
    ? { paths, commits: [...new Set(culprits.flatMap(({ commit }) => commit ?? []))] }
    : undefined;
}
