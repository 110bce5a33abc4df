// The work that exists now, which collection must go on being able to attribute however old it is.

import path from "node:path";
import { Blame } from "../../ownership/blame.ts";
import {
  changesInStash,
  changesOfCommits,
  type FileChange,
  operationKey,
  questionFor,
} from "../../ownership/commits.ts";
import { Makers } from "../../ownership/makers.ts";
import type { Question } from "../../ownership/timeline/chain.ts";
import { versionAfter } from "../../ownership/timeline/history.ts";
import { Sessions } from "../../sessions/registry.ts";
import type { MadeRecord } from "../../store/records.ts";
import type { Repository } from "../../store/repository.ts";
import { cached, groupBy, lazy, unique } from "../../system/collections.ts";
import { defaultBranch } from "../../system/git/branches.ts";
import { isPresent } from "../../system/git/holdings.ts";
import { GitError } from "../../system/git/run.ts";
import type { Status } from "../../system/git/status.ts";
import { gitOf, headOf, operationIn, stashOf, type Tree, treesOf } from "../../system/git/trees.ts";
import { lstat } from "../../system/paths.ts";

/** The newest of them. A repository that was never pushed has nothing else. */
const MOST_COMMITS = 2000;

export class StandingWork {
  readonly blame: Blame;
  readonly trees: readonly Tree[];
  private readonly makers: Makers;
  private readonly statuses = new Map<string, Status | undefined>();
  private readonly stash = lazy(() => stashOf(this.repo.runtime, this.repo.commonDir).map(({ commit }) => commit));
  private readonly commits = lazy(() => this.commitsNotLanded());
  private readonly changes = lazy(() => groupBy(this.heldChanges(), ({ change }) => change.path));

  constructor(private readonly repo: Repository) {
    this.blame = new Blame(repo, new Sessions(repo));
    this.makers = new Makers(repo);
    this.trees = treesOf(repo.commonDir);
  }

  /** Undefined for a tree that cannot be looked into from here. */
  statusOf(tree: Tree): Status | undefined {
    return cached(this.statuses, tree.id, () => {
      try {
        return isPresent(tree) ? this.blame.statuses.of(tree) : undefined;
      } catch (error) {
        if (error instanceof GitError) return undefined;
        throw error;
      }
    });
  }

  /** What ownership asks of a path's history for the stash entries and commits that hold a change to it. */
  heldQuestions(tree: Tree, path: string): Question[] {
    return (this.changes().get(path) ?? []).flatMap(({ change, made }) => {
      const question = questionFor(this.blame, tree, change, made);
      const isSeen = question.history.some((entry) => versionAfter(entry)?.blob === change.after?.blob);
      return (made?.tree ? made.tree === tree.id : isSeen) ? [question] : [];
    });
  }

  stillStands({ what, key, tree: id }: MadeRecord): boolean {
    if (what === "folder") return this.trees.some((tree) => tree.id === id && lstat(path.join(tree.root, key)));
    if (what === "commit") return this.commits().has(key);
    if (what === "stash") return this.stash().includes(key);
    return this.trees.some((tree) => {
      const operation = what === "operation" ? operationIn(this.repo.runtime, tree) : undefined;
      return key === (operation ? operationKey(tree, operation) : tree.root);
    });
  }

  private heldChanges(): { change: FileChange; made?: MadeRecord }[] {
    const { blame, makers } = this;
    const stashed = this.stash().flatMap((commit) =>
      changesInStash(blame, commit).map((change) => ({ change, made: makers.of("stash", commit)[0] })),
    );
    const committed = changesOfCommits(blame, [...this.commits()]);
    return [...stashed, ...committed.map((change) => ({ change, made: makers.of("commit", change.commit)[0] }))];
  }

  /** Those on a local branch or a detached HEAD that the remote's default branch lacks: a push alone does not end them. */
  private commitsNotLanded(): Set<string> {
    const { runtime, commonDir } = this.repo;
    const [landed] = defaultBranch(runtime, commonDir)?.refs ?? [];
    const heads = unique(this.trees.flatMap((tree) => headOf(runtime, tree).commit ?? []));
    const input = [...heads, ...(landed ? [`^${landed}`] : []), ""].join("\n");
    const args = ["rev-list", `--max-count=${MOST_COMMITS}`, "--ignore-missing", "--branches", "--stdin"];
    return new Set(gitOf(runtime, commonDir).lines(args, { input }));
  }
}
