import type { Command } from "commander";

export const checkupCommands: readonly ((program: Command) => void)[] = [];
