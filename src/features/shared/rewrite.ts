// How every command here changes files: save, write, and record so that each line keeps its owner.

import type { Weave } from "../../ownership/lines/weave.ts";
import { storeComparedWeave } from "../../ownership/replay.ts";
import { noteActivity } from "../../sessions/activity.ts";
import type { Contents, Version } from "../../store/contents.ts";
import { type CarryEntry, type ChangeEntry, record } from "../../store/history.ts";
import { type Occasion, snapshotFiles } from "../../store/snapshot.ts";
import { writeVersions } from "../../store/write.ts";
import { Refusal } from "../../system/errors.ts";
import type { Tree } from "../../system/git/trees.ts";
import { shown } from "../../system/text.ts";
import { markOf, type Requester } from "./requester.ts";

export interface Rewrite {
  readonly path: string;
  readonly from: Version | null;
  readonly to: Version | null;
  /** The lines of `to`, with their owners. */
  readonly weave: Weave;
  /** What `weave` has been compared with, if that is known. */
  readonly base?: Version | null;
}

/** A change by one of these commands. Taking it back may mean deleting the file, which no other restore does unasked. */
export interface RewriteEntry extends ChangeEntry {
  readonly rewrite: true;
}

export const isRewrite = (entry: ChangeEntry): entry is RewriteEntry => "rewrite" in entry;

/** All or nothing. */
export function rewriteFiles(
  who: Requester,
  contents: Contents,
  tree: Tree,
  why: Occasion,
  rewrites: readonly Rewrite[],
): void {
  if (rewrites.length === 0) return;
  const { scope, caller } = who;
  const since = scope.runtime.now();
  const paths = rewrites.map(({ path }) => path);
  for (const [path, version] of snapshotFiles(contents, tree, why, paths)) {
    if (!version?.skipped) continue;
    throw new Refusal(
      `no file was changed, since ${shown(path)} cannot be saved first: it is ${version.skipped}`,
      "Move it away, and run the command again.",
    );
  }
  writeVersions(contents, tree.root, rewrites);
  const mark = markOf(who);
  const entries = rewrites.flatMap(({ path, from, to, weave, base }) => {
    const bytes = to && contents.read(to.blob);
    if (bytes) contents.put(bytes);
    const after = to && { ...to, perm: to.perm ?? contents.look(`${tree.root}/${path}`)?.perm };
    const about = { ...mark, session: caller?.id, tree: tree.id, path, since, call: why.id };
    const change: RewriteEntry = { ...about, type: "change", before: from, after, rewrite: true };
    return [change, carryEntry(contents, tree, { path, after, weave, base }, who)];
  });
  record(scope, entries);
  if (caller) noteActivity(scope, caller.id, tree.root, paths);
}

type Carried = Pick<Rewrite, "path" | "weave" | "base"> & Pick<CarryEntry, "after">;

/** Says that the file's lines have these owners from now on. */
export function carryEntry(
  contents: Contents,
  tree: Tree,
  { path, after, weave, base }: Carried,
  { scope, caller }: Requester,
): CarryEntry {
  const stored = storeComparedWeave(contents, weave, base);
  return { type: "carry", at: scope.runtime.now(), session: caller?.id, tree: tree.id, path, after, weave: stored };
}
