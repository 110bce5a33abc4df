// A tree's verdict, as `list` and `retire` both show it.

import type { TreeVerdict } from "../../../features/worktrees/verdict.ts";
import { shortId } from "../../../system/git/log.ts";
import { relativeTo } from "../../../system/paths.ts";
import { shown } from "../../../system/text.ts";
import { paint } from "../../output.ts";

/** The tree's relative path or its absolute one, whichever is shorter. */
export function folderOf({ tree }: TreeVerdict, cwd: string): string {
  const relative = relativeTo(cwd, tree.root) || ".";
  return shown(relative.length < tree.root.length ? relative : tree.root);
}

export const branchOf = ({ branch, holdings }: TreeVerdict): string =>
  branch === undefined ? `(detached at ${shortId(holdings?.head.commit ?? "?")})` : shown(branch);

export function verdictText(verdict: TreeVerdict): string {
  const [first] = verdict.reasons;
  return first ? `${paint("yellow", "stays")}: ${first.text}` : `${paint("green", "retire")}: ${whyFree(verdict)}`;
}

function whyFree({ landing, holdings }: TreeVerdict): string {
  if (!holdings?.status) return "its folder is gone";
  if (landing?.state === "merged") return landing.how;
  return landing?.state === "unused" ? "it never had a commit of its own" : "its commits are on another ref";
}

export const verdictJson = (verdict: TreeVerdict): object => ({
  path: verdict.tree.root,
  branch: verdict.branch ?? null,
  commit: verdict.holdings?.head.commit ?? null,
  primary: !verdict.tree.linked,
  missing: verdict.holdings !== undefined && !verdict.holdings.status,
  uncommitted: verdict.holdings?.uncommitted ?? null,
  verdict: verdict.reasons.length === 0 ? "retire" : "stay",
  reason: verdict.reasons[0]?.text ?? whyFree(verdict),
  reasons: verdict.reasons,
});
