// Who may use a state folder. It is private to the owner of the folder above it, also when root writes there. Only
// where that folder is shared on purpose is the state shared too: whoever can write a git dir can already run code as you.

import fs from "node:fs";
import path from "node:path";
import { orUndefined } from "../errors.ts";
import { lstat, namesIn } from "../paths.ts";
import { SYSTEM } from "../platform/system.ts";

const SETGID = 0o2000;
const STICKY = 0o1000;

const isRoot = (): boolean => process.geteuid?.() === 0;

/** The bits of the group and of others. `setgid` marks a folder whose new entries are shared like itself. */
const inherited = ({ mode }: Pick<fs.Stats, "mode">): number =>
  mode & SETGID && !(mode & STICKY) ? (mode & 0o020 ? 0o070 : 0) | (mode & 0o002 ? 0o007 : 0) : 0;

function grant(entry: string, { uid, gid }: fs.Stats, shared: number): void {
  const stats = lstat(entry);
  if (!stats || stats.isSymbolicLink()) return;
  const mode = stats.isDirectory() ? 0o700 | shared | (shared && SETGID) : 0o600 | (shared & 0o666);
  // Another user's file cannot be changed, and some file systems have no owners.
  if (isRoot() ? stats.uid !== uid : shared && stats.gid !== gid)
    orUndefined(() => fs.lchownSync(entry, isRoot() ? uid : stats.uid, gid));
  if (shared && (stats.mode & 0o7777) !== mode) orUndefined(() => fs.chmodSync(entry, mode));
}

/** For a file or folder that has just been made. */
export function inheritAccess(entry: string): void {
  const folder = lstat(path.dirname(entry));
  const isOpenToAll = !folder || (folder.mode & STICKY) !== 0;
  if (!isOpenToAll && (inherited(folder) || (isRoot() && folder.uid !== 0))) grant(entry, folder, inherited(folder));
}

/** For a file of the user's that root writes anew: it goes to the owner of what it replaces, or else of its folder. */
export function inheritOwner(entry: string, replaced?: fs.Stats): void {
  const owner = isRoot() ? (replaced ?? lstat(path.dirname(entry))) : undefined;
  if (owner) orUndefined(() => fs.lchownSync(entry, owner.uid, owner.gid));
}

/** Brings a whole state folder in line with the folder above it. Unless `thorough`, only if its top is out of line. */
export function mendAccess(root: string, thorough = false): void {
  const [above, top] = [lstat(path.dirname(root)), lstat(root)];
  if (!above || !top || above.mode & STICKY || !SYSTEM.isPosix) return;
  // A umask of 002 makes every folder writable for the user's own group, which says nothing.
  const isDeliberate = above.mode & 0o002 || (!isRoot() && above.gid !== process.getegid?.());
  const shared = inherited({ mode: above.mode | (isDeliberate ? SETGID : 0) });
  const isTaken = isRoot() && above.uid !== 0;
  const isInLine = (!isTaken || top.uid === above.uid) && (!shared || inherited(top) === shared);
  if (thorough ? !isTaken && !shared : isInLine) return;
  const visit = (entry: string): void => {
    if (lstat(entry)?.isDirectory()) for (const name of namesIn(entry)) visit(path.join(entry, name));
    grant(entry, above, shared);
  };
  visit(root);
}
