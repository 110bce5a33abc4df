import { occasion } from "../../ownership/snapshot.ts";
import { moveHome } from "../../sessions/presence.ts";
import { Sessions } from "../../sessions/registry.ts";
import type { Session } from "../../sessions/session.ts";
import { writeJournal } from "../../store/journal.ts";
import type { Repository } from "../../store/repository.ts";
import { holdingsOf } from "../../system/git/holdings.ts";
import { shellLine, shown } from "../../system/text.ts";
import { ignoredFilesOf } from "./ignored.ts";
import { deleteBranch, eraseTree, saveTree } from "./remove.ts";
import { type Criteria, type Reason, TreeJudge, type TreeVerdict } from "./verdict.ts";

export interface RetireOptions extends Criteria {
  readonly keepBranch?: boolean;
}

export type Retirement =
  | { readonly retired: true; readonly snapshot: string; readonly branchDeleted: boolean }
  | { readonly retired: false; readonly reasons: readonly Reason[] };

/** Whether the branch goes with the tree. */
export const losesBranch = (judge: TreeJudge, verdict: TreeVerdict, { keepBranch }: RetireOptions): boolean =>
  !keepBranch &&
  verdict.branch !== undefined &&
  !judge.isProtected(verdict.branch) &&
  (verdict.landing?.state === "merged" || (verdict.landing?.state === "unused" && Boolean(verdict.holdings?.status)));

/** Saves and removes a tree that was judged removable. It checks again, since the person may have taken minutes. */
export function retireTree(
  repo: Repository,
  caller: Session | undefined,
  verdict: TreeVerdict,
  options: RetireOptions,
): Retirement {
  const { tree, branch, holdings: judged } = verdict;
  const why = occasion(shellLine(["cotenant", "worktree", "retire", tree.root]), caller?.id);
  const { status } = holdingsOf(repo.runtime, tree);
  const ignored = status && ignoredFilesOf(repo, tree, status);
  const saved = saveTree(repo, tree, why, ignored?.toSave ?? []);
  const sessions = new Sessions(repo);
  const judge = new TreeJudge(repo, sessions, caller);
  const holdings = holdingsOf(repo.runtime, tree);
  const unsaved = [
    ...(ignored?.unsavable ?? []),
    ...saved.skipped
      .filter(({ path }) => ignored?.toSave.includes(path))
      .map(({ path, why }) => `${shown(path)}: ${why}`),
  ];
  const reasons = [...judge.users(tree, options), ...judge.work(tree, holdings)];
  if (unsaved.length > 0 && !options.dropIgnored) {
    reasons.push({ code: "ignored", text: `an ignored file could not be saved: ${unsaved[0]}` });
  }
  const { commit } = holdings.head;
  if (commit !== judged?.head.commit || holdings.head.branch !== judged?.head.branch) {
    reasons.push({ code: "unknown", text: "its HEAD has moved since it was judged" });
  }
  if (reasons.length > 0) return { retired: false, reasons };

  eraseTree(repo, tree);
  const mayDelete = saved.hasCommits && losesBranch(judge, verdict, options);
  const branchDeleted = Boolean(mayDelete && branch && commit && deleteBranch(repo, branch, commit));
  if (caller?.home === tree.root) moveHome(sessions, caller, repo.runtime.cwd);
  writeJournal(repo.state, {
    type: "retired",
    at: repo.runtime.now(),
    session: caller?.id,
    root: tree.root,
    snapshot: why.id,
    summary: `retired ${shown(tree.root)}${branchDeleted ? ` and its branch ${shown(branch ?? "")}` : ""}`,
  });
  return { retired: true, snapshot: why.id, branchDeleted };
}
