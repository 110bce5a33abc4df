// Putting local changes into a stash entry and taking them out again, for `stash` and for autostashes.
import { unique } from "../../system/collections.ts";
import type { Work } from "../effect.ts";
import { ABSENT, exists } from "../world/version.ts";
import {
  checkOut,
  markConflicted,
  maybeLeftIn,
  overwriteHiddenEdits,
  setIndex,
  stagedVersions,
  stageFiles,
  withWorkOnDisk,
  writeFiles,
} from "./files.ts";
import type { Pathspec } from "./pathspec.ts";
import type { GitRun } from "./run.ts";
import { threeWay } from "./three-way.ts";
import { checked, indexDiffering, planSwitch } from "./unpack.ts";

export interface StashOptions {
  readonly pathspec?: Pathspec;
  readonly untracked?: readonly string[];
  /** What stays in place. */
  readonly leave?: "staged" | "unstaged";
}

/** Moves local changes into a new stash commit, and returns it. `keep` must store the commit, or its work is lost. */
export function stashAway(git: GitRun, keep: (commit: string) => void, options: StashOptions = {}): string | undefined {
  const { checkout, history, world } = git;
  const { pathspec, untracked = [], leave } = options;
  const select = (files: readonly string[]): string[] => (pathspec ? pathspec.select(files) : [...files]);
  const { head, headFiles } = checkout;
  const index = checkout.index.files;
  const staged = select(indexDiffering(git, headFiles));
  // A file that has left the index but not the disk counts as changed.
  const unstaged =
    leave === "unstaged"
      ? []
      : unique([...select(checkout.unstaged()), ...staged.filter((file) => checkout.isModified(file))]);
  const maybeLeft = maybeLeftIn(
    git,
    (work, isUntracked) => (!isUntracked || options.untracked !== undefined) && select([work.path]).length > 0,
  );
  world.log.hide(maybeLeft, "stash");
  if (staged.length + unstaged.length + untracked.length === 0) return undefined;

  const reverted = leave === "staged" ? unstaged : unique([...staged, ...unstaged]);
  const work: Work[] = [
    ...[...reverted, ...untracked].flatMap((file) => checkout.file(file).work),
    ...(leave === "staged" ? [] : index.workIn(staged)),
  ];
  const parents = [head, history.make([head], index)];
  if (untracked.length > 0)
    parents.push(history.make([], history.filesOf(undefined).with(stagedVersions(git, untracked))));
  const commit = history.make(parents, withWorkOnDisk(git, index.with(stagedVersions(git, unstaged)), staged), work);
  keep(commit);
  // Given paths, git stages them and takes them out as a patch, which fails on a file that has left the index.
  const byPatch = pathspec?.isEmpty === false && options.untracked === undefined;
  if (byPatch && git.sure && staged.some((file) => hasLeftIndex(git, file))) {
    stageFiles(git, select(checkout.unstaged()), pathspec);
    git.refuse();
  }
  world.log.hide(work, "stash");

  const changes = (leave === "staged" ? index : headFiles).versions(reverted);
  // With no paths given, git clears the tree by a hard reset.
  if ((!pathspec || pathspec.isEmpty) && leave !== "unstaged") overwriteHiddenEdits(git, headFiles);
  writeFiles(git, new Map(untracked.map((file) => [file, ABSENT])), { untracked: true });
  checkOut(git, changes);
  return commit;
}

/** As after `git rm --cached`: the file is on disk and in HEAD, but not in the index. */
export const hasLeftIndex = ({ checkout }: GitRun, file: string): boolean =>
  !checkout.isTracked(file) && checkout.isModified(file);

/** Returns whether it went through. Git refuses where local changes are in the way. */
export function applyStash(git: GitRun, commit: string, withIndex = false): boolean {
  const { checkout, history } = git;
  const [parent, indexCommit, untrackedCommit] = history.parentsOf(commit);
  git.refuseIf(!indexCommit || checkout.hasConflicts);
  if (checkout.index.intended.size > 0) git.loseTrack();
  const [base, before] = [history.filesOf(parent), checkout.index.files.with()];
  const staged = withIndex ? threeWay(git, base, before, history.filesOf(indexCommit)) : undefined;
  git.refuseIf(staged !== undefined && staged.conflicts.length > 0);
  // With `--index`, git first unstages everything, and then refuses because those changes are in the way.
  const upset = staged !== undefined && staged.files.differing(before).length > 0 && checkout.staged().length > 0;
  if (upset) setIndex(git, checkout.headFiles.versions(checkout.staged()));
  const { files, conflicts } = threeWay(git, base, before, history.filesOf(commit));
  const plan = planSwitch(git, before, files);
  const untracked = history.filesOf(untrackedCommit);
  const names = untracked.under("");
  checkout.load(names);
  const origin = history.isMade(commit) ? undefined : { stash: commit };
  // Git restores the untracked files even when it refuses the rest.
  const blocked = git.sure && (upset || (plan.blocked.length > 0 && names.length > 0));
  const changes = blocked ? new Map() : checked(git, plan);
  writeFiles(git, changes, { origin });

  const free = names.filter((file) => !exists(checkout.file(file)));
  writeFiles(git, untracked.versions(free), { origin, untracked: true });
  if (blocked) return false;
  if (conflicts.length > 0) setIndex(git, changes);
  else if (staged) setIndex(git, staged.files.versions(before.differing(staged.files)));
  else setIndex(git, new Map([...changes].filter(([file]) => !before.has(file))));
  markConflicted(git, conflicts);
  return conflicts.length === 0 && free.length === names.length;
}

/** Runs `act` with local changes stashed. They come back at once or, if `act` stops half-way, when that ends. */
export function withAutostash(git: GitRun, wanted: boolean | undefined, act: () => void): void {
  const { checkout, repository } = git;
  if (wanted) git.refuseIf(checkout.hasConflicts || checkout.index.intended.size > 0);
  const commit = wanted ? stashAway(git, (made) => repository.autostashes.add(made)) : undefined;
  const before = checkout.stopped;
  try {
    act();
  } finally {
    if (checkout.stopped && checkout.stopped !== before) checkout.stopped = { ...checkout.stopped, autostash: commit };
    else if (commit) applyAutostash(git, commit);
  }
}

/** An autostash that does not apply cleanly is put on the stash. */
export function applyAutostash(git: GitRun, commit: string): void {
  const { repository } = git;
  repository.autostashes.delete(commit);
  repository.stash().unshift({ commit });
  if (applyStash(git, commit)) repository.stash().shift();
}
