// One session's uncommitted changes.

import type { Tree } from "../git/trees.ts";
import { Blame } from "../ownership/blame.ts";
import { type CommitPlan, planCommit } from "./commit/plan.ts";
import { diffOf, type FileDiff } from "./patch.ts";
import { type NamedOwner, pathsIn, type Requester } from "./requester.ts";
import { treesWorkedIn, workOf } from "./work.ts";

export interface ChangedFile extends FileDiff {
  /** The root of its tree. */
  readonly tree: string;
  /** All that speaks for the owner is that it changed during an opaque call. */
  readonly presumed: boolean;
  /** Who else has changes in it. */
  readonly sharedWith: readonly NamedOwner[];
  /** Their lines cannot be told from the owner's, so the diff holds everybody's. */
  readonly tangled: boolean;
}

export interface DiffQuery {
  /** A name or id. Without one, the caller's own changes. */
  readonly session?: string;
  /** Within `tree`. With none, every tree that the session has worked in counts. */
  readonly paths?: readonly string[];
}

export function diffSession(who: Requester, tree: Tree, query: DiffQuery = {}): ChangedFile[] {
  const { scope, sessions } = who;
  const owner = query.session === undefined ? who.caller : sessions.named(query.session);
  const paths = pathsIn(scope, tree, query.paths);
  const blame = new Blame(scope, sessions);
  return (paths.length > 0 ? [tree] : treesWorkedIn(who, tree, owner)).flatMap((each) =>
    changedFiles(blame, planCommit(who, blame, each, { paths, isChosen: workOf(sessions, owner) })),
  );
}

export function changedFiles({ contents }: Blame, { tree, files }: CommitPlan): ChangedFile[] {
  contents.prefetch(files.flatMap(({ base }) => base?.blob ?? []));
  return files.map(({ path, base, version, presumed, sharedWith, tangles }) => {
    return {
      ...diffOf(contents, path, base, version),
      tree: tree.root,
      presumed,
      sharedWith,
      tangled: tangles.length > 0,
    };
  });
}
