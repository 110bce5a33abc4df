// Whose work a commit takes, and in which files.
import type { Blame } from "../../ownership/blame.ts";
import type { IsChosen } from "../../ownership/lines/split.ts";
import { ANYONE } from "../../store/records.ts";
import type { Tree } from "../../system/git/trees.ts";
import { pathsIn, type Requester } from "../shared/requester.ts";
import { dirtyIn, madeBy, marksOnPath, workOf } from "../shared/work.ts";
import { isManifestOf } from "./lockfiles.ts";
import type { Selection } from "./plan.ts";

export interface CommitRequest {
  /** With none, all the caller's changes in the tree. */
  readonly paths?: readonly string[];
  /** Everybody's changes. */
  readonly all?: boolean;
  /** Those of the caller's parent and children too. */
  readonly kin?: boolean;
  /** Those of these sessions too, in the files that they share with the caller. */
  readonly with?: readonly string[];
  /** The last commit, which must be the caller's, is made anew with the changes. */
  readonly amend?: boolean;
}

export function selectionFor(who: Requester, blame: Blame, tree: Tree, request: CommitRequest): Selection {
  const { scope, sessions, caller } = who;
  const { all, kin, amend } = request;
  const paths = pathsIn(scope, tree, request.paths);
  if (all) return { paths, all, amend, isChosen: () => true };
  const isMine =
    kin && caller
      ? madeBy(sessions, (holder) => holder.id === caller.id || sessions.areKin(caller, holder))
      : workOf(sessions, caller);
  const isOwn: IsChosen = (mark) => isMine(mark) || mark.by.includes(ANYONE);
  const partners = (request.with ?? []).map((name) => workOf(sessions, sessions.named(name)));
  if (partners.length === 0) return { paths, amend, isChosen: isOwn };
  const isPartOwn: IsChosen = (mark) => isOwn(mark) || mark.by.some((id) => isOwn({ ...mark, by: [id] }));
  const dirty = dirtyIn(blame, tree, []).flatMap(({ path, submodule }) => (submodule ? [] : path));
  const own = dirty.filter((path) => marksOnPath(blame, tree, path).some(isPartOwn));
  // A lockfile that they share stands for the manifests of both.
  const only = new Set(dirty.filter((path) => own.some((other) => other === path || isManifestOf(path, other))));
  const isEithers: IsChosen = (mark) => [isOwn, ...partners].some((test) => test(mark));
  const isChosen: IsChosen = (mark) =>
    isEithers(mark) || (mark.by.length > 1 && mark.by.every((id) => isEithers({ ...mark, by: [id] })));
  return { paths, amend, only, isChosen };
}
