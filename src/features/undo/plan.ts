import type { Blame } from "../../ownership/blame.ts";
import { ignoredWorkIn } from "../../ownership/ignored-work.ts";
import { type IsChosen, withoutWorkOf } from "../../ownership/lines/split.ts";
import { type Mark, type Weave, workIn } from "../../ownership/lines/weave.ts";
import { authorsIn, withoutCheckpoints } from "../../ownership/timeline/history.ts";
import type { TouchedFile } from "../../sessions/activity.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import type { Tree } from "../../system/git/trees.ts";
import { inDiskForm, onDisk } from "../saved/saved-version.ts";
import { withCommasMended } from "../shared/formats.ts";
import { isSelected, type Requester } from "../shared/requester.ts";
import type { Rewrite } from "../shared/rewrite.ts";
import { dirtyIn, doubtfulAmong, type NamedTangle, namedTangles } from "../shared/work.ts";
import { weaveOfDeleted, weaveOfReverted } from "./deleted.ts";

export interface UndoStep extends Rewrite {
  /** The lines of `from`. */
  readonly was: Weave;
  readonly presumed: boolean;
  readonly others: readonly Mark[];
}

export interface TreePlan {
  readonly tree: Tree;
  readonly steps: readonly UndoStep[];
  readonly staged: readonly string[];
  readonly inDoubt: readonly string[];
  readonly tangles: readonly NamedTangle[];
}

interface Choice {
  readonly paths: readonly string[];
  readonly isChosen: IsChosen;
  readonly touched: readonly TouchedFile[];
  /** Work that the chosen changes have reverted comes back too. */
  readonly rewinds?: boolean;
}

export function planTree(
  who: Requester,
  blame: Blame,
  tree: Tree,
  { paths, isChosen, touched, rewinds }: Choice,
): TreePlan {
  const dirty = dirtyIn(blame, tree, paths).filter(({ submodule, conflicted }) => !submodule && !conflicted);
  const names = new Set([
    ...dirty.map(({ path }) => path),
    ...ignoredWorkIn(tree, blame.statuses.of(tree)).files.filter((path) => isSelected(path, paths)),
  ]);
  const earlier = touched.flatMap(({ root, path }) => (root === tree.root && isSelected(path, paths) ? path : []));
  const steps: UndoStep[] = [];
  const tangles: NamedTangle[] = [];
  for (const path of new Set([...names, ...earlier])) {
    if (
      !blame.recent(tree, path).some((entry) => authorsIn(entry).length > 0) &&
      blame.intentsOn(tree, path).length === 0
    )
      continue;
    const was = names.has(path)
      ? weaveOfPresent(blame, tree, path)
      : (weaveOfDeleted(blame, tree, path) ?? (rewinds ? weaveOfReverted(blame, tree, path) : undefined));
    if (!was) continue;
    const split = withoutWorkOf(blame.contents, was, isChosen);
    if (split.tangles) tangles.push(...namedTangles(who, path, split.tangles));
    else if (split.weave.some((line, index) => line !== was[index])) {
      const others = [onDisk(blame.contents, { tree, path }), blame.base(tree, path)] as const;
      const isShared = workIn(split.weave).length > 0;
      const { weave, version } = isShared ? withCommasMended(blame.contents, path, split, others) : split;
      steps.push(stepFor(blame, tree, { path, was, weave, to: version }, isChosen));
    }
  }
  const staged = dirty.filter(({ path, staged: isStaged, intentToAdd }) =>
    intentToAdd
      ? steps.some((step) => step.path === path && !step.to)
      : isStaged && blame.marks({ tree, path, layer: "staged" }).some(isChosen),
  );
  const inDoubt = doubtfulAmong(blame, tree, dirty, isChosen);
  return { tree, tangles, inDoubt, steps: checkedOut(blame, tree, steps), staged: staged.map(({ path }) => path) };
}

function stepFor(
  blame: Blame,
  tree: Tree,
  { path, was, weave, to }: Pick<UndoStep, "path" | "was" | "weave" | "to">,
  isChosen: IsChosen,
): UndoStep {
  const base = blame.base(tree, path);
  const marks = workIn(was).map(({ mark }) => mark);
  const endsClean = workIn(weave).length === 0;
  return {
    path,
    from: onDisk(blame.contents, { tree, path }),
    to: withOldBits(blame, tree, path, endsClean ? base : to),
    weave,
    was,
    base,
    presumed: marks.some((mark) => isChosen(mark) && mark.presumed),
    others: marks.filter((mark) => !isChosen(mark)),
  };
}

/** Checkpoints forget when lines were written and some that were removed, so all the changes are replayed. */
function weaveOfPresent(blame: Blame, tree: Tree, path: string): Weave {
  const question = blame.questionAbout(tree, path, onDisk(blame.contents, { tree, path }), { whole: true });
  const history = withoutCheckpoints(question.history);
  return blame.weaveFor({ tree, path }, { ...question, history });
}

/** A file that comes back has the permission bits that it had. */
function withOldBits(blame: Blame, tree: Tree, path: string, version: Version | null): Version | null {
  const seen = blame
    .history(tree, path)
    .flatMap((entry) => (entry.type === "change" ? [entry.before, entry.after] : []));
  return seen.findLast((each) => sameVersion(each, version) && each?.perm !== undefined) ?? version;
}

/** A file that ends up clean is what a checkout would write. */
function checkedOut(blame: Blame, tree: Tree, steps: readonly UndoStep[]): UndoStep[] {
  const clean = steps
    .filter(({ path, to }) => sameVersion(to, blame.base(tree, path)))
    .map(({ path, to }) => ({ path, version: to }));
  const converted = new Map(inDiskForm(blame.contents, tree, clean).map(({ path, version }) => [path, version]));
  return steps
    .map((step) => ({ ...step, to: converted.get(step.path) ?? step.to }))
    .filter(({ from, to }) => !sameVersion(from, to));
}
