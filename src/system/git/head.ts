// HEAD, refs, the stash and stopped operations. Read from git's files where that is sure, and asked of git otherwise.
import fs from "node:fs";
import path from "node:path";
import { readTextIfAny } from "../paths.ts";
import type { Runtime } from "../runtime.ts";
import { Git } from "./run.ts";
import type { Tree } from "./trees.ts";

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
