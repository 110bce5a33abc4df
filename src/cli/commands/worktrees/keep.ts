import { keepTree, liftKeep } from "../../../coordination/tree-locks.ts";
import { treeNamed, treesCalled } from "../../../features/worktrees/names.ts";
import { shown } from "../../../system/text.ts";
import { CliCommand, type Flags } from "../../command.ts";
import { inRepository, inTree } from "../../context.ts";
import { print, printJson } from "../../output.ts";

interface Options extends Flags {
  readonly reason?: string;
  readonly lift?: boolean;
}

export const keepCommand = new CliCommand("keep")
  .arguments("[tree] [reason...]")
  .summary("hold a tree against every clean-up")
  .description(
    "Locks a tree, named by its path or branch, so that neither `worktree retire`, git nor an agent's client removes it. By default it is the tree that you stand in.",
  )
  .option("-m, --reason <text>", "why, for whoever meets the lock")
  .option("--lift", "end the hold")
  .flags("json")
  .examples('cotenant worktree keep --reason "waiting for review"', "cotenant worktree keep --lift feature/cart")
  .action(hold);

function hold(first: string | undefined, rest: readonly string[], options: Options): void {
  const { scope, sessions } = inRepository();
  // No branch has a space in its name, so a phrase that is no folder either is the reason.
  const isReason = first !== undefined && /\s/.test(first) && !treesCalled(scope, first).length;
  const tree = treeNamed(scope, first === undefined || isReason ? inTree().tree.root : first);
  const reason = options.reason ?? ((isReason ? [first, ...rest] : rest).join(" ") || "no reason was given");
  const lifted = options.lift && liftKeep(sessions, tree);
  if (!options.lift) keepTree(tree, reason);
  if (options.json) printJson({ path: tree.root, kept: !options.lift, reason: options.lift ? null : reason });
  else if (options.lift) print(`${shown(tree.root)} ${lifted ? "is no longer kept" : "was not kept"}.`);
  else print(`${shown(tree.root)} is kept until you run this again with --lift.`);
}
