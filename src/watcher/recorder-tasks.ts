// The work of the thread that writes the watcher's records, one task after another.
import { Blame } from "../ownership/blame.ts";
import { checkpoint } from "../ownership/hand-over.ts";
import { Sessions } from "../sessions/registry.ts";
import { keepNewCommits } from "../store/unpushed.ts";
import { cached } from "../system/collections.ts";
import { messageOf } from "../system/errors.ts";
import { gitDirOf, type Tree } from "../system/git/trees.ts";
import type { LinkEnd } from "../system/platform/starter-link.ts";
import { type Runtime, withDeadline } from "../system/runtime.ts";
import { SECOND } from "../system/time.ts";
import type { Changed } from "./backlog.ts";
import { lookAtFiles, type Outcome, saveChanges } from "./record-changes.ts";
import { openTree, type WatchedTree } from "./watched-tree.ts";

export interface RecorderData {
  /** The common dir of the repository that the watcher runs for. */
  readonly home: string;
  readonly self: readonly string[] | undefined;
  readonly link: LinkEnd;
}

export interface Answer {
  readonly result?: unknown;
  readonly failure?: string;
}

const MOST_CHECKPOINTS = 20;

const repositories = new Map<string, WatchedTree>();
/** By the tree's root, since its last checkpoints. */
const saved = new Map<string, Set<string>>();

const TASKS = {
  save(watched: WatchedTree, changed: readonly Changed[], mostHeld: number): Outcome {
    const outcome = saveChanges(watched, changed, mostHeld);
    for (const name of outcome.saved) cached(saved, watched.tree.root, () => new Set()).add(name);
    return outcome;
  },

  look(watched: WatchedTree, names: readonly string[]): void {
    lookAtFiles(watched, names);
  },

  keepCommits({ repo }: WatchedTree): void {
    keepNewCommits(repo);
  },

  checkpoint({ repo, tree }: WatchedTree): void {
    const paths = [...(saved.get(tree.root) ?? [])].slice(0, MOST_CHECKPOINTS);
    if (!saved.delete(tree.root)) return;
    // A file that the person alone saves is in no call, so no hook would make its checkpoints.
    const hurried = { ...repo, runtime: withDeadline(repo.runtime, 3.05 * SECOND) };
    checkpoint(new Blame(hurried, new Sessions(hurried)), tree, paths);
  },
};

export type Tasks = typeof TASKS;

export function runTask(
  runtime: Runtime,
  home: string,
  { task, tree, inputs }: { task: keyof Tasks; tree: Tree; inputs: [never, never] },
): Answer {
  try {
    if (!gitDirOf(tree.root)) return {};
    const watched = { ...cached(repositories, tree.commonDir, () => openTree(runtime, tree, home)), tree };
    const run: (watched: WatchedTree, ...rest: typeof inputs) => unknown = TASKS[task];
    return { result: run(watched, ...inputs) };
  } catch (error) {
    return { failure: messageOf(error) };
  }
}
