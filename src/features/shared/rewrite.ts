// How every command here changes files: save, write, and record so that each line keeps its owner.

import { join } from "node:path";
import { recordClosed } from "../../ownership/calls.ts";
import { handOver } from "../../ownership/hand-over.ts";
import type { Weave } from "../../ownership/lines/weave.ts";
import { observe } from "../../ownership/observe.ts";
import { snapshotFiles } from "../../ownership/snapshot.ts";
import { noteActivity } from "../../sessions/activity.ts";
import type { Contents } from "../../store/contents.ts";
import { journalPosition, ofType, readJournal } from "../../store/journal.ts";
import { END, type OpenCall, openCallFile, recordOpened } from "../../store/open-calls.ts";
import type { Occasion, Opened } from "../../store/records.ts";
import type { Version } from "../../store/version.ts";
import { writeVersions } from "../../store/write.ts";
import { Refusal } from "../../system/errors.ts";
import type { Tree } from "../../system/git/trees.ts";
import { shown } from "../../system/text.ts";
import type { Requester } from "./requester.ts";

export interface Rewrite {
  readonly path: string;
  readonly from: Version | null;
  readonly to: Version | null;
  /** The lines of `to`, with their owners. */
  readonly weave: Weave;
  /** What `weave` has been compared with, if that is known. */
  readonly base?: Version | null;
}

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
  const paths = rewrites.map(({ path }) => path);
  for (const [path, version] of snapshotFiles(contents, tree, why, paths).files) {
    if (!version?.skipped) continue;
    throw new Refusal(
      `no file was changed, since ${shown(path)} cannot be saved first: it is ${version.skipped}`,
      "Move it away, and run the command again.",
    );
  }
  const targets = rewrites.map(({ path, from, to }) => ({ path, from, to }));
  asCall(who, why, { rewrite: true, trees: [{ tree, targets }] }, (closing) => {
    contents.ignored.load(tree, paths);
    for (const { path, to } of rewrites) {
      const bytes = to && contents.read(to.blob);
      if (bytes) contents.put(bytes, join(tree.root, path));
    }
    writeVersions(contents, tree.root, rewrites);
    observe(contents, tree, { id: why.id + END, paths, closing });
    for (const { path, to, weave, base } of rewrites)
      handOver(contents, tree, { path, version: to, weave, base }, caller?.id);
  });
  if (caller) noteActivity(scope, caller.id, tree.root, paths);
}

/** While a command writes files it has a call open, so that a hook which looks meanwhile knows who is writing. */
export function asCall<T>(
  { scope, caller }: Requester,
  why: Occasion,
  expected: Pick<Opened, "trees" | "rewrite" | "unattended">,
  work: (call: OpenCall) => T,
): T {
  const at = scope.runtime.now();
  const journal = journalPosition(scope.state, at);
  const call: Opened = { type: "opened", at, id: why.id, session: caller?.id, what: why.before, journal, ...expected };
  const file = openCallFile("", why.id);
  recordOpened(scope, file, call);
  try {
    return work({ ...call, file, clock: scope.state.modifiedAt(file) ?? 0 });
  } finally {
    recordClosed(scope, call, "unknown", ofType(readJournal(scope.state, journal), "seen"));
    scope.state.remove(file);
  }
}
