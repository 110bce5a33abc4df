import type { Command } from "commander";
import { shown } from "../../../base/text.ts";
import { keep, liftKeep } from "../../../worktrees/keep.ts";
import { treeNamed } from "../../../worktrees/names.ts";
import { inRepository, inTree } from "../../context.ts";
import { examples, print } from "../../output.ts";

interface Options {
  readonly reason: string;
  readonly lift?: boolean;
}

export function addKeep(worktree: Command): void {
  worktree
    .command("keep [tree]")
    .summary("hold a tree against every clean-up")
    .description(
      "Locks a tree, named by its path or branch, so that neither `worktree retire`, git nor an agent's client removes it. By default it is the tree that you stand in.",
    )
    .option("-m, --reason <text>", "why, for whoever meets the lock", "no reason was given")
    .option("--lift", "end the hold")
    .addHelpText(
      "after",
      examples('cotenant worktree keep --reason "waiting for review"', "cotenant worktree keep --lift feature/cart"),
    )
    .action(hold);
}

function hold(word: string | undefined, { reason, lift }: Options): void {
  const { scope, sessions } = inRepository();
  const tree = treeNamed(scope, word ?? inTree().tree.root);
  if (lift) print(`${shown(tree.root)} ${liftKeep(sessions, tree) ? "is no longer kept" : "was not kept"}.`);
  else {
    keep(tree, reason);
    print(`${shown(tree.root)} is kept until you run this again with --lift.`);
  }
}
