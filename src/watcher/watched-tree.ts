import { ORIGIN } from "../store/backup.ts";
import { openRepository, type Repository } from "../store/repository.ts";
import type { Tree } from "../system/git/trees.ts";
import type { Runtime } from "../system/runtime.ts";
import { State } from "../system/state/state.ts";
import { watcherFolder } from "./presence.ts";

export interface WatchedTree {
  readonly repo: Repository;
  readonly tree: Tree;
  /** The state of the repository that the watcher runs for, which differs for a submodule. */
  readonly home: State;
}

/**
 * A repository whose state makes no folder once the watcher's lock has gone, so that nothing deleted comes back.
 * Nor does it make a backup, which is for hooks to do.
 */
export function openForWatcher(runtime: Runtime, commonDir: string, home: string = commonDir): Repository {
  const repo = openRepository(runtime, commonDir);
  const lock = (home === commonDir ? repo : openRepository(runtime, home)).state.path(watcherFolder());
  const [state, backup] = [new State(repo.state.root, lock), new State(repo.backup.root, repo.backup.path(ORIGIN))];
  state.backup = backup;
  return { ...repo, state, backup };
}

export function openTree(runtime: Runtime, tree: Tree, home: string): WatchedTree {
  const repo = openForWatcher(runtime, tree.commonDir, home);
  return { repo, tree, home: (tree.commonDir === home ? repo : openForWatcher(runtime, home)).state };
}
