// Finds working trees from the files that git keeps, so that a read-only call costs no git process.

import fs from "node:fs";
import path from "node:path";
import { canonical, lstat, namesIn, readTextIfAny, relativeTo, upwards } from "../paths.ts";
import type { Env, Runtime } from "../runtime.ts";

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
  return path.basename(commonDir) === ".git" ? treeOf(path.dirname(commonDir), commonDir) : undefined;
}

/** Every registered tree, the primary one first. A linked tree is listed even if its folder is gone. */
export function treesOf(commonDir: string): Tree[] {
  const linked = namesIn(path.join(commonDir, "worktrees")).flatMap((name) => {
    const gitDir = path.join(commonDir, "worktrees", name);
    const pointer = readTextIfAny(path.join(gitDir, "gitdir"))?.trim();
    return pointer ? [treeOf(canonical(path.dirname(path.resolve(gitDir, pointer))), gitDir)] : [];
  });
  const primary = primaryTree(commonDir);
  return primary ? [primary, ...linked] : linked;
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

function commonDirOf(gitDir: string): string {
  const named = readTextIfAny(path.join(gitDir, "commondir"))?.trim();
  return named ? canonical(path.resolve(gitDir, named)) : gitDir;
}

const isBare = (gitDir: string): boolean => coreSetting(gitDir, "bare") === "true";

/** Settings that git itself writes when it makes a repository, and so always in this plain form. */
export function coreSetting(gitDir: string, key: string): string | undefined {
  const config = readTextIfAny(path.join(gitDir, "config")) ?? "";
  return new RegExp(`^\\s*${key}\\s*=\\s*"?(.*?)"?\\s*$`, "im").exec(config)?.[1];
}

function* searched(file: string, env: Env): Generator<string> {
  const ceilings = (env.GIT_CEILING_DIRECTORIES ?? "").split(path.delimiter).filter(path.isAbsolute).map(canonical);
  for (const folder of upwards(file)) {
    if (folder !== file && ceilings.includes(folder)) return;
    yield folder;
  }
}

export const checkoutKey = (tree: Tree): string => `${tree.gitDir}\0${tree.root}`;
