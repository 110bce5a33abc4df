import type { Command } from "commander";

export const recoveryCommands: readonly ((program: Command) => void)[] = [];
