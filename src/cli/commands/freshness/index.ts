import type { Command } from "commander";
import { conflictsCommand } from "./conflicts.ts";
import { pollUpstreamCommand } from "./poll-upstream.ts";
import { verifyCommand } from "./verify.ts";

export const freshnessCommands: readonly ((program: Command) => void)[] = [
  verifyCommand,
  conflictsCommand,
  pollUpstreamCommand,
];
