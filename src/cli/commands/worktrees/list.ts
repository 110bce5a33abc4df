import { type ListedTree, listTrees } from "../../../features/worktrees/list.ts";
import type { TreeVerdict } from "../../../features/worktrees/verdict.ts";
import { shortId } from "../../../system/git/log.ts";
import { relativeTo } from "../../../system/paths.ts";
import { counted, printable, shown } from "../../../system/text.ts";
import { CliCommand, type Flags } from "../../command.ts";
import { inRepository } from "../../context.ts";
import { paint, print, printJson, table } from "../../output.ts";

const HEADINGS = ["TREE", "BRANCH", "OWNER", "UNCOMMITTED", "AHEAD", "BEHIND", "VERDICT"];

export const listCommand = new CliCommand("list")
  .alias("ls")
  .summary("show each tree, who has it, and whether it can go")
  .description(
    "Shows each tree with its owner, its uncommitted files, how far it is ahead of and behind the default branch as last fetched, and what `worktree retire` would do with it.",
  )
  .flags("json")
  .examples("cotenant worktree list")
  .action(list);

function list({ json }: Flags): void {
  const { scope, sessions, caller } = inRepository();
  const trees = listTrees(scope, sessions, caller);
  if (json) printJson({ trees: trees.map(asJson) });
  else print(table([HEADINGS.map((text) => paint("dim", text)), ...trees.map((tree) => row(tree, scope.runtime.cwd))]));
}

function row(listed: ListedTree, cwd: string): string[] {
  const { tree, owner, holdings, ahead, behind } = listed;
  return [
    folderOf(listed, cwd),
    branchOf(listed),
    owner ? `${printable(owner.session.name, 40)} (${owner.state})` : "-",
    holdings ? fileCount(holdings.uncommitted) : "?",
    String(ahead ?? "?"),
    String(behind ?? "?"),
    tree.linked ? verdictText(listed) : paint("dim", "primary"),
  ];
}

const fileCount = ({ length }: readonly string[]): string => (length > 0 ? counted(length, "file") : "-");

function asJson(listed: ListedTree): object {
  const { owner, ahead = null, behind = null } = listed;
  const { id, name, client } = owner?.session ?? {};
  return { ...verdictJson(listed), owner: owner ? { id, name, client, state: owner.state } : null, ahead, behind };
}

// A tree's verdict, as `list` and `retire` both show it.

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
