import type { Command } from "commander";

export const freshnessCommands: readonly ((program: Command) => void)[] = [];
