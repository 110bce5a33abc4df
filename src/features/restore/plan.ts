// A restore as data. The preview and the act share it.

import type { Blame, Subject } from "../../ownership/blame.ts";
import type { LineWork } from "../../ownership/lines/weave.ts";
import { ownersFrom } from "../../ownership/owner.ts";
import { changesIn, isCreditedTo } from "../../ownership/timeline/history.ts";
import { canComeBack } from "../../store/commits.ts";
import { ofType, readJournal } from "../../store/journal.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { groupBy, uniqueBy } from "../../system/collections.ts";
import { ignoredAmong } from "../../system/git/ignored.ts";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import type { LostRef } from "../saved/refs.ts";
import { differs, inDiskForm, onDisk, type SavedVersion } from "../saved/saved-version.ts";
import type { RemovedTree } from "../saved/trees.ts";
import { indexEntry } from "../shared/entries.ts";
import { diffOf, type FileDiff, withoutContent } from "../shared/patch.ts";
import { markOf, type NamedOwner, named, type Requester } from "../shared/requester.ts";
import type { Restorable } from "./find.ts";
import { type Merged, withLaterChanges } from "./merge.ts";

export interface FileStep extends Merged {
  readonly layer: Subject["layer"];
  /** What is there now. */
  readonly from: Version | null;
  readonly diff: FileDiff;
  /** Those but the caller whose uncommitted lines would go. */
  readonly overwrites: readonly NamedOwner[];
  /** Of those, the ones who have added lines since the version was saved. */
  readonly newerOwners: readonly NamedOwner[];
}

export interface RestorePlan {
  readonly files: readonly FileStep[];
  readonly refs: readonly LostRef[];
  readonly trees: readonly RemovedTree[];
  /** What was asked for and cannot come back. */
  readonly skipped: readonly { readonly path: string; readonly why: string }[];
  readonly alternatives: readonly SavedVersion[];
}

export interface PlanOptions {
  readonly staged?: boolean;
  /** Show the content of ignored files. It never counts for a session. */
  readonly showIgnored?: boolean;
}

export function planFor(
  who: Requester,
  blame: Blame,
  findings: readonly Restorable[],
  options: PlanOptions = {},
): RestorePlan {
  const { contents } = blame;
  const found = uniqueBy(
    findings.flatMap(({ files = [] }) => files),
    ({ tree, path }) => `${tree.root}\0${path}`,
  );
  contents.prefetch(found.flatMap(({ version }) => version?.blob ?? []));
  const isKept = ({ version }: SavedVersion): boolean => !version || contents.read(version.blob) !== undefined;
  const files = [...groupBy(found.filter(isKept), ({ tree }) => tree.root).values()].flatMap((group) =>
    stepsIn(who, blame, group[0].tree, group, options),
  );
  const skipped = found
    .filter((file) => !isKept(file) && differs(file.version, onDisk(contents, file)))
    .map(({ path, version }) => ({ path, why: version?.skipped ?? "no longer kept" }));
  const refs = uniqueBy(
    findings.flatMap(({ refs = [] }) => refs),
    ({ name, tip }) => `${name} ${tip}`,
  );
  const pruned = refs.filter(({ tip }) => !canComeBack(who.scope, tip));
  return {
    files,
    skipped: [...skipped, ...pruned.map(({ name }) => ({ path: name, why: "its commits are no longer kept" }))],
    refs: refs.filter((ref) => !pruned.includes(ref)),
    trees: uniqueBy(
      findings.flatMap(({ trees = [] }) => trees),
      ({ root }) => root,
    ),
    alternatives: findings.flatMap(({ alternatives = [] }) => alternatives),
  };
}

/** A staged version goes back into the index, and into the file too where that holds no change of its own. */
function stepsIn(
  who: Requester,
  blame: Blame,
  tree: Tree,
  found: readonly SavedVersion[],
  options: PlanOptions,
): FileStep[] {
  const { contents } = blame;
  const { dirty } = blame.statuses.of(tree);
  const stagedNow = ({ path }: SavedVersion): Version | null => indexEntry(dirty.get(path), blame.base(tree, path));
  blame.prepare(found.map(({ path }) => ({ tree, path, layer: "file" })));
  const forIndex = options.staged ? found.filter((file) => !sameVersion(file.version, stagedNow(file))) : [];
  const journal = readJournal(blame.repo.state);
  const past = { losses: ofType(journal, "loss"), snapshots: ofType(journal, "snapshot") };
  const forDisk = options.staged
    ? forIndex.filter((file) => !dirty.has(file.path) || !onDisk(contents, file))
    : found.map((file) => withLaterChanges(blame, past, file, markOf(who)));
  const steps = [
    ...forIndex.map((file) => ({ ...file, layer: "staged" as const, from: stagedNow(file) })),
    ...inDiskForm(contents, tree, forDisk).map((file) => ({
      ...file,
      layer: "file" as const,
      from: onDisk(contents, file),
    })),
  ].filter(({ from, version }) => differs(from, version));
  const ignored = ignoredAmong(
    gitIn(who.scope.runtime, tree),
    steps.map(({ path }) => path),
  );
  const mayShow = options.showIgnored && !who.caller;
  const othersIn = (work: readonly LostWork[]): NamedOwner[] =>
    ownersFrom(
      who.sessions,
      who.caller,
      work.map(({ mark }) => mark),
    )
      .filter(({ relation }) => relation !== "caller")
      .map(named);
  return steps.map((step) => {
    const diff = diffOf(contents, step.path, step.from, step.version);
    const lost = workLostTo(blame, step);
    const isNewer = ({ how, mark }: LostWork): boolean =>
      how === "added" && mark.at > (step.origin.at ?? 0) && !mark.by.includes(who.caller?.id ?? "");
    return {
      ...step,
      diff: !mayShow && (step.ignored || ignored.has(step.path)) ? withoutContent(diff) : diff,
      overwrites: othersIn(lost),
      newerOwners: othersIn(lost.filter(isNewer)),
    };
  });
}

type LostWork = Pick<LineWork, "how" | "mark">;

/** What the very call that is taken back is only presumed to have written is the damage, not newer work. */
function workLostTo(blame: Blame, step: Merged & Pick<FileStep, "layer" | "from">): LostWork[] {
  const { tree, path, version, from, origin } = step;
  if (!from || !blame.isWork(step)) return [];
  const work: readonly LostWork[] = version
    ? blame.lostTo(step, version)
    : blame.marks(step).map((mark) => ({ how: "added", mark }));
  const damage = changesIn(blame.history(tree, path)).filter((change) =>
    isCreditedTo(change, origin.lostTo ?? origin.id),
  );
  return work.filter(
    ({ mark: { presumed, at } }) => !(presumed && origin.when === "before" && damage.some((entry) => entry.at === at)),
  );
}
