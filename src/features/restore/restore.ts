import { Blame } from "../../ownership/blame.ts";
import { handOverStaged } from "../../ownership/hand-over.ts";
import { NOBODY, owningMarks, type Weave, weaveIn, workIn } from "../../ownership/lines/weave.ts";
import { recordMade } from "../../ownership/makers.ts";
import { ownersFrom } from "../../ownership/owner.ts";
import { occasion, snapshotTree } from "../../ownership/snapshot.ts";
import { versionAfter } from "../../ownership/timeline/history.ts";
import type { Occasion } from "../../store/records.ts";
import { restoreLine } from "../../store/restore-line.ts";
import { sameVersion } from "../../store/version.ts";
import { groupBy, unique } from "../../system/collections.ts";
import { Refusal } from "../../system/errors.ts";
import { ensureBlobs } from "../../system/git/convert.ts";
import { setEntries } from "../../system/git/index-file.ts";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import { isOn } from "../../system/runtime.ts";
import { listed, shown } from "../../system/text.ts";
import { heldBy, stagedBefore, writtenBy } from "../saved/moments.ts";
import { bringBack, refTitle, unpack } from "../saved/refs.ts";
import type { SavedVersion } from "../saved/saved-version.ts";
import { addAgain, type RemovedTree } from "../saved/trees.ts";
import { logAct, markOf, type NamedOwner, named, ownerTitle, type Requester, titleOf } from "../shared/requester.ts";
import { rewriteFiles } from "../shared/rewrite.ts";
import { tellOwners } from "../tell/tell.ts";
import { Finder, type Restorable, type RestoreRequest } from "./find.ts";
import { type FileStep, type PlanOptions, planFor, type RestorePlan } from "./plan.ts";

export interface Restore {
  readonly plan: RestorePlan;
  /** Why the plan may not go ahead, if so. `apply` throws it. */
  readonly refusal?: Refusal;
  /** Returns the id of the snapshot that takes it back, and what a tree that came back lacks. */
  readonly apply: () => RestoreResult;
}

export interface RestoreResult {
  readonly id: string;
  readonly skipped: RestorePlan["skipped"];
}

/** Works out a restore and changes nothing. */
export function prepareRestore(who: Requester, request: RestoreRequest & PlanOptions): Restore {
  const blame = new Blame(who.scope, who.sessions);
  return restoreOf(who, blame, new Finder(blame).find(request), request);
}

export function restoreOf(
  who: Requester,
  blame: Blame,
  findings: readonly Restorable[],
  options: PlanOptions,
): Restore {
  const plan = planFor(who, blame, findings, options);
  const refusal = refusalOf(who, plan);
  const apply = (): RestoreResult => {
    if (refusal) throw refusal;
    return carryOut(who, blame, plan);
  };
  return { plan, refusal, apply };
}

const isActive = ({ relation }: NamedOwner): boolean => relation === "peer" || relation === "kin";

/** The person is shown whose lines go, and decides. A session needs the override. */
function refusalOf({ caller, scope }: Requester, { files }: RestorePlan): Refusal | undefined {
  const { variable } = scope.config.override;
  const ownersIn = ({ overwrites, newerOwners }: FileStep): NamedOwner[] => [
    ...overwrites.filter(isActive),
    ...newerOwners,
  ];
  const harmed = files.filter((file) => ownersIn(file).length > 0);
  if (!caller || harmed.length === 0 || isOn(scope.runtime.env[variable])) return undefined;
  const owners = unique(harmed.flatMap(ownersIn).map(ownerTitle));
  return new Refusal(
    `nothing was restored: it would overwrite newer work of ${listed(owners)} in ${listed(harmed.map(({ path }) => shown(path)))}`,
    `Ask the person, or a session with \`cotenant tell\`. If the owner has agreed, put ${variable}=1 before the command.`,
  );
}

function carryOut(who: Requester, blame: Blame, plan: RestorePlan): RestoreResult {
  const { scope, caller } = who;
  const why = occasion("cotenant restore", caller?.id);
  for (const { tip } of plan.refs) unpack(scope, tip);
  writeFiles(who, blame, why, plan.files);
  const skipped = plan.trees.flatMap((removed) => reviveTree(who, why, removed));
  // A call lists the stash entries that it drops from the top down.
  for (const ref of plan.refs.toReversed()) bringBack(scope, ref);
  const all = [
    ...plan.files.map(({ path }) => shown(path)),
    ...plan.refs.map(refTitle),
    ...plan.trees.map(({ root }) => shown(root)),
  ];
  logAct(who, "restore", `restored ${listed(unique(all))}`);
  tellOwners(
    who,
    plan.files.map(({ path, overwrites }) => ({ path, owners: overwrites.filter(isActive) })),
    (names) =>
      `${titleOf(who)} restored another version of ${names}, which took out uncommitted lines of yours. Read it again before you edit. \`${restoreLine(who.scope, why.id, { flags: ["--dry-run"] })}\` shows what went.`,
  );
  tellOwners(
    who,
    plan.files.flatMap(({ path, conflicted, steps = [] }) => {
      const owners = ownersFrom(who.sessions, caller, conflicted ? steps.flatMap(({ mark }) => mark ?? []) : []);
      return { path, owners: owners.map(named).filter(isActive) };
    }),
    (names) =>
      `${titleOf(who)} restored lost lines in ${names} that had been rewritten since. Both versions are there, between conflict markers. Read it again before you edit.`,
  );
  return { id: why.id, skipped: [...plan.skipped, ...skipped] };
}

function writeFiles(who: Requester, blame: Blame, why: Occasion, steps: readonly FileStep[], formerId?: string): void {
  for (const group of groupBy(steps, ({ tree }) => tree.root).values()) {
    const { tree } = group[0];
    const staged = group.filter(({ layer }) => layer === "staged");
    if (staged.length > 0) snapshotTree(blame.contents, tree, why);
    const rewrites = group
      .filter(({ layer }) => layer === "file")
      .map((step) => ({
        path: step.path,
        from: step.from,
        to: step.version,
        weave: weaveAfter(blame, step, formerId),
        base: blame.base(tree, step.path),
      }));
    rewriteFiles(who, blame.contents, tree, why, rewrites);
    stage(blame, tree, staged, formerId);
  }
}

function stage(blame: Blame, tree: Tree, steps: readonly FileStep[], formerId?: string): void {
  const { repo, contents } = blame;
  const git = gitIn(repo.runtime, tree);
  const blobs = steps.flatMap(({ version }) => version?.blob ?? []);
  ensureBlobs(
    git,
    blobs.map((blob) => ({ blob, bytes: contents.read(blob) ?? Buffer.alloc(0) })),
  );
  setEntries(git, new Map(steps.map(({ path, version }) => [path, version])));
  const ownersOf = (step: FileStep): string[] =>
    unique(owningMarks(workIn(weaveThen(blame, step, formerId))).flatMap((mark) => mark.by));
  handOverStaged(
    contents,
    tree,
    steps.map((step) => ({ path: step.path, version: step.version, by: ownersOf(step) })),
  );
}

function weaveAfter(blame: Blame, step: FileStep, formerId?: string): Weave {
  const [first = step, ...later] = step.steps ?? [];
  return later.reduce(
    (weave, { version, mark = NOBODY }) => weaveIn(weave, blame.texts.lines(version), mark),
    weaveThen(blame, { ...step, version: first.version }, formerId),
  );
}

/** Who owned a version's lines when the file last held it. */
function weaveThen(blame: Blame, { tree, path, version }: SavedVersion, formerId: string = tree.id): Weave {
  const { entries, overwritten } = blame.historyFrom({ ...tree, id: formerId }, path, 0);
  const held = entries.findLastIndex((entry) => sameVersion(versionAfter(entry), version));
  const left = entries.findLastIndex((entry) => entry.type === "change" && sameVersion(entry.before, version));
  const write = held < 0 ? overwritten.findLast(({ after }) => sameVersion(after, version)) : undefined;
  const history = write
    ? [...entries.filter(({ at }) => at < write.at), write]
    : entries.slice(0, held < 0 ? Math.max(0, left) : held + 1);
  return blame.weaveFor({ tree, path }, { history, content: version, base: blame.base(tree, path) });
}

/** Its files are those of its last snapshot, and what later calls left, but for what has been committed since. */
function reviveTree(who: Requester, why: Occasion, removed: RemovedTree): RestorePlan["skipped"] {
  const { scope, sessions } = who;
  const tree = addAgain(scope, removed);
  recordMade(scope, [{ what: "tree", key: tree.root, by: markOf(who).by }]);
  const { snapshot } = removed;
  if (!snapshot) return [];
  const blame = new Blame(scope, sessions);
  const { saved, losses } = new Finder(blame);
  const former = { ...tree, id: snapshot.tree };
  const calls = saved.calls().slice(0, saved.calls().findIndex(({ id }) => id === snapshot.id) + 1);
  const last = calls.at(-1);
  if (!last) return [];
  const put = (files: readonly SavedVersion[], options: PlanOptions): RestorePlan["skipped"] => {
    const fresh = new Blame(scope, sessions);
    const wanted = files.filter(({ path, version }) => !version || !losses.isCommitted({ tree, path }, version));
    const plan = planFor(who, fresh, [{ files: wanted.map((file) => ({ ...file, tree })) }], options);
    writeFiles(
      who,
      fresh,
      why,
      plan.files.filter(({ layer }) => !options.staged || layer === "staged"),
      former.id,
    );
    return plan.skipped;
  };
  const later = calls
    .flatMap((call) => [
      ...writtenBy(saved, call, former),
      ...(call === last ? [] : writtenBy(saved, call, former, "before")),
    ])
    .filter(({ version }) => version);
  return [
    ...put([...later, ...heldBy(saved, last, former)], {}),
    ...put(stagedBefore(saved, last, former), { staged: true }),
  ];
}
