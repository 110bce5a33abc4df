import type { Command } from "commander";

export const setupCommands: readonly ((program: Command) => void)[] = [];
