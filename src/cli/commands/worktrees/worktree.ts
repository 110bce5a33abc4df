import { CliCommand } from "../../command.ts";
import { releaseTreesCommand } from "../for-programs.ts";
import { keepCommand } from "./keep.ts";
import { listCommand } from "./list.ts";
import { moveCommand } from "./move.ts";
import { newCommand } from "./new.ts";
import { retireCommand } from "./retire.ts";
import { runCommand } from "./run.ts";

export const worktreeCommand = new CliCommand("worktree")
  .summary("make, keep and retire worktrees")
  .description("Makes, keeps and retires worktrees, with nothing lost at either end.")
  .examples("cotenant worktree new feature/cart", "cotenant worktree move feature/cart", "cotenant worktree retire")
  .addCommand(releaseTreesCommand, { hidden: true });

for (const command of [newCommand, moveCommand, runCommand, keepCommand, listCommand, retireCommand])
  worktreeCommand.addCommand(command);
