import fs from "node:fs";
import path from "node:path";
import { namesIn, readTextIfAny } from "../paths.ts";
import { gitDirOf, type Tree, treeOf } from "./trees.ts";

/** As `.gitmodules` has them, but for any that would lead out of the tree. */
export function submodulePaths(tree: Tree): string[] {
  const text = readTextIfAny(path.join(tree.root, ".gitmodules")) ?? "";
  const names = [...text.matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gm)].map(([, name = ""]) => name);
  return names.filter((name) => !name.split(/[\\/]/).some((part) => part === ".." || part === "." || part === ""));
}

/** Those that are checked out, and that `isWanted` by their path. */
export const submodulesOf = (tree: Tree, isWanted: (name: string) => boolean = () => true): Tree[] =>
  submodulePaths(tree).flatMap((name) => {
    const root = path.join(tree.root, name);
    const gitDir = gitDirOf(root);
    return gitDir && isWanted(name) ? treeOf(root, gitDir) : [];
  });

/** The repositories of submodules that a git dir holds, at any depth. */
export function submoduleGitDirs(gitDir: string): string[] {
  const below = (folder: string): string[] =>
    namesIn(folder)
      .map((name) => path.join(folder, name))
      .flatMap((child) =>
        fs.existsSync(path.join(child, "HEAD")) ? [child, ...submoduleGitDirs(child)] : below(child),
      );
  return below(path.join(gitDir, "modules"));
}
