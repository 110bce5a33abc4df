import path from "node:path";
import type { Mark } from "../../ownership/lines/weave.ts";
import type { Owner } from "../../ownership/owner.ts";
import type { Sessions } from "../../sessions/registry.ts";
import type { Session } from "../../sessions/session.ts";
import { writeJournal } from "../../store/journal.ts";
import type { NoteRecord } from "../../store/records.ts";
import type { Repository } from "../../store/repository.ts";
import { UserError } from "../../system/errors.ts";
import { type Tree, treeAt } from "../../system/git/trees.ts";
import { canonicalEntry, isUnder, isWithin, lstat, relativeTo } from "../../system/paths.ts";
import { quoted, shown } from "../../system/text.ts";

/** Who asks, and in which repository. Relative paths start at the runtime's folder. */
export interface Requester {
  readonly scope: Repository;
  readonly sessions: Sessions;
  /** Undefined for the person. */
  readonly caller: Session | undefined;
}

export const markOf = ({ scope, caller }: Requester): Mark => ({
  by: caller ? [caller.id] : [],
  at: scope.runtime.now(),
});

/** The subject of a sentence that tells a session what the requester did. */
export const titleOf = ({ caller }: Requester): string => (caller ? `session ${quoted(caller.name)}` : "the person");

/** Adds a line to `cotenant log`. */
export function logAct({ scope, caller }: Requester, type: NoteRecord["type"], summary: string): void {
  writeJournal(scope.state, { type, at: scope.runtime.now(), session: caller?.id, summary });
}

/** An owner as plain data. With no `session` the work is unowned, and may be the person's. */
export interface NamedOwner {
  readonly relation: Owner["relation"];
  readonly session?: string;
  readonly name?: string;
  readonly presumed: boolean;
}

export const named = ({ relation, session, presumed, anyone }: Owner): NamedOwner => ({
  relation,
  session: session?.id,
  name: anyone ? "anyone" : session?.name,
  presumed,
});

export const ownerTitle = ({ name }: NamedOwner): string => (name === undefined ? "the person" : quoted(name));

export function absolutePath({ runtime }: Repository, given: string): string {
  if (given === "") throw new UserError("a path is empty", "Write . for the whole folder.");
  return canonicalEntry(path.resolve(runtime.cwd, given));
}

/** A symlink belongs to the tree that it lies in, wherever it leads. */
export const treeHolding = ({ runtime }: Repository, file: string): Tree | undefined =>
  treeAt(lstat(file)?.isSymbolicLink() ? path.dirname(file) : file, runtime.env);

export const inAnotherTree = (given: string, { root }: Tree): UserError =>
  new UserError(`${shown(given)} belongs to another tree, ${shown(root)}`, "Run this there.");

/** Paths as the user gave them, spelled as git does. */
export function pathsIn(repo: Repository, tree: Tree, given: readonly string[] = []): string[] {
  return given.map((name) => {
    const file = absolutePath(repo, name);
    if (!isWithin(file, tree.root)) throw new UserError(`${shown(name)} lies outside ${shown(tree.root)}`);
    const inner = treeHolding(repo, file);
    // A submodule's own folder is a path of the tree around it.
    if (inner && inner.root !== tree.root && inner.root !== file) throw inAnotherTree(name, inner);
    return relativeTo(tree.root, file);
  });
}

/** Naming no path selects every file. */
export const isSelected = (file: string, paths: readonly string[]): boolean =>
  paths.length === 0 || paths.some((folder) => isUnder(file, folder));
