import type { Command } from "commander";

export const coordinationCommands: readonly ((program: Command) => void)[] = [];
