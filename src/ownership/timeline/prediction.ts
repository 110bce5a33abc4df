// Whether a predicted write shows in a change that has more in it.

import type { ExpectedWrite, Handed } from "../../store/records.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { align } from "../lines/align.ts";
import { isMostlyIn, withHunks } from "../lines/hunks.ts";
import { isText, isWorded, withoutCarriageReturn, withoutLayout } from "../lines/text.ts";
import type { Weave } from "../lines/weave.ts";

/** File contents, which a timeline knows by id alone. */
export interface Texts {
  readonly lines: (version: Version | null) => readonly string[];
  /** Undefined if the lines do not make up one file. */
  readonly versionOf: (lines: readonly string[]) => Version | null | undefined;
  /** Both changes to `base`, or undefined if they clash. */
  readonly merge: (base: Version | null, ours: Version | null, theirs: Version | null) => Version | null | undefined;
  /** Undefined if the record has none, or it is no longer kept. */
  readonly weaveOf: (handed: Handed) => Weave | undefined;
}

/**
 * How much of a write's result has to show before a change is credited to it.
 * - `whole`: the call may never have run, so new lines must stand exactly where it was to put them.
 * - `lines`: all of its new lines, anywhere in the file.
 * - `trace`: the call has worked and its result never shows whole, so a part will do.
 */
export type Proof = "whole" | "lines" | "trace";

/**
 * What the write made of `before`, if that lies on the way to `after`. An edit's result depends on the version that it
 * met, so an edit is applied to `before` like a patch.
 */
export function resultIn(
  texts: Texts,
  write: ExpectedWrite | undefined,
  [before, after]: readonly [Version | null | undefined, Version | null],
  proof: Proof,
): Version | null | undefined {
  if (before === undefined || write?.to === undefined) return undefined;
  const [old, now] = [texts.lines(before), texts.lines(after)];
  const { edit, from, to } = write;
  // Of two insertions at one place, either may have come first.
  const merges = edit && from !== undefined ? [texts.merge(from, before, to), texts.merge(from, to, before)] : [to];
  const results = merges.filter((version) => version !== undefined);
  const likeness = (version: Version | null): number =>
    results.length > 1 ? align(texts.lines(version), now).length : 0;
  const [result] = results.sort((a, b) => likeness(b) - likeness(a));
  if (result === undefined || sameVersion(result, before)) {
    // Of two parallel edits to one line, the first has been credited with the whole line.
    return proof === "trace" && reworked(texts.lines(from ?? null), texts.lines(to), old) ? before : undefined;
  }
  if (result?.blob === after?.blob) return after;
  const made = texts.lines(result);
  const [expected, actual] = [difference(old, made), difference(old, now)];
  const hasLines = expected.size > 0 && [...expected].every(([line, by]) => (actual.get(line) ?? 0) / by >= 1);
  const isInPlace = (): boolean => texts.merge(before, result, after)?.blob === after?.blob;
  if (proof === "whole" && !(hasLines && [...expected.values()].some((by) => by > 0) && isInPlace())) return undefined;
  if (hasLines) return difference(made, now).size === 0 ? after : result;
  if (expected.size === 0) return isInPlace() ? result : undefined;
  if (proof !== "trace") return undefined;
  const own = reworked(old, made, now);
  return own ? texts.versionOf(own) : hasTrace(expected, old, now) ? result : undefined;
}

const wordsIn = (lines: readonly string[]): string[] =>
  lines
    .filter(isText)
    .join(" ")
    .match(/[\w\x80-\xff]+/g) ?? [];

/**
 * `made` with its new lines as `now` has them, or undefined if none was reworked. A client's own hook may turn
 * `var a = 1` into `const a = 1` before any look. Lines stay the write's while most of the words that it brought are there.
 */
function reworked(old: readonly string[], made: readonly string[], now: readonly string[]): string[] | undefined {
  const changes = [...difference(old, made)];
  const written = new Set(changes.flatMap(([line, by]) => (by > 0 ? line : [])));
  const oldWords = new Set(wordsIn(changes.flatMap(([line, by]) => (by < 0 ? line : []))));
  const lines = withHunks(made, now, (removed, added) => {
    const words = wordsIn(removed).filter((word) => !oldWords.has(word));
    const isOwn = added.length <= removed.length && removed.every((line) => written.has(withoutCarriageReturn(line)));
    return isOwn && isMostlyIn(words, wordsIn(added));
  });
  return difference(made, lines).size > 0 ? lines : undefined;
}

/** By how many each line has become more or fewer. */
export function difference(before: readonly string[], after: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  const count = (lines: readonly string[], by: number): void => {
    for (const line of lines.map(withoutCarriageReturn)) counts.set(line, (counts.get(line) ?? 0) + by);
  };
  count(before, -1);
  count(after, 1);
  return new Map([...counts].filter(([, by]) => by !== 0));
}

/** One of the new lines is there, in whatever layout a formatter gave it. */
function hasTrace(expected: ReadonlyMap<string, number>, old: readonly string[], now: readonly string[]): boolean {
  const [was = "", is = ""] = [old, now].map((lines) => lines.map(withoutLayout).join(""));
  const added = [...expected].flatMap(([line, count]) => (count > 0 && isText(line) && isWorded(line) ? line : []));
  return added.map(withoutLayout).some((line) => is.includes(line) && !was.includes(line));
}
