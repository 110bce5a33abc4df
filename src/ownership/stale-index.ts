// An index that lags behind HEAD looks like a staged revert that nobody made.

import { sameVersion } from "../store/version.ts";
import { commitsBehindIndex } from "../system/git/reflog.ts";
import { headOf, type Tree } from "../system/git/trees.ts";
import type { Blame, Subject } from "./blame.ts";
import { changesOfCommits, type FileChange } from "./commits.ts";
import { linesOf } from "./lines/lines.ts";
import { workIn } from "./lines/weave.ts";
import type { Makers } from "./makers.ts";

/** The commits that committing these subjects would undo, though no session has reverted them. */
export function undoneCommits<S extends Subject>(
  blame: Blame,
  makers: Makers,
  tree: Tree,
  subjects: readonly S[],
): { commit: string; work: S }[] {
  const suspects = subjects.filter((subject) => blame.marks(subject).some(({ by }) => by.length === 0));
  if (suspects.length === 0) return [];
  const { runtime } = blame.repo;
  const { commit: head } = headOf(runtime, tree);
  const behind = changesOfCommits(blame, commitsBehindIndex(runtime, tree));
  // A session's commit through a private index passes through the reflog like any other, but leaves the file right.
  const last = head && makers.of("commit", head).length > 0 ? changesOfCommits(blame, [head]) : [];
  const isFileRight = ({ path, after }: FileChange): boolean =>
    sameVersion(blame.question({ tree, path, layer: "file" }).content, after);
  const isStaged = ({ path }: FileChange): boolean => suspects.some((subject) => subject.path === path);
  const changes = [...behind, ...(last.every((change) => isStaged(change) && isFileRight(change)) ? last : [])];
  return suspects.flatMap((work) =>
    changes
      .filter((change) => change.path === work.path && undoes(blame, work, change))
      .map(({ commit }) => ({ commit, work })),
  );
}

function undoes(blame: Blame, subject: Subject, { before, after }: FileChange): boolean {
  const weave = blame.weave(subject);
  const [had, has] = [before, after].map((entry) => new Set(linesOf(blame.contents, entry)));
  return (
    workIn(weave).some(({ index, how, mark }) => {
      const text = weave[index]?.text ?? "";
      const [from, to] = how === "added" ? [had, has] : [has, had];
      return mark.by.length === 0 && from?.has(text) && !to?.has(text);
    }) || sameVersion(blame.question(subject).content, before)
  );
}
