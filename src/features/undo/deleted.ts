// A deleted file that git never tracked leaves the tree looking clean, so only its history says whose work went with it.

import type { Blame } from "../../ownership/blame.ts";
import { type Weave, weaveIn } from "../../ownership/lines/weave.ts";
import { isLink } from "../../store/history.ts";
import { gitIn } from "../../system/git/head.ts";
import { LITERAL_PATHS } from "../../system/git/run.ts";
import type { Tree } from "../../system/git/trees.ts";
import { onDisk } from "../saved/found.ts";

/** Its lines, each removed by whoever deleted it. Undefined unless it is such a file, and was not just moved. */
export function weaveOfDeleted(blame: Blame, tree: Tree, path: string): Weave | undefined {
  const history = blame.history(tree, path).filter(isLink);
  const last = history.pop();
  if (last?.type !== "change" || last.after || !last.before || last.before.skipped) return undefined;
  if (onDisk(blame.contents, { tree, path }) || !blame.isWork({ tree, path })) return undefined;
  const { before, by, presumed, at } = last;
  const isMoved = [...blame.statuses.of(tree).dirty.keys()].some((other) =>
    blame
      .history(tree, other)
      .some((entry) => entry.type === "carry" && entry.at >= last.since && entry.after?.blob === before.blob),
  );
  const git = gitIn(blame.repo.runtime, tree);
  const wasTracked = (): boolean => Boolean(git.ask(["rev-list", "-1", "--all", "--", path], { env: LITERAL_PATHS }));
  if (isMoved || wasTracked()) return undefined;
  return weaveIn(blame.weaveFor({ tree, path }, { history, content: before, base: null }), [], { by, presumed, at });
}
