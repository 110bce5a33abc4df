import type { Command } from "commander";
import { addConflicts } from "./conflicts.ts";
import { addPollUpstream } from "./poll-upstream.ts";
import { addVerify } from "./verify.ts";

export const freshnessCommands: readonly ((program: Command) => void)[] = [addVerify, addConflicts, addPollUpstream];
