// The pre-commit hook runs in the shared tree, and many hooks believe that they have it to themselves. lint-staged
// hides a file's unstaged lines, and on failure resets every file. Others stage whole files after formatting them.

import path from "node:path";
import { changesShownBy } from "../../guard/check-changes.ts";
import { Blame } from "../../ownership/blame.ts";
import { handOver } from "../../ownership/hand-over.ts";
import { linesOf } from "../../ownership/lines/lines.ts";
import { merged } from "../../ownership/lines/merge.ts";
import { type IsChosen, onlyWorkOf } from "../../ownership/lines/split.ts";
import { type Mark, owningMarks, type Weave, weaveIn, workIn } from "../../ownership/lines/weave.ts";
import { isNamed, namedIn } from "../../ownership/named-paths.ts";
import { observe } from "../../ownership/observe.ts";
import { snapshotTree } from "../../ownership/snapshot.ts";
import { type Change, isCreditedTo } from "../../ownership/timeline/history.ts";
import { ofType, readJournal } from "../../store/journal.ts";
import type { Manifest } from "../../store/manifest.ts";
import { END } from "../../store/open-calls.ts";
import type { Occasion } from "../../store/records.ts";
import { plainVersion, sameVersion, type Version } from "../../store/version.ts";
import { writeVersions } from "../../store/write.ts";
import { groupBy, unique } from "../../system/collections.ts";
import { type Draft, hookFailure } from "../../system/git/committing.ts";
import { changesBetween } from "../../system/git/compare.ts";
import type { Entry } from "../../system/git/dirty-paths.ts";
import { setEntries, writeIndex } from "../../system/git/index-file.ts";
import type { Tree } from "../../system/git/trees.ts";
import { inDiskForm } from "../saved/saved-version.ts";
import { asStored } from "../shared/entries.ts";
import { markOf, type Requester } from "../shared/requester.ts";
import { asCall } from "../shared/rewrite.ts";
import { type CommitPlan, plannedFile } from "./plan.ts";

export interface Attempt {
  readonly who: Requester;
  /** It describes the moment before the hooks. */
  readonly blame: Blame;
  readonly plan: CommitPlan;
  readonly isChosen: IsChosen;
  readonly draft: Draft;
  readonly why: Occasion;
}

/** The dirty files before the hook, and what sessions did to each path while it ran. */
interface Meanwhile {
  readonly manifest: Manifest;
  readonly edits: ReadonlyMap<string, readonly Change[]>;
  /** No person is there, or the hook names the file. */
  readonly isSurelyHooks: (path: string) => boolean;
}

/** A file as it was before the hook, and with what peers have done to it since. */
interface Expected {
  readonly start: Version | null;
  readonly version: Version | null;
  readonly weave: Weave;
  readonly isSurelyHooks: boolean;
}

/** Gives the files in which it took back what the hook had staged. */
export function runPreCommit(attempt: Attempt): string[] {
  const { who, blame, plan, draft, why } = attempt;
  const { tree } = plan;
  const script = draft.hookScript("pre-commit");
  const { manifest } = snapshotTree(blame.contents, tree, why, { status: blame.statuses.of(tree), onlyIfNew: true });
  if (script === "") return [];
  const planned = draft.git.text(["write-tree"]);
  shieldOthersFiles(attempt, script);
  const named = namedIn(tree, tree.root, [script]);
  const unattended = blame.running().some((call) => call.session === who.caller?.id && call.unattended) || undefined;
  const isSurelyHooks = (name: string): boolean => unattended === true || !who.caller || isNamed(named, name);
  const part = { tree, opaque: true, named, targets: [] };
  const { passed, meanwhile } = asCall(who, why, { unattended, trees: [part] }, (closing) => {
    const hasPassed = draft.hook("pre-commit");
    snapshotTree(blame.contents, tree, { ...why, id: why.id + END }, { onlyIfNew: true, closing });
    const seen = ofType(readJournal(who.scope.state, closing.journal), "seen").filter(
      (record) => record.tree === tree.id,
    );
    const shown = changesShownBy(new Blame(who.scope, who.sessions), tree, seen).map(({ change }) => change);
    const bySessions = shown.filter((change) => change.author.by.length > 0 && !isCreditedTo(change, why.id));
    const during = { manifest, isSurelyHooks, edits: groupBy(bySessions, (change) => change.path) };
    settleFiles(attempt, during);
    return { passed: hasPassed, meanwhile: during };
  });
  if (!passed) throw hookFailure("pre-commit");
  return unstageOthersWork(attempt, planned, meanwhile);
}

function settleFiles(attempt: Attempt, meanwhile: Meanwhile): void {
  const { blame, plan } = attempt;
  const { manifest, edits } = meanwhile;
  const own = plan.files.filter(({ source }) => source !== "submodule").map((file) => file.path);
  for (const name of unique([...own, ...edits.keys()])) {
    const now = blame.contents.look(path.join(plan.tree.root, name));
    if (edits.has(name) || !sameVersion(now, manifest.files.get(name))) {
      settleFile(attempt, name, now, expectedOf(attempt, meanwhile, name));
    }
  }
}

/** `planned` is the draft's tree before the hook. */
function unstageOthersWork(attempt: Attempt, planned: string, meanwhile: Meanwhile): string[] {
  const { who, draft, plan, isChosen } = attempt;
  const { git } = draft;
  const now = new Blame(who.scope, who.sessions);
  const corrections = new Map<string, Entry | null>();
  for (const { file, before = null, after = null } of changesBetween(git, planned, git.text(["write-tree"]))) {
    const source = plannedFile(plan, file)?.source;
    const subject = { tree: plan.tree, path: file, layer: "file" } as const;
    if (source === "submodule" || !now.isWork(subject)) continue;
    const isOthers = (): boolean => isOthersWork(attempt, file) || !now.marks(subject).every(isChosen);
    const kept = source
      ? (ownPart(attempt, file, after, expectedOf(attempt, meanwhile, file)) ?? before)
      : isOthers()
        ? before
        : after;
    if (!sameVersion(kept, after)) corrections.set(file, kept);
  }
  setEntries(git, corrections);
  return [...corrections.keys()];
}

/** A file outside the plan that was dirty before the hook, which the hook has no business staging. */
function isOthersWork({ blame, plan }: Attempt, name: string): boolean {
  return (
    !plannedFile(plan, name) &&
    blame.statuses.of(plan.tree).dirty.has(name) &&
    blame.isWork({ tree: plan.tree, path: name })
  );
}

/**
 * In the hook's index, others' files are marked as outside a sparse checkout, so its `stash` and `reset --hard` pass
 * them by. `git add` then refuses them too, so clean files are marked only for lint-staged, which never adds one.
 */
function shieldOthersFiles(attempt: Attempt, script: string): void {
  const { draft, plan } = attempt;
  const shieldsAll = /\blint-staged\b/.test(script) && !/\bgit\s+(add|diff)\b/.test(script);
  const planned = new Set(plan.files.map((file) => file.path));
  const shielded = draft.git
    .fields(["ls-files", "-z"])
    .filter((name) => !planned.has(name) && (shieldsAll || isOthersWork(attempt, name)));
  if (shielded.length > 0)
    writeIndex(draft.git, ["update-index", "-z", "--skip-worktree", "--stdin"], `${shielded.join("\0")}\0`);
}

function expectedOf({ blame, plan: { tree } }: Attempt, meanwhile: Meanwhile, name: string): Expected {
  const { contents } = blame;
  const { manifest } = meanwhile;
  const edits = meanwhile.edits.get(name) ?? [];
  const start = manifest.files.has(name) ? plainVersion(manifest.files.get(name)) : (edits[0]?.before ?? null);
  const history = blame.history(tree, name).filter(({ n }) => n < (edits[0]?.n ?? Number.POSITIVE_INFINITY));
  let version = start;
  let weave = blame.weaveFor({ tree, path: name }, { history, content: start, base: blame.base(tree, name) });
  for (const { before = version, after, author, at } of edits) {
    // The peer may have been shown the file with lines hidden.
    version = merged(contents, before, version, after) ?? after;
    weave = weaveIn(weave, linesOf(contents, version), { ...author, at });
  }
  return { start, version, weave, isSurelyHooks: meanwhile.isSurelyHooks(name) };
}

/** Puts back what the hook rolled back or left hidden, and records who owns the lines that it leaves. */
function settleFile(attempt: Attempt, name: string, now: Version | null, expected: Expected): void {
  const { who, blame, plan, why } = attempt;
  const { contents } = blame;
  const planned = plannedFile(plan, name);
  const isRolledBack =
    !sameVersion(now, expected.version) &&
    [expected.start, planned?.version].some((old) => old !== undefined && sameVersion(now, old));
  if (!planned && !isRolledBack) return;
  const look = (): Version | null =>
    observe(contents, plan.tree, { id: why.id + END, paths: [name] }).files.get(name) ?? null;
  if (isRolledBack && !expected.version?.skipped) {
    look();
    writeVersions(contents, plan.tree.root, [{ path: name, from: now, to: expected.version }]);
  }
  const version = look();
  const weave = afterHook(attempt, expected, linesOf(contents, version), markOf(who));
  handOver(contents, plan.tree, { path: name, version, weave, base: blame.base(plan.tree, name) }, who.caller?.id);
}

/** A fixer rewrites the lines that are being committed. A change that touches none of them may be the person's save. */
function afterHook(
  { isChosen }: Attempt,
  { weave, isSurelyHooks }: Expected,
  lines: readonly string[],
  mark: Mark,
): Weave {
  const hook = { ...mark, presumed: true };
  const woven = weaveIn(weave, lines, hook);
  const isFix = woven.some(
    ({ live, added, removed }) => !live && removed?.at === hook.at && added !== undefined && isChosen(added),
  );
  return isSurelyHooks || isFix ? woven : weaveIn(weave, lines, { ...hook, doubt: true });
}

/** What the hook staged for a shared file, without others' lines. Undefined if they cannot be taken out. */
function ownPart(attempt: Attempt, name: string, staged: Entry | null, expected: Expected): Entry | null | undefined {
  const { who, blame, plan, draft, isChosen } = attempt;
  const { contents } = blame;
  const hook: Mark = markOf(who);
  const isOwn = (mark: Mark): boolean =>
    isChosen(mark) || (mark.at === hook.at && (!mark.doubt || mark.cosmetic === true));
  const lines = linesOf(contents, onDiskAs(blame, plan.tree, name, staged));
  const weave = afterHook(attempt, expected, lines, hook);
  if (owningMarks(workIn(weave)).every(isOwn)) return staged;
  const split = onlyWorkOf(contents, weave, isOwn);
  return split.tangles ? undefined : asStored(draft.git, blame, { tree: plan.tree, path: name }, split.version);
}

const onDiskAs = ({ contents }: Blame, tree: Tree, name: string, version: Entry | null): Version | null =>
  inDiskForm(contents, tree, [{ path: name, version }])[0]?.version ?? null;
