import fs from "node:fs";
import path from "node:path";
import type { Config } from "../config/config.ts";
import { CONFIG_FILES, loadConfig } from "../config/load.ts";
import { orUndefined } from "../system/errors.ts";
import {
  CHECKOUTS,
  checkoutsNoted,
  commonDirAt,
  gitDirOf,
  primaryTree,
  type Tree,
  treeAt,
  treesOf,
} from "../system/git/trees.ts";
import { shortHash } from "../system/hash.ts";
import { canonical, isWithin, namesIn, upwards } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import { mendAccess } from "../system/state/access.ts";
import { State } from "../system/state/state.ts";
import { backupOf, isJoined } from "./backup.ts";
import { joinBackup } from "./join-backup.ts";
import { locatedState, noteLocation } from "./location.ts";
import { migrate } from "./migration/migrate.ts";
import { migrateIfPending } from "./migration/pending.ts";
import type { Repository, Scope } from "./scope.ts";

export type { Repository, Scope };

export const isRepository = (scope: Scope): scope is Repository => "commonDir" in scope;

export function openRepository(runtime: Runtime, commonDir: string): Repository {
  const folder = configFolder(commonDir);
  const workspace = workspaceAbove(path.dirname(folder));
  const loaded = loadConfig(runtime, workspace ? [workspace, folder] : [folder]);
  const state = stateOf(runtime, loaded.config, commonDir, "cotenant");
  const registry = workspace ? openWorkspace(runtime, workspace).registry : state;
  const backup = backupOf(runtime.env, commonDir);
  // Only joining makes a backup, so that no process in the background makes one anew.
  if (backup.has("")) state.backup = backup;
  const repo = { runtime, config: loaded.config, loaded, registry, workspace, commonDir, state, backup };
  migrateNew(repo);
  return repo;
}

/** A process that keeps a repository open calls this before each look, since an older release may still be writing. */
export const migrateNew = (repo: Repository): void =>
  migrateIfPending(repo.state, () => migrate(repo.state, repo.runtime, repo));

/** The repository that holds `place`, else the workspace. */
export function scopeAt(runtime: Runtime, location: string = runtime.cwd): Scope | undefined {
  const folder = canonical(location);
  const commonDir = commonDirAt(folder, runtime.env);
  if (commonDir && !isWithin(folder, commonDir) && !isWithin(folder, primaryTree(commonDir)?.root ?? commonDir))
    noteCheckout(treeAt(folder, runtime.env));
  if (commonDir) return openRepository(runtime, commonDir);
  const workspace = workspaceAbove(folder);
  return workspace ? openWorkspace(runtime, workspace) : undefined;
}

/** Before anything is recorded. Where the user's folder cannot be written, as in a sandbox, there is no backup. */
export function ensureBackup(scope: Scope): void {
  if (isRepository(scope) && !isJoined(scope)) orUndefined(() => joinBackup(scope));
}

/** The scope's own repository or, for a workspace, those up to two folders below it. */
export function repositoriesOf(scope: Scope): Repository[] {
  if (isRepository(scope)) return [scope];
  const below = (folder: string, depth: number): string[] =>
    namesIn(folder)
      .filter((name) => !name.startsWith(".") && name !== "node_modules")
      .map((name) => path.join(folder, name))
      .flatMap((child) =>
        gitDirOf(child) ? (commonDirAt(canonical(child)) ?? []) : depth > 1 ? below(child, depth - 1) : [],
      );
  return [...new Set(below(scope.workspace ?? "", 2))].map((commonDir) => openRepository(scope.runtime, commonDir));
}

function openWorkspace(runtime: Runtime, workspace: string): Scope {
  const loaded = loadConfig(runtime, [workspace]);
  const registry = stateOf(runtime, loaded.config, workspace, ".cotenant");
  migrateIfPending(registry, () => migrate(registry, runtime));
  return { runtime, config: loaded.config, loaded, registry, workspace };
}

function stateOf(runtime: Runtime, { stateDir }: Config, owner: string, name: string): State {
  return stateDir
    ? new State(path.join(stateDir, shortHash(owner)))
    : locatedState(path.join(owner, name), owner, runtime);
}

/** For a hook, before it writes: the state is to serve every path and every user that the checkout has. */
export function prepareState(scope: Scope): void {
  if (scope.config.stateDir) return;
  for (const state of new Set([scope.registry, isRepository(scope) ? scope.state : scope.registry])) {
    noteLocation(state, path.dirname(state.root));
    mendAccess(state.root);
  }
}

/** Git keeps no way back from a separate git dir to its checkout, so whoever stands in the checkout notes one. */
function noteCheckout(tree: Tree | undefined): void {
  if (tree && !tree.linked && !checkoutsNoted(tree.commonDir).length)
    orUndefined(() => new State(tree.commonDir).append(CHECKOUTS, { root: tree.root }));
}

/** The primary tree. A bare clone has none, so there it is the first tree with a config, or else the clone's folder. */
function configFolder(commonDir: string): string {
  const tree = primaryTree(commonDir) ?? treesOf(commonDir).find(({ root }) => hasConfig(root));
  return tree?.root ?? commonDir;
}

const hasConfig = (folder: string): boolean => CONFIG_FILES.some((name) => fs.existsSync(path.join(folder, name)));

/** A config in a checkout is that repository's own, and makes no workspace for what is nested in it. */
function workspaceAbove(location: string): string | undefined {
  const isCheckout = (folder: string): boolean => {
    const gitDir = gitDirOf(folder);
    return gitDir !== undefined && (path.basename(gitDir) === ".git" || !gitDir.startsWith(folder + path.sep));
  };
  return [...upwards(location)].find((folder) => hasConfig(folder) && !isCheckout(folder));
}
