import type { Command } from "commander";
import { commitCommand } from "./commit.ts";
import { diffCommand } from "./diff.ts";
import { adoptCommand, tellCommand } from "./handover.ts";
import { restoreCommand } from "./restore.ts";
import { snapshotsCommand } from "./snapshots.ts";
import { undoCommand } from "./undo.ts";

export const recoveryCommands: readonly ((program: Command) => void)[] = [
  commitCommand,
  diffCommand,
  undoCommand,
  adoptCommand,
  tellCommand,
  restoreCommand,
  snapshotsCommand,
];
