// What a new tree needs in order to work, and git does not give it: dependencies, commit hooks, and what
// `.worktreeinclude` lists. All are paths that git ignores in the tree that they come from.
import fs from "node:fs";
import path from "node:path";
import { isLockfile } from "../../ownership/generated.ts";
import { ignoredAmong } from "../../system/git/ignored.ts";
import type { Git } from "../../system/git/run.ts";
import type { Status } from "../../system/git/status.ts";
import type { Tree } from "../../system/git/trees.ts";
import { canonical, isUnder, isWithin, lstat, namesIn, readTextIfAny, relativeTo } from "../../system/paths.ts";
import { listed, shown } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";

/** These work wherever they lie. */
const DEPENDENCIES = /(^|\/)(node_modules|bower_components|vendor|\.yarn(\/\w+)?|\.pnp\.[\w.]+)$/;
/** A Python environment has its own path written all through it. */
const isPythonEnvironment = (folder: string): boolean => lstat(path.join(folder, "pyvenv.cfg")) !== undefined;

const ignoredIn = ({ ignoredFiles, ignoredFolders }: Status): string[] => [...ignoredFiles, ...ignoredFolders];

/** The file is written like `.gitignore`. */
export function includedPaths(git: Git, source: Tree, tree: Tree): string[] {
  const text = [tree, source].map(({ root }) => readTextFile(path.join(root, ".worktreeinclude"))).find(Boolean) ?? "";
  const patterns = text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"));
  if (patterns.length === 0) return [];
  const found = git.fields([
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    ...patterns.map((pattern) => `--exclude=${pattern}`),
    "--",
    ":(exclude,glob)**/node_modules/**",
  ]);
  return [
    ...ignoredAmong(
      git,
      found.filter((name) => !name.endsWith("/")),
    ),
  ];
}

/** husky keeps its hooks in an ignored folder, and git skips hooks that are not there without a word. */
export function hookPaths(git: Git, source: Tree, status: Status): string[] {
  const configured = git.ask(["config", "core.hooksPath"]);
  if (!configured || path.isAbsolute(configured)) return [];
  const folder = relativeTo(source.root, path.resolve(source.root, configured));
  return ignoredIn(status).flatMap((name) => (isUnder(name, folder) ? name : isUnder(folder, name) ? folder : []));
}

export const dependencyPaths = (tree: Tree, status: Status): string[] =>
  ignoredIn(status).filter((name) => DEPENDENCIES.test(name) && lstat(path.join(tree.root, path.dirname(name))));

/** What the dependencies that were brought along do not cover. */
export function notesOnDependencies(source: Tree, tree: Tree, status: Status, brought: readonly string[]): string[] {
  const environments = status.ignoredFolders.filter(
    (name) => isPythonEnvironment(path.join(source.root, name)) && !brought.includes(name),
  );
  const differs = (name: string): boolean =>
    readTextIfAny(path.join(source.root, name)) !== readTextIfAny(path.join(tree.root, name));
  const lockfiles = brought.some((name) => DEPENDENCIES.test(name))
    ? namesIn(tree.root).filter((name) => isLockfile(name) && differs(name))
    : [];
  return [
    ...environments.map(
      (name) => `${shown(name)} works only where it was made, so the new tree has none. Make it there anew`,
    ),
    ...(lockfiles.length > 0
      ? [`the dependencies were installed for another ${listed(lockfiles.map(shown))}. Install them there`]
      : []),
  ];
}

/** The links in a folder of packages that lead to the source tree's own files, as those to workspace packages do. */
export function workspaceLinks(folder: string, source: Tree): string[] {
  const packages = namesIn(folder).flatMap((name) =>
    name.startsWith("@") ? namesIn(path.join(folder, name)).map((inner) => `${name}/${inner}`) : name,
  );
  return packages.filter((name) => {
    const target = lstat(path.join(folder, name))?.isSymbolicLink() && canonical(path.join(folder, name));
    return (
      target && isWithin(target, source.root) && !relativeTo(source.root, target).split("/").includes("node_modules")
    );
  });
}

/** A relative link leads into the copy's own tree already. One with a full path, as each junction on Windows has, does not. */
export function relink(from: string, to: string, source: Tree, tree: Tree): void {
  for (const name of workspaceLinks(from, source)) {
    const link = path.join(to, name);
    if (!path.isAbsolute(fs.readlinkSync(link))) continue;
    fs.unlinkSync(link);
    fs.symlinkSync(
      path.join(tree.root, path.relative(source.root, canonical(path.join(from, name)))),
      link,
      "junction",
    );
  }
}
