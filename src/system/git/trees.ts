// Working trees, their HEAD, refs and stash. These are read from the files that git keeps wherever that is sure, so that a
// read-only call costs no git process.

import fs from "node:fs";
import path from "node:path";
import { cached, keepRecent } from "../collections.ts";
import { orUndefined } from "../errors.ts";
import { canonical, lstat, namesIn, readTextIfAny, relativeTo, upwards } from "../paths.ts";
import type { Env, Runtime } from "../runtime.ts";
import { shapeOf } from "../state/shape.ts";
import { State } from "../state/state.ts";
import { Git } from "./run.ts";

/** A working tree. All paths are canonical. */
export interface Tree {
  /** Its name inside the repository, which survives a move: "." or "worktrees/NAME". */
  readonly id: string;
  readonly root: string;
  readonly gitDir: string;
  readonly commonDir: string;
  readonly linked: boolean;
}

/** The innermost tree that holds `file`, which must be canonical but need not exist. */
export function treeAt(file: string, env: Env = {}): Tree | undefined {
  for (const folder of searched(file, env)) {
    const gitDir = gitDirOf(folder);
    if (gitDir) return isBare(gitDir) ? undefined : treeOf(folder, gitDir);
  }
  return undefined;
}

/** The tree that the runtime's folder lies in. */
export const currentTree = ({ cwd, env }: Pick<Runtime, "cwd" | "env">): Tree | undefined =>
  treeAt(canonical(cwd), env);

/** The repository that git would use in `start`: that of a tree, or a bare one. */
export function commonDirAt(start: string, env: Env = {}): string | undefined {
  for (const folder of searched(start, env)) {
    const gitDir = gitDirOf(folder) ?? (isGitDir(folder) ? folder : undefined);
    if (gitDir) return commonDirOf(gitDir);
  }
  return undefined;
}

/** The tree that a git dir and a work tree make together. */
export function treeOf(root: string, gitDir: string): Tree {
  const commonDir = commonDirOf(gitDir);
  return { id: relativeTo(commonDir, gitDir) || ".", root, gitDir, commonDir, linked: gitDir !== commonDir };
}

/** The main checkout. A bare clone has none. */
export function primaryTree(commonDir: string): Tree | undefined {
  if (isBare(commonDir)) return undefined;
  // A submodule's git dir lies in its parent's, and names its checkout.
  const named = coreSetting(commonDir, "worktree");
  if (named) return treeOf(canonical(path.resolve(commonDir, named)), commonDir);
  const [root = path.basename(commonDir) === ".git" ? path.dirname(commonDir) : undefined] = checkoutsNoted(commonDir);
  return root === undefined ? undefined : treeOf(root, commonDir);
}

/** In a git dir that lies apart from its checkout: the paths at which that checkout has been seen. */
export const CHECKOUTS = "cotenant/checkouts.jsonl";

/** Those that still lead to the git dir, from here. */
export const checkoutsNoted = (commonDir: string): string[] =>
  new State(commonDir)
    .readLog(CHECKOUTS, shapeOf<{ root: string }>({ root: "string" }))
    .flatMap(({ root }) => (gitDirOf(root) === commonDir ? root : []));

/** Every registered tree, the primary one first. A linked tree is listed even if its folder is gone. */
export function treesOf(commonDir: string): Tree[] {
  const linked = namesIn(path.join(commonDir, "worktrees")).flatMap((name) => {
    const gitDir = path.join(commonDir, "worktrees", name);
    const pointer = readTextIfAny(path.join(gitDir, "gitdir"))?.trim();
    const root = pointer && canonical(path.dirname(path.resolve(gitDir, pointer)));
    return root && !belongsToOriginal(root, gitDir) ? [treeOf(root, gitDir)] : [];
  });
  const primary = primaryTree(commonDir);
  return primary ? [primary, ...linked] : linked;
}

/** A copy of a repository still lists the original's linked trees. */
function belongsToOriginal(root: string, gitDir: string): boolean {
  const real = gitDirOf(root);
  const isTwin = real !== undefined && real !== gitDir && real.endsWith(path.join("worktrees", path.basename(gitDir)));
  return isTwin && lstat(real)?.ino !== lstat(gitDir)?.ino;
}

export const isGitDir = (folder: string): boolean =>
  fs.existsSync(path.join(folder, "HEAD")) &&
  (fs.existsSync(path.join(folder, "objects")) || fs.existsSync(path.join(folder, "commondir")));

/** The git dir that `folder/.git` is or names. */
export function gitDirOf(folder: string): string | undefined {
  const entry = path.join(folder, ".git");
  const stats = lstat(entry);
  if (!stats) return undefined;
  const named = stats.isDirectory() ? undefined : /^gitdir: (.+)/.exec(readTextIfAny(entry) ?? "")?.[1];
  const gitDir = stats.isDirectory() ? entry : canonical(named ? path.resolve(folder, named.trim()) : entry);
  return isGitDir(gitDir) ? gitDir : undefined;
}

export const objectFormat = (commonDir: string): "sha1" | "sha256" =>
  coreSetting(commonDir, "objectformat") === "sha256" ? "sha256" : "sha1";

export const hashSizeOf = (commonDir: string): number => (objectFormat(commonDir) === "sha1" ? 20 : 32);

function commonDirOf(gitDir: string): string {
  const named = readTextIfAny(path.join(gitDir, "commondir"))?.trim();
  return named ? canonical(path.resolve(gitDir, named)) : gitDir;
}

const saysBare = (gitDir: string): boolean => /^(true|yes|on|1)$/i.test(coreSetting(gitDir, "bare") ?? "");

const isBare = (gitDir: string): boolean => saysBare(gitDir) && !hasStrayBareFlag(gitDir);

/**
 * A `git init` in a git hook can set `core.bare` in a checkout by mistake. The files of its index still lie beside the
 * git dir then, which they do not in a repository that was made bare to hold worktrees.
 */
export function hasStrayBareFlag(gitDir: string): boolean {
  if (path.basename(gitDir) !== ".git" || !saysBare(gitDir)) return false;
  const [root, index] = [path.dirname(gitDir), readTextIfAny(path.join(gitDir, "index")) ?? ""];
  const isTracked = (name: string): boolean => index.includes(`${name}\0`) || index.includes(`${name}/`);
  return namesIn(root).some((name) => name !== ".git" && isTracked(name) && !gitDirOf(path.join(root, name)));
}

const MOST_CONFIGS = 32;
/** One event asks a dozen times. */
const configs = new Map<string, { stamp: string; text: string; values: Map<string, string | undefined> }>();

/** Settings that git itself writes when it makes a repository, and so always in this plain form. */
export function coreSetting(gitDir: string, key: string): string | undefined {
  const file = `${gitDir}${path.sep}config`;
  const stats = orUndefined(() => fs.statSync(file, { throwIfNoEntry: false }));
  const [stamp, known] = [`${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`, configs.get(file)];
  const config = known?.stamp === stamp ? known : { stamp, text: readTextIfAny(file) ?? "", values: new Map() };
  if (config !== known) keepRecent(configs, file, config, MOST_CONFIGS);
  return cached(
    config.values,
    key,
    () => new RegExp(`^\\s*${key}\\s*=\\s*"?(.*?)"?\\s*$`, "im").exec(config.text)?.[1],
  );
}

function* searched(file: string, env: Env): Generator<string> {
  const ceilings = (env.GIT_CEILING_DIRECTORIES ?? "").split(path.delimiter).filter(path.isAbsolute).map(canonical);
  for (const folder of upwards(file)) {
    if (folder !== file && ceilings.includes(folder)) return;
    yield folder;
  }
}

export const checkoutKey = (tree: Tree): string => `${tree.gitDir}\0${tree.root}`;

export interface Head {
  /** The short name. Absent when detached. */
  readonly branch?: string;
  /** Absent before the first commit. */
  readonly commit?: string;
}

export type Operation = "rebase" | "am" | "merge" | "cherry-pick" | "revert" | "bisect";

/** Git for one tree. The git dir is given, since the folder's `.git` may have been removed or replaced. */
export const gitIn = (runtime: Runtime, tree: Tree): Git =>
  new Git(runtime, tree.root, { GIT_DIR: tree.gitDir, GIT_WORK_TREE: tree.root });

/** Git for what all trees share: refs, objects and config. */
export const gitOf = (runtime: Runtime, commonDir: string): Git => new Git(runtime, commonDir, { GIT_DIR: commonDir });

export const usesReftable = (commonDir: string): boolean => fs.existsSync(path.join(commonDir, "reftable"));

const resolve = (git: Git, name: string): string | undefined => git.ask(["rev-parse", "-q", "--verify", name]);

export function headOf(runtime: Runtime, tree: Tree): Head {
  if (usesReftable(tree.commonDir)) {
    const git = gitOf(runtime, tree.gitDir);
    const branch = git.ask(["symbolic-ref", "-q", "HEAD"])?.replace(/^refs\/heads\//, "");
    return { branch, commit: resolve(git, "HEAD") };
  }
  const text = readTextIfAny(path.join(tree.gitDir, "HEAD"))?.trim();
  if (!text?.startsWith("ref: ")) return { commit: text };
  const ref = text.slice("ref: ".length);
  return { branch: ref.replace(/^refs\/heads\//, ""), commit: refValue(runtime, tree.commonDir, ref) };
}

/** The object that a full ref name points at. */
export function refValue(runtime: Runtime, commonDir: string, ref: string): string | undefined {
  if (usesReftable(commonDir)) return resolve(gitOf(runtime, commonDir), ref);
  const loose = readTextIfAny(path.join(commonDir, ref))?.trim();
  if (loose?.startsWith("ref: ")) return resolve(gitOf(runtime, commonDir), ref);
  if (loose) return loose;
  const packed = readTextIfAny(path.join(commonDir, "packed-refs")) ?? "";
  const end = packed.indexOf(` ${ref}\n`);
  return end < 0 ? undefined : packed.slice(packed.lastIndexOf("\n", end) + 1, end);
}

export interface StashEntry {
  readonly commit: string;
  readonly message: string;
}

/** The stash, top first. */
export function stashOf(runtime: Runtime, commonDir: string): StashEntry[] {
  const rows = usesReftable(commonDir)
    ? (gitOf(runtime, commonDir).ask(["log", "-g", "--format=- %H -%x09%gs", "refs/stash", "--"]) ?? "").split("\n")
    : (readTextIfAny(path.join(commonDir, "logs/refs/stash")) ?? "").split("\n").reverse();
  return rows.filter(Boolean).map((row) => ({ commit: row.split(" ")[1] ?? "", message: row.split("\t")[1] ?? "" }));
}

/** The operation that is stopped half-way in this tree. */
export function operationIn(runtime: Runtime, tree: Tree): Operation | undefined {
  const has = (name: string): boolean => fs.existsSync(path.join(tree.gitDir, name));
  const hasRef = (name: string): boolean =>
    usesReftable(tree.commonDir) ? resolve(gitOf(runtime, tree.gitDir), name) !== undefined : has(name);
  if (has("rebase-apply")) return has("rebase-apply/applying") ? "am" : "rebase";
  if (has("rebase-merge")) return "rebase";
  if (has("MERGE_HEAD")) return "merge";
  if (hasRef("CHERRY_PICK_HEAD")) return "cherry-pick";
  if (hasRef("REVERT_HEAD")) return "revert";
  const todo = readTextIfAny(path.join(tree.gitDir, "sequencer/todo"));
  if (todo) return todo.startsWith("revert") ? "revert" : "cherry-pick";
  return has("BISECT_LOG") ? "bisect" : undefined;
}

/** The branch that a tree is on, or will be on again when its rebase or bisect ends. */
export function branchHeldBy(runtime: Runtime, tree: Tree): string | undefined {
  const noted = ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"]
    .map((name) => readTextIfAny(path.join(tree.gitDir, name))?.trim())
    .find((name) => name && name !== "detached HEAD" && !/^[0-9a-f]{40,}$/.test(name));
  return headOf(runtime, tree).branch ?? noted?.replace(/^refs\/heads\//, "");
}
