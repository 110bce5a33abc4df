import type { Command } from "commander";
import { addCommit } from "./commit.ts";
import { addDiff } from "./diff.ts";
import { addAdopt, addTell } from "./handover.ts";
import { addRestore } from "./restore.ts";
import { addSnapshots } from "./snapshots.ts";
import { addUndo } from "./undo.ts";

export const recoveryCommands: readonly ((program: Command) => void)[] = [
  addCommit,
  addDiff,
  addUndo,
  addAdopt,
  addTell,
  addRestore,
  addSnapshots,
];
