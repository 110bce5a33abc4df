// Takes over somebody's work, or hands one's own over. It changes no file, only who is on record for it.

import { join } from "node:path";
import { Blame } from "../../ownership/blame.ts";
import { marksOfCommits, marksOfStash, operationKey } from "../../ownership/commits.ts";
import { handOver, handOverStaged } from "../../ownership/hand-over.ts";
import { ignoredWorkIn } from "../../ownership/ignored-work.ts";
import { type Mark, NOBODY, type Weave } from "../../ownership/lines/weave.ts";
import { Makers, recordMade } from "../../ownership/makers.ts";
import { observe } from "../../ownership/observe.ts";
import { authorsIn } from "../../ownership/timeline/history.ts";
import { noteActivity } from "../../sessions/activity.ts";
import { sendNotice } from "../../sessions/notices.ts";
import type { Session } from "../../sessions/session.ts";
import { ANYONE, type Authorship, type MadeRecord } from "../../store/records.ts";
import { unique, uniqueBy } from "../../system/collections.ts";
import { Refusal, UserError } from "../../system/errors.ts";
import { newestCommits, shortId } from "../../system/git/log.ts";
import { gitIn, operationIn, stashOf, type Tree } from "../../system/git/trees.ts";
import { freshId } from "../../system/hash.ts";
import { lstat } from "../../system/paths.ts";
import { listed, quoted, shown } from "../../system/text.ts";
import { indexEntry } from "../shared/entries.ts";
import { isSelected, logAct, markOf, type NamedOwner, pathsIn, type Requester, titleOf } from "../shared/requester.ts";
import { dirtyIn, marksOnPath, namesPath, ownersOf, treesWorkedIn, workOf } from "../shared/work.ts";
import { tellOwners } from "../tell/tell.ts";

export interface Adopted {
  readonly what: "file" | MadeRecord["what"];
  /** A path, a commit's id, or a tree's root. */
  readonly key: string;
  /** Ready to print. */
  readonly title: string;
  /** Whose it was. */
  readonly owners: readonly NamedOwner[];
}

export interface Adoption {
  readonly items: readonly Adopted[];
  readonly apply: () => void;
}

/** One thing to take over, and how. */
interface Transfer extends Adopted {
  readonly apply: () => void;
}

/** Who is left on a mark once the caller has taken its part. Undefined if none of it is taken. */
type Heirs = (mark: Authorship) => Pick<Authorship, "by" | "doubt"> | undefined;

const ownersAfter = (marks: readonly Authorship[], heirs: Heirs): string[] =>
  unique(marks.flatMap((mark) => (heirs(mark) ?? mark).by));

const MOST_COMMITS = 200;

/** Each word is a session, whose files, commits, stash entries and stopped operation are taken, or else a path. */
export function prepareAdoption(who: Requester, here: Tree, words: readonly string[]): Adoption {
  const { scope, sessions, caller } = who;
  const blame = new Blame(scope, sessions);
  const isPath = (word: string): boolean => namesPath(who, blame, here, word);
  const paths = pathsIn(scope, here, words.filter(isPath));
  const givers = words.filter((word) => !isPath(word)).map((word) => sessions.named(word));
  const own = markOf(who).by;
  const isOwn = workOf(sessions, caller);
  const isGiven = (id: string): boolean =>
    givers.some((giver) => [id, sessions.holderOf(id)?.id].includes(giver.id) && giver.id !== caller?.id);
  const fromGivers: Heirs = ({ by, doubt }) =>
    by.some(isGiven) ? { by: unique([...by.filter((id) => !isGiven(id)), ...own]), doubt: caller && doubt } : undefined;
  const fromAll: Heirs = (mark) => (isOwn({ ...mark, at: 0 }) && !mark.presumed ? undefined : { by: own });
  const trees = uniqueBy([here, ...givers.flatMap((giver) => treesWorkedIn(who, here, giver))], ({ root }) => root);
  // With sessions and paths together, it is those sessions' work in those paths.
  const transfers =
    paths.length > 0
      ? filesIn(who, blame, here, paths, givers.length > 0 ? fromGivers : fromAll)
      : allIn(who, blame, trees, fromGivers);
  return { items: transfers.map(itemOf), apply: () => carryOut(who, transfers, givers) };
}

const itemOf = ({ apply: _, ...item }: Transfer): Adopted => item;

const allIn = (who: Requester, blame: Blame, trees: readonly Tree[], heirs: Heirs): Transfer[] => [
  ...trees.flatMap((tree) => filesIn(who, blame, tree, [], heirs)),
  ...madeThings(who, blame, trees, heirs),
];

/** With no `name`, the work goes to anyone. With no paths, all of the caller's goes. */
export function prepareGift(
  who: Requester,
  here: Tree,
  name: string | undefined,
  given: readonly string[],
): Adoption & { taker?: Session } {
  const { scope, sessions, caller } = who;
  const taker = name === undefined ? undefined : sessions.holderOf(sessions.named(name).id);
  if (taker && taker.id === caller?.id) throw new UserError(`${quoted(taker.name)} is this session itself`);
  if (taker && !sessions.isActive(taker))
    throw new Refusal(`${quoted(taker.name)} is over`, "Name another session, or add --anyone.");
  const blame = new Blame(scope, sessions);
  const paths = pathsIn(scope, here, given);
  const unknown = paths.find((path) => !lstat(join(here.root, path)) && dirtyIn(blame, here, [path]).length === 0);
  if (unknown !== undefined) throw new UserError(`there is no file or folder ${shown(unknown)} in this tree`);
  const heir = taker?.id ?? ANYONE;
  const isOwn = (id: string): boolean => sessions.holderOf(id)?.id === caller?.id;
  // The person's share in work that is in doubt is not a session's to give.
  const heirs: Heirs = ({ by, doubt }) =>
    caller
      ? by.some(isOwn)
        ? { by: unique([...by.filter((id) => !isOwn(id)), heir]), doubt }
        : undefined
      : by.length === 0
        ? { by: [heir] }
        : undefined;
  const receiving = { ...who, caller: taker };
  const trees = treesWorkedIn(who, here, caller);
  const transfers =
    paths.length > 0 ? filesIn(receiving, blame, here, paths, heirs) : allIn(receiving, blame, trees, heirs);
  const apply = (): void => {
    for (const transfer of transfers) transfer.apply();
    const titles = listed(transfers.map(({ title }) => title));
    logAct(who, "give", `gave ${titles} to ${taker ? quoted(taker.name) : "anyone"}`);
    if (taker)
      sendNotice(scope, taker.id, {
        text: `cotenant: ${titleOf(who)} has given you its work: ${titles}. It is yours to commit or discard.`,
      });
  };
  return { items: transfers.map(itemOf), apply, taker };
}

function carryOut(who: Requester, transfers: readonly Transfer[], givers: readonly Session[]): void {
  if (transfers.length === 0) return;
  for (const { apply } of transfers) apply();
  const from = givers.length > 0 ? ` from ${listed(givers.map(({ name }) => quoted(name)))}` : "";
  logAct(who, "adopt", `adopted ${listed(transfers.map(({ title }) => title))}${from}`);
  const named = transfers.map(({ what, key, owners }) => ({
    path: what === "file" || what === "tree" ? key : `${what}:${shortId(key)}`,
    owners,
  }));
  tellOwners(
    who,
    named,
    (names) => `${titleOf(who)} has taken over your work in ${names}. It is no longer yours to commit or discard.`,
  );
}

function filesIn(who: Requester, blame: Blame, tree: Tree, paths: readonly string[], heirs: Heirs): Transfer[] {
  const dirty = dirtyIn(blame, tree, paths).filter(({ submodule }) => !submodule);
  const ignored = ignoredWorkIn(tree, blame.statuses.of(tree)).files.filter(
    (path) =>
      isSelected(path, paths) &&
      (paths.includes(path) || blame.history(tree, path).some((entry) => authorsIn(entry).length > 0)),
  );
  return [...dirty.map(({ path }) => path), ...ignored].flatMap((path) => {
    const marks = marksOnPath(blame, tree, path).filter(heirs);
    if (marks.length === 0) return [];
    const apply = (): void => {
      handOverFile(who, blame, tree, path, heirs);
      if (who.caller) noteActivity(who.scope, who.caller.id, tree.root, [path]);
    };
    return [{ what: "file" as const, key: path, title: shown(path), owners: ownersOf(who, marks), apply }];
  });
}

function handOverFile({ caller }: Requester, blame: Blame, tree: Tree, path: string, heirs: Heirs): void {
  const { contents } = blame;
  const subject = { tree, path, layer: "file" } as const;
  const { content: version, base } = blame.question(subject);
  const weave = remarked(blame.weave(subject), heirs);
  const dirty = blame.statuses.of(tree).dirty.get(path);
  const staged = dirty?.staged && dirty.unstaged ? blame.marks({ ...subject, layer: "staged" }) : [];
  observe(contents, tree, { id: freshId(), paths: [path] });
  handOver(contents, tree, { path, version, base, weave }, caller?.id);
  if (staged.some(heirs))
    handOverStaged(contents, tree, [{ path, version: indexEntry(dirty, base), by: ownersAfter(staged, heirs) }]);
}

function remarked(weave: Weave, heirs: Heirs): Weave {
  const passed = <T extends Mark>(mark: T): T => {
    const { by, doubt } = heirs(mark) ?? {};
    return by ? { ...mark, by, doubt, presumed: ((by.length > 1 || doubt) && mark.presumed) || undefined } : mark;
  };
  return weave.map((line) => {
    const { live, committed, added, removed, restyled } = line;
    const isCommitted = committed !== undefined;
    // A line that differs from HEAD and bears no mark is the person's, and passes too.
    const adder = added ?? (live && !isCommitted ? NOBODY : undefined);
    const remover = removed ?? (!live && isCommitted ? NOBODY : undefined);
    return {
      ...line,
      added: adder && !isCommitted ? passed(adder) : adder,
      removed: remover && passed(remover),
      restyled: restyled && passed(restyled),
    };
  });
}

function madeThings(who: Requester, blame: Blame, trees: readonly Tree[], heirs: Heirs): Transfer[] {
  const { runtime, commonDir } = who.scope;
  const makers = new Makers(who.scope);
  const thing = (what: MadeRecord["what"], key: string, title: string, marks: readonly Authorship[]): Transfer[] => {
    if (!marks.some(heirs)) return [];
    const by = ownersAfter(marks, heirs);
    const made = { what, key, by, adopted: true, tree: makers.of(what, key)[0]?.tree, session: who.caller?.id };
    return [
      { what, key, title, owners: ownersOf(who, marks.filter(heirs)), apply: () => recordMade(who.scope, [made]) },
    ];
  };
  const recorded = (commit: string): boolean => makers.of("commit", commit).length > 0;
  const unpushed = trees.flatMap((tree) =>
    newestCommits(gitIn(runtime, tree), ["--branches", "--ignore-missing", "HEAD", "--not", "--remotes", "--"]),
  );
  const commits = new Map(
    unpushed
      .filter(({ id }) => recorded(id))
      .slice(0, MOST_COMMITS)
      .map(({ id, subject }) => [id, subject]),
  );
  return [
    ...[...marksOfCommits(blame, makers, [...commits.keys()])].flatMap(([commit, marks]) =>
      thing("commit", commit, `commit ${shortId(commit)} ${quoted(commits.get(commit) ?? "")}`, marks),
    ),
    ...stashOf(runtime, commonDir).flatMap(({ commit, message }) =>
      thing("stash", commit, `stash entry ${quoted(message)}`, marksOfStash(blame, makers, commit)),
    ),
    ...trees.flatMap((tree) => {
      const operation = operationIn(runtime, tree);
      const key = operation && operationKey(tree, operation);
      return key ? thing("operation", key, `the stopped ${operation}`, makers.of("operation", key)) : [];
    }),
    ...trees.flatMap(({ root }) => thing("tree", root, `tree ${shown(root)}`, makers.of("tree", root))),
  ];
}
