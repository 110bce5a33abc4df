import type { Command } from "commander";

export const guardCommands: readonly ((program: Command) => void)[] = [];
