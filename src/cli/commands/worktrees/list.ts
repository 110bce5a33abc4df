import { type ListedTree, listTrees } from "../../../features/worktrees/list.ts";
import { counted, printable } from "../../../system/text.ts";
import { CliCommand, type Flags } from "../../command.ts";
import { inRepository } from "../../context.ts";
import { paint, print, printJson, table } from "../../output.ts";
import { branchOf, folderOf, verdictJson, verdictText } from "./verdicts.ts";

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
