// From a plan to a commit on the branch, with the real index brought up to date.

import path from "node:path";
import { Blame } from "../../ownership/blame.ts";
import { type HandOver, handOver, handOverStaged } from "../../ownership/hand-over.ts";
import { compareWith } from "../../ownership/lines/compare.ts";
import { linesOf } from "../../ownership/lines/lines.ts";
import { afterCommit, onlyWorkOf } from "../../ownership/lines/split.ts";
import { recordMade } from "../../ownership/makers.ts";
import { observe } from "../../ownership/observe.ts";
import { snapshotRef } from "../../store/commits.ts";
import { END } from "../../store/open-calls.ts";
import { sameVersion } from "../../store/version.ts";
import { Refusal } from "../../system/errors.ts";
import { type ChangedPath, changesBetween } from "../../system/git/compare.ts";
import { setEntries, writeIndex } from "../../system/git/index-file.ts";
import { entriesAt } from "../../system/git/objects.ts";
import { gitIn, headOf } from "../../system/git/trees.ts";
import { asStored, indexEntry, stagedOver, stagedOwnersWithout } from "../shared/entries.ts";
import { markOf } from "../shared/requester.ts";
import { type PlannedFile, plannedFile } from "./plan.ts";
import { type Attempt, runPreCommit } from "./pre-commit.ts";

export interface Landed {
  readonly commit: string;
  readonly subject: string;
  /** All that it changes, with what hooks have added. */
  readonly paths: readonly string[];
  /** The files in which a hook staged changes that may be somebody else's. */
  readonly leftOut: readonly string[];
}

/** Undefined, with nothing changed, if HEAD or one of the files has moved on since the plan. */
export function land(attempt: Attempt, text: string, verify: boolean): Landed | undefined {
  const { who, plan, draft } = attempt;
  const since = who.scope.runtime.now();
  if (!fillDraft(attempt)) return undefined;
  const leftOut = verify ? runPreCommit(attempt) : [];
  const message = draft.message(text, { verify });
  const treeId = draft.git.text(["write-tree"]);
  const parentTree = plan.head.commit ?? draft.git.text(["hash-object", "-t", "tree", "--stdin"], { input: "" });
  const changes = changesBetween(draft.git, parentTree, treeId);
  if (changes.length === 0 && !draft.amended)
    throw new Refusal("nothing was committed, since the result is the same as HEAD");
  const commit = draft.write(treeId, message);
  const [subject = ""] = message.split("\n");
  const blame = new Blame(who.scope, who.sessions);
  // The status must be read before the index and the branch change.
  blame.statuses.of(plan.tree);
  blame.prepare(changes.map(({ file }) => ({ tree: plan.tree, path: file, layer: "file" })));
  const remaining = changes.flatMap((change) => remainingWork(attempt, blame, change) ?? []);
  const { commit: old, branch } = plan.head;
  if (draft.amended && old)
    snapshotRef(
      who.scope,
      attempt.why,
      { ref: branch ? `refs/heads/${branch}` : "HEAD", tip: old },
      draft.amended.parents,
    );
  if (!publish(attempt, blame, changes, { commit, subject })) return undefined;
  recordMade(who.scope, [
    { what: "commit", key: commit, tree: plan.tree.id, since, by: markOf(who).by, session: who.caller?.id },
  ]);
  const paths = remaining.map((file) => file.path);
  observe(blame.contents, plan.tree, { id: attempt.why.id + END, paths });
  for (const file of remaining) handOver(blame.contents, plan.tree, file, who.caller?.id);
  draft.hook("post-commit");
  return { commit, subject, paths: changes.map(({ file }) => file), leftOut };
}

function fillDraft({ blame, plan: { tree, files }, draft: { git } }: Attempt): boolean {
  const { contents } = blame;
  const isWhole = ({ source, version }: PlannedFile): boolean =>
    (source === "file" && version !== null) || source === "submodule";
  const whole = files.filter(isWhole);
  const entries = files
    .filter((file) => !isWhole(file))
    .map(({ path: name, source, version }) => {
      const entry =
        source === "index"
          ? (blame.statuses.of(tree).dirty.get(name)?.index ?? null)
          : asStored(git, blame, { tree, path: name }, version);
      return [name, entry] as const;
    });
  setEntries(git, new Map(entries));
  const names = whole.map((file) => `${file.path}\0`).join("");
  if (names) writeIndex(git, ["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], names);
  return whole.every(
    (file) => file.source !== "file" || sameVersion(contents.look(path.join(tree.root, file.path)), file.version),
  );
}

/**
 * The index goes first. Until the branch follows, it only has our changes staged; the other way round it would have
 * their reverse staged, for anybody's plain `git commit` to pick up.
 */
function publish(
  attempt: Attempt,
  blame: Blame,
  changes: readonly ChangedPath[],
  { commit, subject }: Pick<Landed, "commit" | "subject">,
): boolean {
  const { who, plan, draft, isChosen } = attempt;
  const { runtime } = who.scope;
  const { tree } = plan;
  const hasMoved = (): boolean => {
    const head = headOf(runtime, tree);
    return head.commit !== plan.head.commit || head.branch !== plan.head.branch;
  };
  if (hasMoved()) return false;
  const git = gitIn(runtime, tree);
  const entries = new Map(changes.map((change) => [change.file, stagedOver(git, blame, tree, change, isChosen)]));
  const stagings = changes.flatMap(({ file, after }) => {
    const entry = entries.get(file) ?? null;
    return sameVersion(entry, after)
      ? []
      : { path: file, version: entry, by: stagedOwnersWithout(blame, tree, file, isChosen) };
  });
  setEntries(git, entries);
  const failure = draft.publish(commit, subject);
  if (failure === undefined) {
    handOverStaged(blame.contents, tree, stagings);
    // Without it, plumbing such as `diff-index` takes the committed files for changed. A lock in the way is no matter.
    git.run(["update-index", "-q", "--refresh"]);
    return true;
  }
  const inHead = entriesAt(git, headOf(runtime, tree).commit, [...entries.keys()]);
  const { dirty } = blame.statuses.of(tree);
  setEntries(git, new Map(changes.map(({ file }) => [file, indexEntry(dirty.get(file), inHead.get(file) ?? null)])));
  if (hasMoved()) return false;
  throw new Refusal(`nothing was committed: ${failure}`);
}

/** Which of a shared file's lines are committed now is known exactly, and need not be guessed from content later. */
function remainingWork(
  { plan, draft, isChosen }: Attempt,
  blame: Blame,
  { file, after }: ChangedPath,
): HandOver | undefined {
  const planned = plannedFile(plan, file);
  if (planned?.source !== "lines" || !after) return undefined;
  const { contents } = blame;
  const subject = { tree: plan.tree, path: file, layer: "file" } as const;
  const weave = blame.weave(subject);
  const split = onlyWorkOf(contents, weave, isChosen);
  const isAsPlanned =
    !split.tangles &&
    sameVersion(split.version, planned.version) &&
    sameVersion(asStored(draft.git, blame, subject, planned.version), after);
  const compared = isAsPlanned ? afterCommit(weave, split.weave) : compareWith(weave, linesOf(contents, after));
  return { path: file, version: blame.question(subject).content, weave: compared, base: after };
}
