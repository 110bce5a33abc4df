import type { Command } from "commander";
import { pollUpstreamCommand } from "./poll-upstream.ts";

export const freshnessCommands: readonly ((program: Command) => void)[] = [pollUpstreamCommand];
