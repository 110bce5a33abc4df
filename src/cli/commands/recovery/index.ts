import type { Command } from "commander";
import { addAdopt } from "./adopt.ts";
import { addCommit } from "./commit.ts";
import { addDiff } from "./diff.ts";
import { addGc } from "./gc.ts";
import { addRestore } from "./restore.ts";
import { addSnapshots } from "./snapshots.ts";
import { addTell } from "./tell.ts";
import { addUndo } from "./undo.ts";

export const recoveryCommands: readonly ((program: Command) => void)[] = [
  addCommit,
  addDiff,
  addUndo,
  addAdopt,
  addTell,
  addRestore,
  addSnapshots,
  addGc,
];
