// A repository's backup, in the user's state folder. It outlives the checkout, and has what is needed to bring back
// uncommitted work and unpushed commits: the journal, the last looks, the saved contents and packs of commits. The
// contents of ignored files are only there, so that no image or archive with `.git` in it carries a `.env`.
import path from "node:path";
import { shortHash } from "../system/hash.ts";
import { userFolder } from "../system/paths.ts";
import type { Env } from "../system/runtime.ts";
import { State } from "../system/state/state.ts";
import type { Repository } from "./scope.ts";

/** In a backup: which repository it is of. */
export const ORIGIN = "repository.json";
/** In a repository's state: a note for each backup that has been joined to it. */
export const JOINED = "v2/backups";

export const backupsFolder = (env: Env): string => path.resolve(userFolder("state", env), "backups");

/** By path, so that a new clone in the same place finds it. */
export const backupOf = (env: Env, commonDir: string): State =>
  new State(path.join(backupsFolder(env), shortHash(commonDir)));

export const joinedNote = ({ root }: State): string => `${JOINED}/${shortHash(root)}.json`;

/** False once either side has been deleted, or the checkout has moved. */
export const isJoined = ({ state, backup }: Repository): boolean => state.has(joinedNote(backup)) && backup.has(ORIGIN);
