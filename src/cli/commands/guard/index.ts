import type { Command } from "commander";
import { addAllow } from "./allow.ts";
import { addExplain } from "./explain.ts";
import { addLog } from "./log.ts";
import { addStatus } from "./status.ts";

export const guardCommands: readonly ((program: Command) => void)[] = [addStatus, addExplain, addLog, addAllow];
