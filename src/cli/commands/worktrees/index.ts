import type { Command } from "commander";

export const worktreeCommands: readonly ((program: Command) => void)[] = [];
