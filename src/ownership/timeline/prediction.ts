// Whether a predicted write shows in a change that has more in it.

import type { ExpectedWrite, Handed } from "../../store/records.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { align } from "../lines/align.ts";
import { isText, isWorded, withoutCarriageReturn, withoutLayout } from "../lines/text.ts";
import type { Weave } from "../lines/weave.ts";

/** File contents, which a timeline knows by id alone. */
export interface Texts {
  readonly lines: (version: Version | null) => readonly string[];
  /** Both changes to `base`, or undefined if they clash. */
  readonly merge: (base: Version | null, ours: Version | null, theirs: Version | null) => Version | null | undefined;
  /** Undefined if the record has none, or it is no longer kept. */
  readonly weaveOf: (handed: Handed) => Weave | undefined;
}

/**
 * What the write made of `before`, if that lies on the way to `after`. An edit's result depends on the version that it
 * met, so an edit is applied to `before` like a patch.
 */
export function resultIn(
  texts: Texts,
  write: ExpectedWrite | undefined,
  before: Version | null | undefined,
  after: Version | null,
  mayBeAltered: boolean,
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
  if (result === undefined || sameVersion(result, before)) return undefined;
  if (result?.blob === after?.blob) return after;
  const [expected, actual] = [difference(old, texts.lines(result)), difference(old, now)];
  const isContained = expected.size > 0 && [...expected].every(([line, by]) => (actual.get(line) ?? 0) / by >= 1);
  if (isContained) return difference(texts.lines(result), now).size === 0 ? after : result;
  return mayBeAltered && hasTrace(expected, old, now) ? result : undefined;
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
