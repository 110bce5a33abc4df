import type { Command } from "commander";
import { examples } from "../../output.ts";
import { keepCommand } from "./keep.ts";
import { listCommand } from "./list.ts";
import { moveCommand } from "./move.ts";
import { newCommand } from "./new.ts";
import { releaseCommand } from "./release.ts";
import { retireCommand } from "./retire.ts";
import { runCommand } from "./run.ts";

function worktreeCommand(program: Command): void {
  const worktree = program
    .command("worktree")
    .description("make, keep and retire worktrees, with nothing lost at either end")
    .addHelpText(
      "after",
      examples("cotenant worktree new feature/cart", "cotenant worktree move feature/cart", "cotenant worktree retire"),
    );
  for (const add of [newCommand, moveCommand, runCommand, keepCommand, listCommand, retireCommand, releaseCommand])
    add(worktree);
}

export const worktreeCommands: readonly ((program: Command) => void)[] = [worktreeCommand];
