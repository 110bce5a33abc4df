// Keeps the commits that no remote has, as packs in the backup. Each look that finds a new tip adds a pack of what is new.

import fs from "node:fs";
import path from "node:path";
import { unique } from "../system/collections.ts";
import { branchesOf } from "../system/git/branches.ts";
import { remoteGit } from "../system/git/remote.ts";
import { type Git, GitError } from "../system/git/run.ts";
import { gitOf, type Head, headOf, type StashEntry, stashOf, treesOf } from "../system/git/trees.ts";
import { freshId } from "../system/hash.ts";
import { readTextIfAny } from "../system/paths.ts";
import { DeadlineError, timeLeft } from "../system/runtime.ts";
import { startIfDue } from "../system/state/background.ts";
import { writeWhole } from "../system/state/files.ts";
import { shapeOf } from "../system/state/shape.ts";
import type { State } from "../system/state/state.ts";
import { MINUTE, SECOND } from "../system/time.ts";
import { isJoined } from "./backup.ts";
import type { Repository } from "./scope.ts";

const UNPUSHED = "unpushed";
const REFS = "refs.json";
const FORMER_CONFIG = "former.config";
const SHRUNK = "shrunk.json";

/** What a repository had when it was last looked at. */
export interface RepositoryOutline {
  readonly branches: readonly (readonly [name: string, tip: string])[];
  /** Top first. */
  readonly stash: readonly StashEntry[];
  readonly trees: readonly (Head & { readonly id: string; readonly root: string })[];
  /** The sections of its config that say where it was cloned from, and who commits. */
  readonly config: string;
  /** Which of git's lasting files and folders it has. */
  readonly parts?: readonly string[];
}

export interface KeptRefs extends RepositoryOutline {
  /** Why the packs lack commits. `gc` makes up for what a hook had no time for. */
  readonly lacking?: "time ran out" | "over the size cap";
}

/** For each of the two git processes. */
const TIME_IN_A_HOOK = SECOND / 2;
const SHARE_OF_THE_STORE = 1 / 4;

export const readKeptRefs = (backup: State): KeptRefs | undefined =>
  backup.readExpendable(
    REFS,
    shapeOf<KeptRefs>({ branches: "array", stash: "array", trees: "array", config: "string" }),
  );

/** For a repository that has taken the place of the one whose refs are kept. */
export function forgetKeptRefs(backup: State): void {
  const kept = readKeptRefs(backup);
  if (kept) writeWhole(backup.path(FORMER_CONFIG), kept.config);
  backup.remove(REFS);
}

/** After `rm -rf .git && git init`, the commits that the packs build on are only on the former remotes. */
export const hasFormerRemotes = ({ backup }: Repository): boolean =>
  /^\s*\[remote\b/m.test(readTextIfAny(backup.path(FORMER_CONFIG)) ?? "");

export function fetchFormerRemotes(repo: Repository): boolean {
  const args = ["-c", `include.path=${repo.backup.path(FORMER_CONFIG)}`, "fetch", "--all", "--quiet"];
  if (hasFormerRemotes(repo)) remoteGit(repo.runtime, repo.commonDir).run(args);
  return hasFormerRemotes(repo);
}

/** In the backup, as `unpushed/ID-TIP.pack`. */
export const unpushedPacks = (backup: State): string[] => backup.list(UNPUSHED).map((name) => `${UNPUSHED}/${name}`);

/** It starts git only when a tip is new. */
export function keepUnpushed(repo: Repository): void {
  const { backup, runtime, state, commonDir } = repo;
  if (!isJoined(repo) || timeLeft(runtime) < 4 * TIME_IN_A_HOOK) return;
  const { lacking, ...kept } = readKeptRefs(backup) ?? {};
  const now = outlineOf(repo);
  if (JSON.stringify({ v: 1, ...now }) === JSON.stringify(kept) || isBeingDeleted(repo)) return;
  const old = "branches" in kept ? tipsOf(kept) : [];
  const fresh = tipsOf(now).filter((tip) => !old.includes(tip));
  try {
    keepRefs(repo, { ...now, lacking: addPack(repo, fresh, old, TIME_IN_A_HOOK) ?? lacking });
  } catch (error) {
    if (!(error instanceof DeadlineError || error instanceof GitError)) throw error;
    keepRefs(repo, { ...now, lacking: lacking ?? "time ran out" });
    if (error instanceof DeadlineError)
      startIfDue(state, runtime, { name: "gc", every: MINUTE, cwd: commonDir, args: ["gc", "--auto"] });
  }
}

/** For the watcher. Refs that have gone may be the start of `rm -rf .git`, so it acts on new tips alone. */
export function keepNewCommits(repo: Repository): void {
  const kept = readKeptRefs(repo.backup);
  const old = kept ? tipsOf(kept) : [];
  if (tipsOf(outlineOf(repo)).some((tip) => !old.includes(tip))) keepUnpushed(repo);
}

/** For `gc`: one pack of what is unpushed now. Gives the packs that this one replaces. */
export function repackUnpushed(repo: Repository): string[] {
  const [earlier, now] = [unpushedPacks(repo.backup), outlineOf(repo)];
  return keepRefs(repo, { ...now, lacking: addPack(repo, tipsOf(now), []) }) ? earlier : [];
}

/** False if `.git` is being deleted. The refs from before that are what the backup is for. */
function keepRefs(repo: Repository, refs: KeptRefs): boolean {
  if (isBeingDeleted(repo)) return false;
  repo.backup.write(REFS, refs);
  repo.backup.remove(SHRUNK);
  return true;
}

/** If the rest is still there a minute after a part has gone, somebody has removed that part alone. */
function isBeingDeleted({ backup, commonDir, runtime }: Repository): boolean {
  const parts = partsOf(commonDir);
  if ((readKeptRefs(backup)?.parts ?? []).every((name) => parts.includes(name))) return false;
  backup.create(SHRUNK, { at: runtime.now() });
  return runtime.now() - (backup.readExpendable(SHRUNK, shapeOf<{ at: number }>({ at: "number" }))?.at ?? 0) < MINUTE;
}

/** Git does not remove these once it has made them. */
const partsOf = (commonDir: string): string[] =>
  ["HEAD", "config", "objects", "refs", "packed-refs", "logs"].filter((name) =>
    fs.existsSync(path.join(commonDir, name)),
  );

/** Gives `git` the objects of all the backup's packs. */
export function fetchFromBackup(git: Git, backup: State): void {
  for (const name of unpushedPacks(backup))
    git.run(["index-pack", "--stdin"], { input: fs.readFileSync(backup.path(name)) });
}

function outlineOf({ runtime, commonDir }: Repository): RepositoryOutline {
  const sections = (readTextIfAny(path.join(commonDir, "config")) ?? "").split(/^(?=\s*\[)/m);
  return {
    branches: [...branchesOf(runtime, commonDir)],
    stash: stashOf(runtime, commonDir),
    trees: treesOf(commonDir).map((tree) => ({ id: tree.id, root: tree.root, ...headOf(runtime, tree) })),
    config: sections.filter((section) => /^\s*\[(remote|branch|user)\b/.test(section)).join(""),
    parts: partsOf(commonDir),
  };
}

const tipsOf = ({ branches, stash, trees }: RepositoryOutline): string[] =>
  unique([...branches.map(([, tip]) => tip), ...[...stash, ...trees].flatMap(({ commit }) => commit ?? [])]);

function addPack(
  { runtime, commonDir, backup, config }: Repository,
  tips: readonly string[],
  packed: readonly string[],
  timeout?: number,
): KeptRefs["lacking"] {
  if (tips.length === 0) return undefined;
  const git = gitOf(runtime, commonDir).with({ GIT_NO_REPLACE_OBJECTS: "1" });
  const input = [...tips, ...packed.map((tip) => `^${tip}`), ""].join("\n");
  const unpushed = ["rev-list", "--objects", "--ignore-missing", "--stdin", "--not", "--remotes"];
  const room = config.snapshots.maxStoreSize * SHARE_OF_THE_STORE;
  // With no time limit, a huge history would otherwise be packed in memory before its size is known.
  if (timeout === undefined && Number(git.text([...unpushed, "--disk-usage"], { input })) > room)
    return "over the size cap";
  const objects = git.bytes(unpushed, { input, timeout });
  if (objects.length === 0) return undefined;
  const pack = git.bytes(["pack-objects", "-q", "--stdout", "--threads=1", "--delta-base-offset"], {
    input: objects,
    timeout,
  });
  if (pack.length > room) return "over the size cap";
  const [newest] = objects.toString("latin1", 0, 65).split("\n");
  writeWhole(backup.path(`${UNPUSHED}/${freshId()}-${newest}.pack`), pack, backup.anchor);
  return undefined;
}
