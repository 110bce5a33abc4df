// What a session last knew of each tree that it works in.

import { noteOf } from "../../sessions/registry.ts";
import type { Session } from "../../sessions/session.ts";
import { isRepository, openRepository, type Repository, type Scope } from "../../store/repository.ts";
import { type Head, headOf, type Tree } from "../../system/git/trees.ts";
import { shortHash } from "../../system/hash.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { fetchedUpstream, type Upstream } from "./upstream.ts";

export interface Move {
  readonly from: Head;
  readonly to: Head;
}

export interface Baseline extends Head {
  readonly root: string;
  /** When it was last moved. */
  readonly at: number;
  readonly upstream?: Upstream;
  /** Somebody else's move that the session's own has since covered, and that it has not heard of. */
  readonly untold?: Move & { readonly by?: string };
}

const isBaseline = shapeOf<Baseline>({ root: "string", at: "number" });

const BASELINES = "baselines";

const fileOf = (session: Session, root: string): string => noteOf(session.id, `${BASELINES}/${shortHash(root)}.json`);

/** One for each tree that the session has worked in. */
export function baselineOf({ registry }: Scope, session: Session): Baseline[] {
  const folder = noteOf(session.id, BASELINES);
  return registry.list(folder).flatMap((name) => registry.readExpendable(`${folder}/${name}`, isBaseline) ?? []);
}

/** The baseline for one tree. If there is none, or it is damaged, it starts at `head`, by default the present one. */
export function baselineIn(repo: Repository, session: Session, tree: Tree, head?: Head): Baseline {
  const file = fileOf(session, tree.root);
  const known = repo.registry.readExpendable(file, isBaseline);
  if (known) return known;
  const start = head ?? headOf(repo.runtime, tree);
  return saveBaseline(repo, session, { ...start, root: tree.root, upstream: fetchedUpstream(repo) });
}

export function saveBaseline({ registry, runtime }: Scope, session: Session, next: Omit<Baseline, "at">): Baseline {
  const baseline = { ...next, at: runtime.now() };
  registry.write(fileOf(session, next.root), baseline);
  return baseline;
}

/** Both fields, so that spreading it over a baseline also clears one. */
export const asHead = ({ branch, commit }: Head): Head => ({ branch, commit });

export const isSameHead = (a: Head, b: Head): boolean => a.branch === b.branch && a.commit === b.commit;

/** In a workspace, a session's trees belong to several repositories. */
export const repositoryFor = (scope: Scope, tree: Tree): Repository =>
  isRepository(scope) && scope.commonDir === tree.commonDir ? scope : openRepository(scope.runtime, tree.commonDir);
