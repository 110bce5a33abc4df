// From a path's timeline, which holds only what was seen, to its history, which says who did it.

import { ofType } from "../../store/journal.ts";
import {
  type Handed,
  type Intent,
  isExact,
  type JournalRecord,
  type Outcome,
  type Seen,
  type TimelineRecord,
} from "../../store/records.ts";
import { byTimeline, placed } from "../../store/timelines.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { groupBy, lazy } from "../../system/collections.ts";
import type { Mark } from "../lines/weave.ts";
import { authorsOf, type Credit } from "./author.ts";
import { withoutHalfWrites } from "./half-writes.ts";
import type { Proof, Texts } from "./prediction.ts";

export interface Change extends Credit {
  readonly type: "change";
  readonly tree: string;
  readonly path: string;
  readonly staged?: boolean;
  /** The number and time of the `seen` record that shows it. The number is 0 if no look saw the change. */
  readonly n: number;
  readonly at: number;
  /** Absent at first sight. */
  readonly before?: Version | null;
  readonly wasClean?: boolean;
  readonly clean?: boolean;
  /** The write was made to this older version, and took no notice of what came after. */
  readonly basedOn?: Version | null;
}

export type HistoryEntry = Change | Handed;

export interface History {
  /** Oldest first. */
  readonly entries: readonly HistoryEntry[];
  /** Writes that the client says have worked, and that something replaced before any look. They own nothing. */
  readonly overwritten: readonly Change[];
}

const ONE_GO = 250;

export const versionAfter = (entry: HistoryEntry): Version | null =>
  entry.type === "change" ? entry.after : entry.version;

/** The sessions that have lines in the file after this entry, or got some by it. */
export const authorsIn = (entry: HistoryEntry): readonly string[] =>
  entry.type === "change" ? entry.author.by : entry.owners.flatMap(({ by }) => by);

export const changesIn = (entries: readonly HistoryEntry[]): Change[] =>
  entries.filter((entry) => entry.type === "change");

export const withoutCheckpoints = (entries: readonly HistoryEntry[]): HistoryEntry[] =>
  entries.filter((entry) => entry.type === "change" || !entry.checkpoint);

export const isCreditedTo = ({ calls }: Change, id: string): boolean => calls.some(({ call }) => call === id);

/** Who put this content in the index. That matters only where the file never held it, as after `rm --cached`. */
export function stagedBy(records: readonly TimelineRecord[], content: Version | null, texts: Texts): Mark | undefined {
  const staged = ofType(records, "seen", "handed").filter((record) => record.staged);
  // cotenant's own commands say whose an entry is, and the next look sees the entry too.
  const same = staged.slice(staged.findLastIndex(({ version }) => !sameVersion(version, content)) + 1);
  const last = same.findLast(({ type }) => type === "handed") ?? same.at(-1);
  if (last?.type !== "seen") return last && { by: [], ...last.owners[0], at: last.at };
  const [change] = changesIn(historyOf([{ ...last, n: 1 }], texts).entries);
  return change && { ...change.author, at: last.at };
}

export function historyOf(records: readonly TimelineRecord[], texts: Texts): History {
  const strict = derive(records, texts, new Set());
  if (strict.overwritten.length === 0) return strict;
  return derive(records, texts, new Set(strict.overwritten.flatMap(({ calls }) => calls.map(({ call }) => call))));
}

/** The changes that each call made or may have made, in all the timelines that these records are part of. */
export function changesBySuspect(journal: readonly JournalRecord[], texts: Texts): Map<string, Change[]> {
  const changes = [...byTimeline(journal).values()].flatMap((records) => {
    const { entries, overwritten } = historyOf(records, texts);
    return [...overwritten, ...changesIn(entries)];
  });
  const pairs = changes.flatMap((change) => change.suspects.map(({ call }) => ({ call, change })));
  return new Map([...groupBy(pairs, ({ call }) => call)].map(([call, own]) => [call, own.map(({ change }) => change)]));
}

export const isRewrite = ({ calls }: Change): boolean => calls.some(({ rewrite }) => rewrite);

/** `neverShown` are the calls that have worked, and whose results a first pass did not find. */
function derive(records: readonly TimelineRecord[], texts: Texts, neverShown: ReadonlySet<string>): History {
  const closings = records.filter((record) => record.type === "closed");
  // A hook that is killed after `closed` leaves the call to be closed again, as unreported.
  const outcomes = new Map<string, Outcome>(closings.toReversed().map(({ id, outcome }) => [id, outcome]));
  const done = new Set<string>();
  /** The calls during which some session is known to have written the file. */
  const raced = new Set<string>();
  const order = withoutHalfWrites(placed(records), texts);
  const inBursts = new Set(closings.flatMap(({ writes }) => writes.flatMap(({ byProgram = [] }) => byProgram)));
  const changedTwice = lazy(() => callsWithChangesApart(ofType(order, "seen")));
  const facts = {
    wasChangedTwice: ({ call }: Intent) => changedTwice().has(call),
    isByProgram: ({ byProgram, n }: Seen) => byProgram === true || inBursts.has(n),
    texts,
    outcomeOf: ({ call }: Intent) => outcomes.get(call),
    isDone: ({ call }: Intent) => done.has(call),
    proofFor: ({ call }: Intent): Proof =>
      neverShown.has(call) ? "trace" : ["unreported", "aborted"].includes(outcomes.get(call) ?? "") ? "whole" : "lines",
  };
  const entries = order.flatMap((record): HistoryEntry[] => {
    if (record.type === "handed") return [record];
    const { tree, path, n, at, was, wasClean, during } = record;
    if (was !== undefined && sameVersion(was, record.version)) return [];
    return authorsOf(record, facts).map((credit, index, credits): Change => {
      const [isFirst, isLast] = [index === 0, index === credits.length - 1];
      const basedOn = isFirst && isLast ? versionWrittenOver(credit, raced) : undefined;
      for (const { call, write } of credit.calls)
        if (write?.to !== undefined && !mayBeOpaquePart(credit)) done.add(call);
      if (isExact(credit.author)) for (const { call } of during) raced.add(call);
      const ends = { before: isFirst ? was : credits[index - 1]?.after, basedOn };
      return {
        type: "change",
        tree,
        path,
        n,
        at,
        ...ends,
        wasClean: isFirst && wasClean,
        clean: isLast && record.clean,
        ...credit,
      };
    });
  });
  const overwritten = closings.flatMap(({ id, session, outcome, at, writes }) =>
    writes.flatMap(({ tree, path, write }): Change[] => {
      const { from, to, byGit } = write ?? {};
      if (outcome !== "succeeded" || done.has(id) || !to || byGit || to.blob === from?.blob) return [];
      const [calls, author] = [[{ call: id, session, write }], { by: session ? [session] : [] }];
      return [{ type: "change", tree, path, n: 0, at, before: from, after: to, author, calls, suspects: calls }];
    }),
  );
  return { entries, overwritten };
}

/** A program writes a file at one go. A change that is another call's predicted write does not count. */
function callsWithChangesApart(seen: readonly Seen[]): Set<string> {
  const unexplained = seen.filter(({ during }) => !during.some(({ write }) => write?.to !== undefined));
  const pairs = unexplained.flatMap((record) => record.during.map(({ call }) => ({ call, record })));
  const timeOf = ({ changedAt, at }: Seen): number => changedAt ?? at;
  const areApart = ([{ record: first }, ...rest]: [{ record: Seen }, ...{ record: Seen }[]]): boolean =>
    Boolean(first.was) && rest.some(({ record }) => timeOf(record) - timeOf(first) > ONE_GO);
  return new Set([...groupBy(pairs, ({ call }) => call)].flatMap(([call, own]) => (areApart(own) ? call : [])));
}

/** A call that is opaque as well may be credited with a change that is not its predicted write. */
const mayBeOpaquePart = ({ author, calls }: Credit): boolean =>
  author.presumed === true && calls.some(({ opaque }) => opaque);

/**
 * A look can catch a write half done, as an empty file. Whatever was seen between the version that a call started from
 * and its predicted result is no part of the result, unless another session is known to have written meanwhile.
 */
function versionWrittenOver({ calls, after }: Credit, raced: ReadonlySet<string>): Version | null | undefined {
  const own = calls.find(({ call, write }) => !raced.has(call) && write?.to && write.to.blob === after?.blob);
  return own?.write?.byGit ? undefined : own?.write?.from;
}
