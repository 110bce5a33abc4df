// One session's uncommitted changes.

import { Blame } from "../../ownership/blame.ts";
import type { Contents } from "../../store/contents.ts";
import type { Version } from "../../store/version.ts";
import { attributesOf } from "../../system/git/attributes.ts";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import { type CommitPlan, planCommit } from "../commit/plan.ts";
import { inDiskForm } from "../saved/saved-version.ts";
import { diffOf, type FileDiff } from "../shared/patch.ts";
import { type NamedOwner, pathsIn, type Requester } from "../shared/requester.ts";
import { treesWorkedIn, withDoubt, workOf } from "../shared/work.ts";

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
    changedFiles(blame, planCommit(who, blame, each, { paths, isChosen: withDoubt(workOf(sessions, owner)) })),
  );
}

export function changedFiles({ contents }: Blame, plan: CommitPlan): ChangedFile[] {
  const { tree, files } = plan;
  contents.prefetch(files.flatMap(({ base }) => base?.blob ?? []));
  const smudged = smudgedBases(contents, plan);
  return files.map(({ path, base, version, presumed, sharedWith, tangles }) => ({
    ...diffOf(contents, path, smudged.get(path) ?? base, version),
    tree: tree.root,
    presumed,
    sharedWith,
    tangled: tangles.length > 0,
  }));
}

/** A filtered file on disk can only be compared with HEAD's as a checkout writes it. For that LFS might download it. */
function smudgedBases(contents: Contents, { tree, files }: CommitPlan): Map<string, Version | null> {
  const bases = files.flatMap(({ path, base, layer }) => (base && layer === "file" ? { path, version: base } : []));
  const paths = bases.map(({ path }) => path);
  const attributes = attributesOf(gitIn(contents.repo.runtime, tree), paths, ["filter"]);
  const filtered = bases.filter(({ path }) => ![undefined, "lfs"].includes(attributes.get(path)?.get("filter")));
  return new Map(inDiskForm(contents, tree, filtered).map(({ path, version }) => [path, version]));
}
