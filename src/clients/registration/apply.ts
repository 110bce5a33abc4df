// Carries out a plan of `install` or `uninstall`.
import fs from "node:fs";
import path from "node:path";
import { unique } from "../../system/collections.ts";
import { orUndefined, UserError } from "../../system/errors.ts";
import { canonical, isWithin, lstat, upwards, userFolder } from "../../system/paths.ts";
import type { Env } from "../../system/runtime.ts";
import { removeIfThere, writeWhole } from "../../system/state/files.ts";
import { shown } from "../../system/text.ts";
import { readBytesIfAny } from "../../system/text-file.ts";
import { type Receipt, readReceipt, receiptFile } from "./own-files.ts";
import { type InstallPlan, isSameContent, type PlannedChange } from "./plan.ts";

export function applyPlan({ changes, registered }: InstallPlan, env: Env): void {
  for (const change of changes) assertUnchanged(change);
  const earlier = readReceipt(env);
  const written = changes.filter(({ after }) => after).map(({ file }) => file);
  const folders = unique([...earlier.folders, ...written.flatMap(missingFolders)]);
  // The receipt comes first, so that `uninstall` can undo an install that is cut short.
  if (written.length > 0) saveReceipt({ format: 1, files: { ...earlier.files, ...registered }, folders }, env);
  for (const change of changes) carryOut(change);
  const removed = changes.filter(({ after }) => !after).map(({ file }) => file);
  const isLast = Object.keys(registered).length === 0;
  if (isLast) removeIfThere(receiptFile(env));
  removeEmptyFolders([...folders, ...removed.flatMap((file) => ownFolders(file, env))], [...removed, receiptFile(env)]);
  if (!isLast)
    saveReceipt({ format: 1, files: registered, folders: folders.filter((folder) => fs.existsSync(folder)) }, env);
}

/** A running client may write its settings while the person reads the plan. */
function assertUnchanged({ file, before }: PlannedChange): void {
  if (!isSameContent(readBytesIfAny(file), before))
    throw new UserError(
      `${shown(file)} has changed since the plan was made, so nothing was changed`,
      "Run the command again.",
    );
}

function saveReceipt(receipt: Receipt, env: Env): void {
  fs.mkdirSync(userFolder("data", env), { recursive: true });
  writeWhole(receiptFile(env), `${JSON.stringify(receipt, undefined, 2)}\n`);
}

/** A settings file may be a link into the user's dotfiles, so the link's target is changed. */
function carryOut({ what, file, before, after }: PlannedChange): void {
  if (!after) removeIfThere(what === "hooks" ? canonical(file) : file);
  else if (before) replaceContent(canonical(file), after);
  else {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, after, { mode: what === "launcher" ? 0o755 : 0o666 });
  }
}

function replaceContent(file: string, content: Buffer): void {
  const { mode, uid, gid } = fs.statSync(file);
  writeWhole(file, content);
  fs.chmodSync(file, mode);
  if (process.getuid?.() === 0) fs.chownSync(file, uid, gid);
}

const missingFolders = (file: string): string[] => [...upwards(path.dirname(file))].filter((folder) => !lstat(folder));

/** The folders above a file that are known to be cotenant's even without a receipt. */
const ownFolders = (file: string, env: Env): string[] =>
  [...upwards(path.dirname(file))].filter(
    (folder) => isWithin(folder, userFolder("data", env)) || /skills[\\/]cotenant([\\/]\.claude-plugin)?$/.test(folder),
  );

function removeEmptyFolders(folders: readonly string[], removed: readonly string[]): void {
  const emptied = unique(folders).filter((folder) => removed.some((file) => isWithin(file, folder)));
  // A folder that holds something else by now cannot be removed, and stays.
  for (const folder of emptied.sort((a, b) => b.length - a.length)) orUndefined(() => fs.rmdirSync(folder));
}
