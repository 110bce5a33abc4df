// Moves a tree's branch, index and files to another commit, under everybody's uncommitted work. All of it, or none.
// After a kill some files have the new commit's changes already, and the next run takes those in its stride.
import fs from "node:fs";
import path from "node:path";
import { baselineOf } from "../../guard/notices/baseline.ts";
import { driftOf, ownMove } from "../../guard/notices/drift.ts";
import { Blame } from "../../ownership/blame.ts";
import { handOverStaged } from "../../ownership/hand-over.ts";
import { snapshotTree } from "../../ownership/snapshot.ts";
import { sendNotice } from "../../sessions/notices.ts";
import { snapshotRef } from "../../store/commits.ts";
import type { Occasion } from "../../store/records.ts";
import { lastSync, noteSync, type Sync } from "../../store/syncs.ts";
import { sameVersion } from "../../store/version.ts";
import { ChangedMeanwhile, isHalfWritten } from "../../store/write.ts";
import { unique } from "../../system/collections.ts";
import { Refusal } from "../../system/errors.ts";
import { setEntries, writeIndex } from "../../system/git/index-file.ts";
import { isAncestor } from "../../system/git/log.ts";
import { type Git, GitError } from "../../system/git/run.ts";
import { withScratchFolder } from "../../system/git/scratch.ts";
import { gitIn, headOf, operationIn, type Tree } from "../../system/git/trees.ts";
import { namesIn } from "../../system/paths.ts";
import { identifyProcess } from "../../system/platform/process.ts";
import { listed, shown } from "../../system/text.ts";
import type { Requester } from "../shared/requester.ts";
import { asCall, rewriteFiles } from "../shared/rewrite.ts";
import { planShift, type ShiftPlan } from "./plan.ts";

const MOST_ATTEMPTS = 8;

/** Runs `attempt` anew for as long as somebody else's edit or commit gets in between. */
export function despiteRaces<T>(attempt: () => T): T {
  for (let count = 1; ; count++) {
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof ChangedMeanwhile) || count >= MOST_ATTEMPTS) throw error;
    }
  }
}

/** Changes nothing. Throws `Refusal` where the move cannot be made. */
export function checkedShift(who: Requester, blame: Blame, tree: Tree, move: Sync): ShiftPlan {
  const operation = operationIn(who.scope.runtime, tree);
  if (operation)
    throw new Refusal(`nothing was changed, since ${shown(tree.root)} is in the middle of \`git ${operation}\``);
  const conflicted = blame.statuses
    .of(tree)
    .dirty.values()
    .filter((each) => each.conflicted);
  if (conflicted.length === 0) return planShift(who, blame, tree, move);
  const names = listed(conflicted.map((each) => shown(each.path)));
  throw new Refusal(
    `nothing was changed, since git has an unresolved conflict in ${names}`,
    "Resolve it and `git add` the file.",
  );
}

/** The caller has the tree's turn. Gives the files whose uncommitted work was carried along. */
export function shift(who: Requester, tree: Tree, move: Sync, why: Occasion): string[] {
  const { scope } = who;
  const { branch, from, to } = move;
  const git = gitIn(scope.runtime, tree).with({ GIT_NO_LAZY_FETCH: undefined });
  const blame = new Blame(scope, who.sessions);
  const { contents } = blame;
  const plan = checkedShift(who, blame, tree, move);
  const checkHead = (): void => {
    const head = headOf(scope.runtime, tree);
    if (head.commit !== from || head.branch !== branch)
      throw new ChangedMeanwhile("nothing was changed, since HEAD has moved meanwhile");
  };
  checkHead();
  snapshotTree(contents, tree, why, { status: blame.statuses.of(tree) });
  if (!isAncestor(git, from, to))
    snapshotRef(scope, why, { ref: branch ? `refs/heads/${branch}` : "HEAD", tip: from }, [to]);
  const between = withOldFiles(git, to, plan);
  const { files } = plan;
  for (const file of files)
    if (file.to) contents.put(contents.read(file.to.blob) ?? Buffer.alloc(0), path.join(tree.root, file.path));
  const earlier = lastSync(scope, tree);
  const underWay = { process: identifyProcess(process.pid), files: files.map((file) => [file.path, file.to] as const) };
  noteSync(scope, tree, { branch, from, to, underWay });

  const undoing: (() => void)[] = [() => noteSync(scope, tree, earlier)];
  asCall(
    who,
    { ...why, id: `${why.id}-git` },
    { rewrite: true, trees: [{ tree, targets: [], changesCheckout: true }] },
    () => {
      try {
        rewriteFiles(
          who,
          contents,
          tree,
          why,
          files.filter((file) => file.from || file.to),
        );
        const reversed = files.map((file) => ({ path: file.path, from: file.to, to: file.from, weave: file.was }));
        undoing.unshift(() => rewriteFiles(who, contents, tree, why, reversed));
        checkHead();
        switchFiles(git, from, between);
        undoing.unshift(() => switchFiles(git, between, from));
        setEntries(git, new Map(files.map((file) => [file.path, file.index.to])));
        undoing.unshift(() => setEntries(git, new Map(files.map((file) => [file.path, file.index.from]))));
        checkHead();
        if (git.run(["update-ref", "-m", why.before, "HEAD", to, from]).status !== 0)
          throw new ChangedMeanwhile("nothing was changed, since the branch could not be moved");
      } catch (error) {
        for (const undo of undoing) undo();
        throw error;
      }
    },
  );
  noteSync(scope, tree, { branch, from, to });
  handOverStaged(
    contents,
    tree,
    files.flatMap(({ path: name, index, stagers }) => (stagers ? { path: name, version: index.to, by: stagers } : [])),
  );
  git.run(["update-index", "-q", "--refresh"]);
  tellOfMove(who, tree, move);
  return files.filter((file) => !sameVersion(file.to, file.base ?? null)).map((file) => file.path);
}

/** The new commit's files, but with the old version of each that has uncommitted work, so that git leaves those alone. */
function withOldFiles(git: Git, to: string, { changes, files }: ShiftPlan): string {
  if (files.length === 0) return to;
  const before = new Map(changes.map((change) => [change.file, change.before ?? null]));
  return withScratchFolder(git.runtime, (folder) => {
    const scratch = git.with({ GIT_INDEX_FILE: path.join(folder, "index") });
    writeIndex(scratch, ["read-tree", to]);
    setEntries(scratch, new Map(files.map((file) => [file.path, before.get(file.path) ?? null])));
    return scratch.text(["write-tree"]);
  });
}

/** Git checks every file before it writes one. In a process group of its own, it finishes even if this command is killed. */
function switchFiles(git: Git, from: string, to: string): void {
  git.run(["update-index", "-q", "--refresh"]);
  try {
    writeIndex(git, ["read-tree", "-m", "-u", from, to], undefined, { ownGroup: true });
  } catch (error) {
    const isRace = error instanceof GitError && /not uptodate|would be (overwritten|removed)/.test(error.message);
    throw isRace ? new ChangedMeanwhile(`nothing was changed: ${error.message}`) : error;
  }
}

function tellOfMove({ scope, sessions, caller }: Requester, tree: Tree, { branch, from, to }: Sync): void {
  if (caller) ownMove(sessions, caller, tree, { branch, commit: from }, { branch, commit: to });
  for (const session of sessions.active()) {
    if (session.id === caller?.id || !baselineOf(scope, session).some(({ root }) => root === tree.root)) continue;
    const lines = driftOf(sessions, session, tree, "commit");
    if (lines.length > 0) sendNotice(scope, session.id, { text: lines.join("\n") });
  }
}

/** Finishes a move that was killed. True if there was one. The caller has the tree's turn. */
export function finishCutOff(who: Requester, tree: Tree, why: Occasion): boolean {
  const cutOff = lastSync(who.scope, tree);
  if (!cutOff?.underWay) return false;
  const { underWay, ...move } = cutOff;
  for (const folder of unique(underWay.files.map(([name]) => path.dirname(path.join(tree.root, name)))))
    for (const name of namesIn(folder).filter(isHalfWritten)) fs.rmSync(path.join(folder, name), { force: true });
  const head = headOf(who.scope.runtime, tree);
  const isPending = head.commit === move.from && head.branch === move.branch;
  if (isPending) despiteRaces(() => shift(who, tree, cutOff, why));
  else noteSync(who.scope, tree, head.commit === move.to ? move : undefined);
  return isPending;
}
