import type { Command } from "commander";
import { examples } from "../../output.ts";
import { addKeep } from "./keep.ts";
import { addList } from "./list.ts";
import { addMove } from "./move.ts";
import { addNew } from "./new.ts";
import { addRelease } from "./release.ts";
import { addRetire } from "./retire.ts";
import { addRun } from "./run.ts";

function addWorktree(program: Command): void {
  const worktree = program
    .command("worktree")
    .summary("make, keep and retire worktrees")
    .description("Makes, keeps and retires worktrees, with nothing lost at either end.")
    .addHelpText(
      "after",
      examples("cotenant worktree new feature/cart", "cotenant worktree move feature/cart", "cotenant worktree retire"),
    );
  for (const add of [addNew, addMove, addRun, addKeep, addList, addRetire, addRelease]) add(worktree);
}

export const worktreeCommands: readonly ((program: Command) => void)[] = [addWorktree];
