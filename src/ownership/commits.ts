// A commit or stash entry belongs to whoever made it, and also to the owners of what it holds.

import path from "node:path";
import type { Authorship, MadeRecord } from "../store/records.ts";
import { sameVersion } from "../store/version.ts";
import type { Entry } from "../system/git/dirty-paths.ts";
import { gitOf, type Operation, type Tree, treesOf } from "../system/git/trees.ts";
import { lstat, readTextIfAny } from "../system/paths.ts";
import type { Blame } from "./blame.ts";
import { NOBODY, owningMarks, workIn } from "./lines/weave.ts";
import type { Makers } from "./makers.ts";
import { chainFor, type Question, soleMark } from "./timeline/chain.ts";
import { authorsIn, versionAfter } from "./timeline/history.ts";

/** Past these, commits are known by their makers alone. */
const MOST_COMMITS_OPENED = 30;
const MOST_FILES_OPENED = 500;

export interface FileChange {
  readonly commit: string;
  readonly path: string;
  readonly before: Entry | null;
  readonly after: Entry | null;
}

/** The authorship of each commit. */
export function marksOfCommits(blame: Blame, makers: Makers, commits: readonly string[]): Map<string, Authorship[]> {
  const changes = changesOfCommits(blame, commits.slice(0, MOST_COMMITS_OPENED));
  return new Map(
    commits.map((commit) => [
      commit,
      marksOf(
        blame,
        makers.of("commit", commit),
        changes.filter((change) => change.commit === commit),
      ),
    ]),
  );
}

export const marksOfStash = (blame: Blame, makers: Makers, commit: string): Authorship[] =>
  marksOf(blame, makers.of("stash", commit), changesInStash(blame, commit));

/** Against the commit that it was made on, with its untracked files. */
export function changesInStash(blame: Blame, commit: string): FileChange[] {
  const row = gitOf(blame.repo.runtime, blame.repo.commonDir).ask(["rev-list", "--parents", "-1", commit]);
  const [, base, , untracked] = row?.split(" ") ?? [];
  return base ? changesOfCommits(blame, [`${commit} ${base}`, ...(untracked ? [untracked] : [])]) : [];
}

/** What each commit changes against its parent, or against the commit named after it. A merge changes nothing of its own. */
export function changesOfCommits({ repo }: Blame, commits: readonly string[]): FileChange[] {
  if (commits.length === 0) return [];
  const args = ["diff-tree", "--stdin", "-r", "-z", "--root", "--no-renames", "--raw", "--no-abbrev"];
  const fields = gitOf(repo.runtime, repo.commonDir).fields(args, { input: `${commits.join("\n")}\n` });
  const entry = (mode = "", blob = "0"): Entry | null => (/^0+$/.test(blob) ? null : { mode, blob });
  const changes: FileChange[] = [];
  let commit = "";
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] ?? "";
    if (field.startsWith(":")) {
      const [oldMode, newMode, oldBlob, newBlob] = field.slice(1).split(" ");
      changes.push({
        commit,
        path: fields[++index] ?? "",
        before: entry(oldMode, oldBlob),
        after: entry(newMode, newBlob),
      });
    } else commit = field;
  }
  return changes;
}

/** How a change in a commit came about in the tree where it was made. */
export function questionFor(blame: Blame, tree: Tree, change: FileChange, made: MadeRecord | undefined): Question {
  const history = blame
    .history(tree, change.path)
    .filter((entry) => !made || entry.at < made.at || (entry.at === made.at && entry.type === "change"));
  // A stash takes the content off the disk in the very call that makes it.
  const isHeld = history.some((entry) => sameVersion(versionAfter(entry), change.after));
  const earlier =
    made?.what === "stash" && !isHeld ? history.filter(({ at }) => at <= (made.since ?? made.at)) : history;
  return { history: earlier, content: change.after, base: change.before };
}

function marksOf(blame: Blame, made: readonly MadeRecord[], changes: readonly FileChange[]): Authorship[] {
  const [first] = made;
  if (first?.adopted) return [...made];
  const trees = treesOf(blame.repo.commonDir).filter(({ id }) => !first?.tree || id === first.tree);
  const held = changes.slice(0, MOST_FILES_OPENED).flatMap((change) =>
    trees.flatMap((tree) => {
      const question = questionFor(blame, tree, change, first);
      // With no record of where it was made, only the very content is proof.
      const isKnown = question.history.some(
        (entry) => authorsIn(entry).length > 0 && (first || versionAfter(entry)?.blob === change.after?.blob),
      );
      if (!isKnown || !blame.isWork({ tree, path: change.path })) return [];
      const sole = soleMark(chainFor(question));
      return sole ? [sole] : owningMarks(workIn(blame.weaveFor({ tree, path: change.path }, question)));
    }),
  );
  return [...(first ? made : [NOBODY]), ...held.filter(({ by }) => by.length > 0)];
}

const OPERATION_FILES: Readonly<Record<Operation, readonly string[]>> = {
  rebase: ["rebase-merge/orig-head", "rebase-apply/orig-head"],
  am: ["rebase-apply/last"],
  merge: ["MERGE_HEAD"],
  "cherry-pick": ["sequencer/head", "CHERRY_PICK_HEAD"],
  revert: ["sequencer/head", "REVERT_HEAD"],
  bisect: ["BISECT_START"],
};

/** Names one run of an operation by a file that git writes at its start, so that the same one begun again is another. */
export function operationKey(tree: Tree, operation: Operation): string {
  const file = OPERATION_FILES[operation]
    .map((name) => path.join(tree.gitDir, name))
    .find((candidate) => lstat(candidate));
  const stamp = file ? `${readTextIfAny(file)?.trim()} ${Math.floor(lstat(file)?.mtimeMs ?? 0)}` : "";
  return `${tree.id} ${operation} ${stamp}`;
}
