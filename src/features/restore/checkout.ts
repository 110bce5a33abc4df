// A checkout that is gone altogether, or a submodule whose folder is, made again from its backup.
import fs from "node:fs";
import path from "node:path";
import { backupsFolder } from "../../store/backup.ts";
import { type Origin, readOrigin } from "../../store/join-backup.ts";
import { ofType, readJournal, writeJournal } from "../../store/journal.ts";
import { ensureBackup, openRepository, type Repository } from "../../store/repository.ts";
import { record } from "../../store/timelines.ts";
import { fetchFromBackup, type KeptRefs, readKeptRefs } from "../../store/unpushed.ts";
import { isRevival, REVIVAL, recordsOfWipe } from "../../store/wipe.ts";
import { Refusal } from "../../system/errors.ts";
import { unattended } from "../../system/git/remote.ts";
import { Git } from "../../system/git/run.ts";
import { commonDirAt, gitDirOf, isGitDir } from "../../system/git/trees.ts";
import { freshId } from "../../system/hash.ts";
import { isWithin, lstat, namesIn, relativeTo } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import { State } from "../../system/state/state.ts";
import { printable, shown } from "../../system/text.ts";

export interface DeletedCheckout extends Origin {
  readonly root: string;
  readonly backup: State;
  readonly kept: KeptRefs;
}

/** A folder that is a plain part of another repository now stands for its old one only when it is named itself. */
export function deletedCheckoutAt({ env }: Runtime, target: string): DeletedCheckout | undefined {
  const around = commonDirAt(target, env);
  const isMeant = (root: string): boolean =>
    isWithin(target, root) && !gitDirOf(root) && (!around || root === target || namesIn(root).length === 0);
  return namesIn(backupsFolder(env))
    .flatMap((name) => {
      const backup = new State(path.join(backupsFolder(env), name));
      const origin = readOrigin(backup);
      const kept = origin?.root !== undefined && isMeant(origin.root) ? readKeptRefs(backup) : undefined;
      return origin?.root && kept ? { ...origin, root: origin.root, backup, kept } : [];
    })
    .sort((a, b) => a.root.length - b.root.length)[0];
}

export interface RemadeCheckout {
  /** The id to restore its uncommitted files from, if it had any. */
  readonly snapshot?: string;
  /** The branches and stash entries whose commits are nowhere. */
  readonly lacking: readonly string[];
}

/** No file that is there is overwritten. */
export function remakeCheckout(runtime: Runtime, deleted: DeletedCheckout): RemadeCheckout {
  const { root, commonDir } = deleted;
  fs.mkdirSync(root, { recursive: true });
  const hasRepository = isGitDir(commonDir);
  const lacking = hasRepository ? [] : remakeRepository(runtime, deleted);
  if (!isWithin(commonDir, root)) fs.writeFileSync(path.join(root, ".git"), `gitdir: ${relativeTo(root, commonDir)}\n`);
  // First, or these files would count as written since the loss. It exits 1 where a file exists already.
  new Git(runtime, root).run(["checkout-index", "--all", "--quiet", "--index"]);
  const repo = openRepository(runtime, commonDir);
  ensureBackup(repo);
  const snapshot = hasRepository ? recordWipe(repo, deleted.kept) : repo.state.read(REVIVAL, isRevival)?.snapshot;
  return { snapshot, lacking };
}

function recordWipe(repo: Repository, kept: KeptRefs): string | undefined {
  const { records, revival } = recordsOfWipe(repo, freshId(), readJournal(repo.state), kept);
  writeJournal(repo.state, ...records.filter(({ type }) => type !== "seen"));
  record(repo.state, ofType(records, "seen"));
  return revival.snapshot;
}

/** What was pushed comes from the remotes, and the rest from the backup. */
function remakeRepository(runtime: Runtime, { root, commonDir, format, backup, kept }: DeletedCheckout): string[] {
  // What a half-finished deletion has left of git's folder may still be worth something.
  const remains = lstat(commonDir) && `${commonDir}.${freshId()}`;
  if (remains) fs.renameSync(commonDir, remains);
  fs.mkdirSync(path.dirname(commonDir), { recursive: true });
  const git = new Git(runtime, root);
  const apart = isWithin(commonDir, root) ? [] : [`--separate-git-dir=${commonDir}`];
  git.text(["init", "--quiet", `--object-format=${format}`, ...apart]);
  if (apart.length > 0) git.text(["config", "core.worktree", relativeTo(commonDir, root)]);
  fs.appendFileSync(path.join(commonDir, "config"), `\n${kept.config}\n`);
  runtime.progress?.("Fetching what was pushed");
  const fetch = unattended(git).run(["fetch", "--all", "--quiet"]);
  fetchFromBackup(git, backup);
  const isWhole = (tip: string): boolean =>
    git.run(["rev-list", "--objects", "--quiet", tip, "--not", "--all"]).status === 0;
  const { branch, commit } = kept.trees.find(({ id }) => id === ".") ?? {};
  if (commit !== undefined && !isWhole(commit)) {
    for (const made of [commonDir, path.join(root, ".git")]) fs.rmSync(made, { recursive: true, force: true });
    if (remains) fs.renameSync(remains, commonDir);
    const why =
      fetch.status === 0 ? (kept.lacking ?? "its remote no longer has them") : printable(fetch.stderr.trim(), 300);
    throw new Refusal(
      `the commits of ${shown(root)} cannot be had: ${why}`,
      "Clone it or run `git init` in the same place, and run `cotenant restore` there for the uncommitted work.",
    );
  }
  if (remains) fs.renameSync(remains, path.join(commonDir, "remains"));
  const refs = [
    ...kept.branches.map(([name, tip]) => ({ ref: `refs/heads/${name}`, tip, message: "cotenant restore" })),
    ...kept.stash
      .toReversed()
      .map((entry) => ({ ref: "refs/stash", tip: entry.commit, message: entry.message || "restored" })),
  ];
  const lacking = refs.filter(({ ref, tip, message }) => {
    if (!isWhole(tip)) return true;
    git.text(["update-ref", "--create-reflog", "-m", message, ref, tip]);
    return false;
  });
  if (branch !== undefined) git.text(["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
  else if (commit !== undefined) git.text(["update-ref", "--no-deref", "HEAD", commit]);
  if (commit !== undefined) git.text(["read-tree", commit]);
  return lacking.map(({ ref }) => ref);
}
