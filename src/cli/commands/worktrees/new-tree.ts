// The options and the report that `new`, `move` and `run` have in common.
import { Option } from "commander";
import type { NewTree } from "../../../features/worktrees/create.ts";
import { shortId } from "../../../system/git/log.ts";
import { listed, shown } from "../../../system/text.ts";
import type { CliCommand, Flags } from "../../command.ts";
import { remark, warn } from "../../output.ts";

export interface StartOptions extends Flags {
  readonly base?: string;
  readonly existing?: boolean;
  readonly repo?: string;
  readonly setup: boolean;
}

export const NO_SETUP_OPTION = ["--no-setup", "leave out the config's links, copies and set-up command"] as const;
export const PATH_OPTION = ["--path <folder>", "where to put it; by default beside the checkout"] as const;

export const withStartOptions = (command: CliCommand): CliCommand =>
  command
    .option("--base <commit>", "start here, not at the remote's default branch")
    .addOption(new Option("--existing", "use a branch that exists, here or on the remote").conflicts("base"))
    .option("--repo <owner/name>", "find the clone of this repository, wherever the command runs")
    .option(...NO_SETUP_OPTION);

export function reportNewTree({ branch, start, linked, copied, notes }: NewTree): void {
  notes.forEach(warn);
  const commit = shortId(start.commit);
  const from = start.from === start.commit || start.attach ? `at ${commit}` : `from ${shown(start.from)} (${commit})`;
  remark(`Made a tree for ${shown(branch)} ${from}.`);
  if (linked.length > 0) remark(`Linked ${listed(linked.map(shown))}.`);
  if (copied.length > 0) remark(`Copied ${listed(copied.map(shown))}.`);
}

export const newTreeJson = ({ tree, branch, start, linked, copied, notes }: NewTree): object => ({
  path: tree.root,
  branch,
  commit: start.commit,
  from: start.from,
  linked,
  copied,
  notes,
});
