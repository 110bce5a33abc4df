import type { Command } from "commander";
import { restoreCommand } from "./restore.ts";
import { snapshotsCommand } from "./snapshots.ts";

export const recoveryCommands: readonly ((program: Command) => void)[] = [restoreCommand, snapshotsCommand];
