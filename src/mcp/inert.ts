// The server runs outside any sandbox, and an agent inside one may be able to write git's config. So the git that a
// tool starts runs no hook, monitor, filter or driver, and reaches no remote.

import { devNull } from "node:os";
import path from "node:path";
import { type GitSetting, type Override, readConfig, withGitSettings } from "../system/git/settings.ts";
import { gitIn, gitOf, type Tree, treeAt, treesOf } from "../system/git/trees.ts";
import { canonical } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";

const ALWAYS: readonly Override[] = [
  ["core.fsmonitor", "false"],
  ["core.hooksPath", devNull],
  ["core.alternateRefsCommand", "true"],
  ["log.showSignature", "false"],
  ["commit.gpgSign", "false"],
];

/** The config chooses the names of these keys, so each must be found before it can be overridden. */
const DRIVERS: readonly (readonly [RegExp, string])[] = [
  [/^filter\..*\.(clean|smudge|process)$/s, ""],
  [/^filter\..*\.required$/s, "false"],
  [/^merge\..*\.driver$/s, "git merge-file --quiet %A %O %B"],
  [/^diff\..*\.textconv$/s, "cat"],
  [/^(diff\.external|(diff|hook)\..*\.command|gpg\.(.*\.)?program)$/s, "false"],
];

const GITLINK = "160000 ";

/** A runtime for reading these repositories. It starts nothing in the background either. */
export function inertRuntime(runtime: Runtime, commonDirs: readonly string[]): Runtime {
  const plain = {
    ...runtime,
    self: undefined,
    env: withGitSettings({ ...runtime.env, GIT_ALLOW_PROTOCOL: "none" }, ALWAYS),
  };
  const settings = commonDirs.flatMap((commonDir) => [
    ...readConfig(gitOf(plain, commonDir)),
    ...treesOf(commonDir).flatMap((tree) => settingsWithin(plain, tree, new Set())),
  ]);
  const overrides = [...new Set(settings.map(({ key }) => key))].flatMap((key) =>
    DRIVERS.filter(([pattern]) => pattern.test(key)).map(([, value]): Override => [key, value]),
  );
  return { ...plain, env: withGitSettings(plain.env, overrides) };
}

/** A tree can have a config of its own, and `git status` also runs in each submodule. */
function settingsWithin(runtime: Runtime, tree: Tree, seen: Set<string>): GitSetting[] {
  if (seen.has(tree.root) || treeAt(tree.root)?.root !== tree.root) return [];
  seen.add(tree.root);
  const git = gitIn(runtime, tree);
  const submodules = (git.ask(["ls-files", "--stage", "-z"]) ?? "")
    .split("\0")
    .filter((row) => row.startsWith(GITLINK))
    .flatMap((row) => treeAt(canonical(path.join(tree.root, row.slice(row.indexOf("\t") + 1)))) ?? []);
  return [...readConfig(git), ...submodules.flatMap((submodule) => settingsWithin(runtime, submodule, seen))];
}
