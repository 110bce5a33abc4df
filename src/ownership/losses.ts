// Whose uncommitted work a finished call has taken away.
import path from "node:path";
import { touchedFiles } from "../sessions/activity.ts";
import type { Sessions } from "../sessions/registry.ts";
import { sameVersion, type Version } from "../store/contents.ts";
import { type ChangeEntry, isExact, isLink, type PathEntry } from "../store/history.ts";
import { ofType } from "../store/journal.ts";
import type { SnapshotEntry } from "../store/snapshot.ts";
import { groupBy, lazy, unique } from "../system/collections.ts";
import { gitIn, headOf, refValue } from "../system/git/head.ts";
import { entriesAt } from "../system/git/objects.ts";
import { type Tree, treesOf } from "../system/git/trees.ts";
import type { Aftermath, Ending } from "./aftermath.ts";
import type { Attributed } from "./attribute-files.ts";
import { type Blame, changeTime } from "./blame.ts";
import { isText, linesOf, wipedLines } from "./lines/lines.ts";
import { type LineWork, workIn, workLost } from "./lines/weave.ts";
import type { MadeEntry } from "./makers.ts";
import { foldersHolding, watchedIn, writersOf } from "./open-call.ts";

export interface Loss {
  readonly tree: Tree;
  readonly path: string;
  readonly layer: "file" | "staged";
  /** The session that has the work now. Undefined for what nobody recorded. */
  readonly victim: string | undefined;
  /** Nothing of the victim's is left in the file. */
  readonly total: boolean;
  readonly lines: number;
  /** `edit`: the call's own targeted edit did it. `race`: something else undid what the call had just written. */
  readonly cause?: "edit" | "race";
  /** The other sessions whose scripts or destructive commands ran at the time, and may as well have done it. */
  readonly suspects?: readonly string[];
  /** The call may have been declined, and a peer's command has run while it was open. */
  readonly mayNotHaveRun?: boolean;
}

interface Transition {
  readonly tree: Tree;
  readonly path: string;
  readonly layer?: Loss["layer"];
  readonly was: Version | null;
  readonly now: Version | null;
  readonly base: Version | null;
  readonly mayBeFormatting: boolean;
}

/** A whole-file write that drops this many uncommitted lines may be a slip, even if they were the writer's own. */
export const MUCH = 15;

export function lossesIn(
  ending: Ending,
  sessions: Sessions,
  aftermath: Aftermath,
  files: readonly Attributed[],
): Loss[] {
  const { blame, call, others } = ending;
  const { tree } = aftermath;
  const moved = new Set(
    call.trees.flatMap(({ targets }) =>
      targets.flatMap(({ origin }) => (origin && "path" in origin && origin.tree === tree.id ? [origin.path] : [])),
    ),
  );
  const isInDoubt = ending.unreported && hadCompany(ending, tree);
  const mayBeAnothers = (file: Attributed): boolean => isInDoubt && leavesNoSign(file);
  const atRisk = files.filter(
    (file) =>
      !foldersHolding(file.path).some((place) => moved.has(place)) &&
      (mayBeAnothers(file) || mayHaveLostWork(ending, aftermath, file)),
  );
  const names = atRisk.map((file) => file.path);
  const pastHeads = headsDuring(ending, aftermath).map((commit) =>
    lazy(() => entriesAt(gitIn(blame.repo.runtime, tree), commit, names)),
  );
  const destroyers = others
    .filter((other) => other.destructive && watchedIn(other, tree))
    .map(({ session }) => session);
  blame.prepareBases(tree, names);
  const inFiles = atRisk.flatMap((file) => {
    const { path: name, was, now, authors, target, provisional } = file;
    const mayBeFormatting = !isExact(authors);
    const transition = { tree, path: name, was, now, mayBeFormatting, base: blame.base(tree, name) };
    const under = (view: Partial<Transition>): Loss[] => lossesBy(blame, sessions, { ...transition, ...view });
    let losses = under({});
    // What was committed before the call or during it is not lost, and nor is what has come back.
    for (const head of pastHeads)
      if (losses.length > 0) losses = agreed(losses, under({ base: head().get(name) ?? null }));
    if (provisional && losses.length > 0)
      losses = agreed(losses, under({ now: blame.contents.look(path.join(tree.root, name)) }));
    const cause = target?.edit && (target.expected ?? now?.blob) === now?.blob ? ("edit" as const) : undefined;
    const isWiped = !isExact(authors) && (now === null || sameVersion(now, transition.base));
    const suspects = unique([...authors.by, ...(isWiped ? destroyers : [])]).filter((id) => id !== call.session);
    return losses.map((loss) => ({ ...loss, cause, suspects, mayNotHaveRun: mayBeAnothers(file) }));
  });
  return [
    ...inFiles,
    ...files.flatMap((file) => overtaken(ending, tree, file)),
    ...stagedLosses(ending, sessions, aftermath),
  ];
}

/** The call was to write the file, and what is there now does not show that it did. Anybody can bring back git's version. */
const leavesNoSign = ({ target, now }: Attributed): boolean =>
  target !== undefined && (target.byGit || target.expected === undefined || target.expected !== now?.blob);

/** Every shell call that can write saves the whole tree. */
const hadCompany = ({ call, meanwhile }: Ending, tree: Tree): boolean =>
  ofType<SnapshotEntry>(meanwhile, "snapshot").some(
    (saved) => saved.tree === tree.id && saved.manifest !== undefined && saved.session !== call.session,
  );

/**
 * What HEAD was before it became what it is: when the call began, after each commit that another call has made, and
 * when it left its branch.
 */
function headsDuring({ blame, meanwhile }: Ending, { tree, before, after }: Aftermath): (string | undefined)[] {
  if (!before) return [];
  const commits = ofType<MadeEntry>(meanwhile, "made").filter(
    (made) => made.what === "commit" && made.tree === tree.id && isExact(made),
  );
  const { branch } = before.head;
  const left =
    branch && branch !== after?.head.branch
      ? refValue(blame.repo.runtime, tree.commonDir, `refs/heads/${branch}`)
      : undefined;
  return unique([before.head.commit, ...commits.map(({ key }) => key), ...(left ? [left] : [])]).filter(
    (commit) => commit !== after?.head.commit,
  );
}

/** The losses that show in both of two views of a change. One is total if either view leaves its victim nothing. */
const agreed = (first: readonly Loss[], second: readonly Loss[]): Loss[] =>
  first.flatMap((loss) => {
    const same = second.find(({ victim }) => victim === loss.victim);
    return same ? [{ ...loss, lines: Math.min(loss.lines, same.lines), total: loss.total || same.total }] : [];
  });

/** The call's write is recorded as two steps when the file was not as it left it. The second may be its own script's. */
function overtaken(ending: Ending, tree: Tree, { entries: [own, rest] }: Attributed): Loss[] {
  if (own?.type !== "change" || rest?.type !== "change" || watchedIn(ending.call, tree)?.opaque) return [];
  return lostToRace(ending, tree, own, rest.after);
}

/**
 * Whoever replaces a call's write while its end is being recorded finds no record of it, and leaves the matter to that
 * call. So it looks once more when it is closed. From then on the other finds the record.
 */
export function overtakenSince(ending: Ending, tree: Tree, files: readonly Attributed[]): Loss[] {
  return files.flatMap((file) => {
    const [own] = file.entries;
    if (own?.type !== "change" || !isExact(own) || file.target?.expected === undefined) return [];
    const now = ending.blame.contents.look(path.join(tree.root, file.path));
    return sameVersion(now, file.now) || overtaken(ending, tree, file).length > 0
      ? []
      : lostToRace(ending, tree, own, now);
  });
}

/** A write is lost if none of its lines is there. */
function lostToRace({ blame, call }: Ending, tree: Tree, own: ChangeEntry, now: Version | null): Loss[] {
  const lines = wipedLines(blame.contents, { before: own.before, written: own.after, now });
  return lines > 0
    ? [{ tree, path: own.path, layer: "file", victim: call.session, total: true, lines, cause: "race" }]
    : [];
}

/** Rules out most files without comparing their lines. */
function mayHaveLostWork(
  { blame, call, others }: Ending,
  { watched, tree, before, after }: Aftermath,
  file: Attributed,
): boolean {
  const { path: name, was, now, target, recorded } = file;
  const wasClean = before !== undefined && !before.files.has(name) && !recorded && file.entries.length > 0;
  if (wasClean || sameVersion(was, now)) return false;
  // The call's own write is one entry, so a second is somebody else's.
  if (file.entries.length > 1) return true;
  const isOthers = (entry: PathEntry): boolean =>
    entry.type === "carry" || (entry.type === "change" && entry.by.some((id) => id !== call.session));
  if (file.entries.some(isOthers) || blame.history(tree, name).some(isOthers)) return true;
  if (watched.opaque && (now === null || !after?.files.has(name) || writersOf(others, tree, name).length > 0))
    return true;
  if (!target || target.edit || target.byGit || now === null) return false;
  const kept = new Set(linesOf(blame.contents, now));
  return linesOf(blame.contents, was).filter((line) => !kept.has(line)).length >= MUCH;
}

/** Staged content that a script has dropped and that the file never held. */
function stagedLosses({ blame }: Ending, sessions: Sessions, { watched, tree, before, after }: Aftermath): Loss[] {
  if (!watched.opaque || !before || !after || before.head.commit !== after.head.commit) return [];
  return [...before.staged]
    .filter(([name, staged]) => staged && !after.staged.has(name) && !sameVersion(staged, before.files.get(name)))
    .flatMap(([name, was]) => {
      const now = blame.contents.look(path.join(tree.root, name));
      return lossesBy(blame, sessions, {
        tree,
        path: name,
        layer: "staged",
        was,
        now,
        base: blame.base(tree, name),
        mayBeFormatting: true,
      });
    });
}

function lossesBy(blame: Blame, sessions: Sessions, transition: Transition): Loss[] {
  const { tree, path: name, layer = "file", was, now, base, mayBeFormatting } = transition;
  if (sameVersion(was, base)) return [];
  const weave = blame.weaveFor({ tree, path: name }, { history: blame.history(tree, name), content: was, base });
  // A version read just before a commit lacks that commit's lines, which would look like a deletion that nobody made.
  const isReal = ({ how, mark }: LineWork): boolean => how !== "removed" || mark.by.length > 0;
  const lost = workLost(weave, linesOf(blame.contents, now), mayBeFormatting).filter(isReal);
  if (lost.length === 0 || !blame.isWork({ tree, path: name })) return [];
  const byVictim = (work: readonly LineWork[]): Map<string | undefined, { piece: LineWork }[]> =>
    groupBy(
      work.flatMap((piece) =>
        (piece.mark.by.length > 0 ? piece.mark.by : [""]).map((id) => ({ piece, victim: sessions.holderOf(id)?.id })),
      ),
      ({ victim }) => victim,
    );
  const hasText = ({ piece }: { piece: LineWork }): boolean =>
    piece.how === "added" && isText(weave[piece.index]?.text ?? "");
  const had = byVictim(workIn(weave).filter((piece) => !piece.mark.cosmetic && isReal(piece)));
  return [...byVictim(lost)].map(([victim, pieces]) => {
    const all = had.get(victim) ?? [];
    const lines = pieces.filter(hasText).length;
    return {
      tree,
      path: name,
      layer,
      victim,
      lines,
      total: all.some(hasText) ? lines >= all.filter(hasText).length : pieces.length >= all.length,
    };
  });
}

/**
 * A script can reach into any tree. Those that it was not watched in are checked cheaply: only the files that live
 * sessions have touched there, and only if their times have changed.
 */
export function lossesElsewhere(
  { blame, call, others }: Ending,
  sessions: Sessions,
): { losses: Loss[]; entries: ChangeEntry[] } {
  const { runtime, commonDir } = blame.repo;
  const heads = new Map(call.otherHeads);
  const trees = (heads.size > 0 ? treesOf(commonDir) : []).filter(
    (tree) =>
      heads.has(tree.id) &&
      heads.get(tree.id) === headOf(runtime, tree).commit &&
      !others.some((other) => watchedIn(other, tree)),
  );
  const touched =
    trees.length > 0
      ? sessions.active().flatMap(({ id }) => (id === call.session ? [] : touchedFiles(blame.repo, id)))
      : [];
  const found = trees.flatMap((tree) =>
    [...new Set(touched.filter(({ root }) => root === tree.root).map((file) => file.path))].flatMap((name) => {
      const file = path.join(tree.root, name);
      const last = changeTime(file) >= call.clock ? blame.history(tree, name).findLast(isLink) : undefined;
      const now = last ? blame.contents.save(file) : null;
      if (!last || sameVersion(last.after, now)) return [];
      const base = blame.base(tree, name);
      const losses = lossesBy(blame, sessions, {
        tree,
        path: name,
        was: last.after,
        now,
        base,
        mayBeFormatting: true,
      }).filter(({ total }) => total);
      const entry: ChangeEntry = {
        type: "change",
        at: runtime.now(),
        since: call.startedAt,
        call: call.id,
        tree: tree.id,
        path: name,
        by: [],
        before: last.after,
        after: now,
      };
      return losses.length > 0 ? [{ losses, entry }] : [];
    }),
  );
  return { losses: found.flatMap(({ losses }) => losses), entries: found.map(({ entry }) => entry) };
}
