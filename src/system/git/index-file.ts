// Changes to an index, made by git itself so that its lock is held no longer than git would hold it.
import { Refusal } from "../errors.ts";
import { printable } from "../text.ts";
import { pause, SECOND } from "../time.ts";
import type { Entry } from "./dirty-paths.ts";
import { type Git, GitError, type GitOptions } from "./run.ts";

const LOCK_TIMEOUT = 10 * SECOND;
const BETWEEN_TRIES = 50;

/** `null` takes a path out. */
export function setEntries(git: Git, entries: ReadonlyMap<string, Entry | null>): void {
  const rows = [...entries].flatMap(([name, entry]) => (entry ? `${entry.mode} ${entry.blob}\t${name}\0` : []));
  const removed = [...entries].flatMap(([name, entry]) => (entry ? [] : `${name}\0`));
  if (removed.length > 0) writeIndex(git, ["update-index", "-z", "--force-remove", "--stdin"], removed.join(""));
  if (rows.length > 0) writeIndex(git, ["update-index", "-z", "--index-info"], rows.join(""));
}

/** Runs a command that writes the index, and waits a while for whoever holds its lock. */
export function writeIndex(git: Git, args: readonly string[], input?: string, options?: GitOptions): void {
  for (let waited = 0; ; waited += BETWEEN_TRIES) {
    // Writing a split index can expire the shared file that another index needs.
    const { status, stderr } = git.run(["-c", "splitIndex.sharedIndexExpire=never", ...args], { ...options, input });
    if (status === 0) return;
    const lock = /Unable to create '(.*\.lock)': File exists/.exec(stderr)?.[1];
    if (!lock) throw new GitError(`git ${args[0]} failed: ${printable(stderr.trim(), 400)}`);
    if (waited >= LOCK_TIMEOUT) {
      const hint = "Try again when it has finished. If no git is running, delete that file.";
      throw new Refusal(`another git process holds ${printable(lock, 300)}`, hint);
    }
    pause(BETWEEN_TRIES);
  }
}
