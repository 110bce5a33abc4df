// Which trees would conflict with each other or with the default branch, if all their work were committed now.

import { Blame, type Subject } from "../../ownership/blame.ts";
import { Makers } from "../../ownership/makers.ts";
import { ownersFrom } from "../../ownership/owner.ts";
import type { Sessions } from "../../sessions/registry.ts";
import type { Authorship } from "../../store/records.ts";
import type { Repository } from "../../store/repository.ts";
import { cached, unique, uniqueBy } from "../../system/collections.ts";
import { defaultBranch } from "../../system/git/branches.ts";
import { renamesIn } from "../../system/git/compare.ts";
import { isPresent } from "../../system/git/holdings.ts";
import { commitsTouching, isAncestor } from "../../system/git/log.ts";
import { mergedInto } from "../../system/git/merged.ts";
import { type Git, GitError } from "../../system/git/run.ts";
import { withScratchObjects } from "../../system/git/scratch.ts";
import {
  branchHeldBy,
  gitIn,
  gitOf,
  headOf,
  operationIn,
  refValue,
  type Tree,
  treesOf,
} from "../../system/git/trees.ts";
import { commitOfWork, conflictingPaths, tracelessEnv } from "../../system/git/work-in-progress.ts";
import { isUnder } from "../../system/paths.ts";
import { pairsThatMayConflict } from "./pairs.ts";

export interface ConflictSide {
  /** The tree's root. Absent for the default branch. */
  readonly tree?: string;
  readonly branch?: string;
}

/** What one side has done to a file. */
export interface SideChanges {
  readonly uncommitted: boolean;
  /** The names of sessions. */
  readonly owners: readonly string[];
  /** Some of it was made by no session. */
  readonly unowned: boolean;
}

interface Conflict {
  readonly sides: readonly [ConflictSide, ConflictSide];
  /** `shares` are in the order of `sides`. */
  readonly files: readonly { readonly path: string; readonly shares: readonly [SideChanges, SideChanges] }[];
}

export interface ConflictReport {
  readonly compared: readonly ConflictSide[];
  readonly conflicts: readonly Conflict[];
  readonly unchecked: readonly { readonly tree: string; readonly why: string }[];
}

interface Candidate {
  readonly side: ConflictSide;
  readonly tree?: Tree;
  readonly head: string | undefined;
  /** `head` with the uncommitted work on top. */
  readonly commit: string;
}

/** Past this many in one pair, files are listed without looking up who committed them. */
const MAX_FILES_TRACED = 200;

export function predictConflicts(repo: Repository, sessions: Sessions): ConflictReport {
  return withScratchObjects(gitOf(repo.runtime, repo.commonDir), repo.commonDir, (git, folder) => {
    const runtime = { ...repo.runtime, env: tracelessEnv(repo.runtime.env, folder) };
    return new ConflictFinder({ ...repo, runtime }, sessions, git, folder).report();
  });
}

class ConflictFinder {
  private readonly blame: Blame;
  private readonly makers: Makers;
  private readonly unchecked: { tree: string; why: string }[] = [];
  private readonly landed = new Map<Candidate, boolean>();
  private readonly defaults: Candidate[];

  constructor(
    private readonly repo: Repository,
    private readonly sessions: Sessions,
    private readonly scratch: Git,
    private readonly folder: string,
  ) {
    this.blame = new Blame(repo, sessions);
    this.makers = new Makers(repo);
    this.defaults = this.defaultTips();
  }

  report(): ConflictReport {
    const trees = treesOf(this.repo.commonDir).flatMap((tree) => this.candidate(tree) ?? []);
    // The default branch is left out if a clean tree has it checked out, or if every tree is based on its tip.
    const isCovered = (tip: Candidate): boolean =>
      trees.every(({ head }) => head === tip.commit) ||
      trees.some(({ commit, side }) => commit === tip.commit && `/${tip.side.branch}`.endsWith(`/${side.branch}`));
    const all = [...trees, ...this.defaults.filter((tip) => !isCovered(tip))];
    const [commits, hub] = [all.map(({ commit }) => commit), this.defaults[0] ?? all[0]];
    const pairs = hub ? pairsThatMayConflict(this.scratch, commits, hub.commit) : [];
    const conflicts = pairs.flatMap(([first, second]) => {
      const [one, two] = [trees[first], all[second]];
      return (one && two && this.between(one, two)) ?? [];
    });
    return { compared: all.map(({ side }) => side), conflicts, unchecked: this.unchecked };
  }

  /** The local and the fetched default branch, or only the newer if one contains the other. */
  private defaultTips(): Candidate[] {
    const { runtime, commonDir } = this.repo;
    const named = (defaultBranch(runtime, commonDir)?.refs ?? []).toReversed().flatMap((ref) => {
      const commit = refValue(runtime, commonDir, ref);
      return commit ? [{ side: { branch: ref.replace(/^refs\/\w+\//, "") }, head: commit, commit }] : [];
    });
    const tips = uniqueBy(named, ({ commit }) => commit);
    return tips.filter(
      (tip) => !tips.some((other) => other !== tip && isAncestor(this.scratch, tip.commit, other.commit)),
    );
  }

  private candidate(tree: Tree): Candidate | undefined {
    const { runtime, config } = this.repo;
    runtime.progress?.(`Reading ${tree.root}`);
    const head = headOf(runtime, tree).commit;
    const known = { side: { tree: tree.root, branch: branchHeldBy(runtime, tree) }, tree, head };
    const committedOnly = (why: string): Candidate | undefined => {
      this.unchecked.push({ tree: tree.root, why: `${why}, so only its commits were compared` });
      return head ? { ...known, tree: undefined, commit: head } : undefined;
    };
    if (!isPresent(tree)) return committedOnly("its folder is missing");
    try {
      const dirty = this.blame.statuses.of(tree).dirty.values();
      if (dirty.some(({ conflicted }) => conflicted))
        return committedOnly(`its ${operationIn(runtime, tree) ?? "index"} has conflicts still to resolve`);
      if (dirty.length === 0) return head ? { ...known, commit: head } : undefined;
      const work = { head, dirty, maxFileSize: config.snapshots.maxFileSize };
      return { ...known, commit: commitOfWork(this.gitIn(tree), this.folder, work) };
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      return committedOnly(error.message);
    }
  }

  private between(one: Candidate, two: Candidate): Conflict | undefined {
    if (one.commit === two.commit) return undefined;
    // A tree's attributes say how its files are merged.
    const tree = one.tree ?? two.tree;
    const paths = conflictingPaths(tree ? this.gitIn(tree) : this.scratch, one.commit, two.commit);
    if (!paths?.length || this.hasLanded(one) || this.hasLanded(two)) return undefined;
    const formerNames = this.formerNames(one, two);
    const files = paths.map((file, index) => {
      const traced = index < MAX_FILES_TRACED;
      const names = unique([file, formerNames.get(file) ?? file]);
      return {
        path: file,
        shares: [this.changesOf(one, two, names, traced), this.changesOf(two, one, names, traced)] as const,
      };
    });
    return { sides: [one.side, two.side], files };
  }

  /** If one side renamed a file, git reports the new name, while the other side's work is under the old name. */
  private formerNames(one: Candidate, two: Candidate): Map<string, string> {
    const fork = this.scratch.text(["merge-base", one.commit, two.commit]);
    const renames = [one, two].flatMap(({ commit }) => [...renamesIn(this.scratch, fork, commit)]);
    return new Map(renames.map(([from, to]) => [to, from]));
  }

  /** A squashed branch conflicts with whatever changed its lines afterwards, but will never be merged again. */
  private hasLanded(candidate: Candidate): boolean {
    const { runtime, commonDir } = this.repo;
    const { commit, head, side } = candidate;
    const isSquashedInto = (tip: Candidate): boolean =>
      !isAncestor(this.scratch, commit, tip.commit) && mergedInto(runtime, commonDir, commit, tip.commit) === "merged";
    return (
      side.tree !== undefined &&
      commit === head &&
      cached(this.landed, candidate, () => this.defaults.some(isSquashedInto))
    );
  }

  private changesOf(own: Candidate, other: Candidate, names: readonly string[], traced: boolean): SideChanges {
    const dirty = own.tree ? this.dirtyUnder(own.tree, names) : [];
    const commits = own.head && traced ? commitsTouching(this.scratch, other.head, own.head, names) : [];
    const marks = [
      ...dirty.flatMap((subject) => this.blame.marks(subject)),
      ...commits.flatMap((commit): Authorship[] => {
        const made = this.makers.of("commit", commit);
        return made.length > 0 ? made : [{ by: [] }];
      }),
    ];
    const owners = ownersFrom(this.sessions, undefined, marks);
    return {
      uncommitted: dirty.length > 0,
      owners: owners.flatMap(({ session }) => session?.name ?? []),
      unowned: owners.some(({ session }) => !session),
    };
  }

  /** A name may be a file on one side and a folder on the other. */
  private dirtyUnder(tree: Tree, names: readonly string[]): Subject[] {
    return this.blame.statuses
      .of(tree)
      .dirty.keys()
      .filter((path) => names.some((name) => isUnder(path, name)))
      .map((path) => ({ tree, path, layer: "file" }));
  }

  private gitIn(tree: Tree): Git {
    return gitIn(this.repo.runtime, tree).with({ GIT_OBJECT_DIRECTORY: `${this.folder}/objects` });
  }
}
