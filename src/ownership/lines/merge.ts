// Two changes to one file, made into one. Unlike git's merge, it takes changes on neighbouring lines in its stride.
import type { Contents } from "../../store/contents.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { align } from "./align.ts";
import { linesOf, versionFrom } from "./lines.ts";
import { isWorded, withoutCarriageReturn } from "./text.ts";

/** What one side made of the base: the lines that it kept, and those that it put before each base line. */
interface Side {
  readonly kept: Map<number, string>;
  readonly inserted: Map<number, string[]>;
}

/** Gives the lines that stand for two different versions of one place. */
type OnClash = (ours: readonly string[], theirs: readonly string[]) => string[];

/** What both have done is done once. Where they rewrote the same line differently there is no result, but for `onClash`. */
export function merged(
  contents: Contents,
  base: Version | null,
  ours: Version | null,
  theirs: Version | null,
  onClash?: OnClash,
): Version | null | undefined {
  if (sameVersion(base, ours)) return theirs;
  if (sameVersion(base, theirs) || sameVersion(ours, theirs)) return ours;
  const old = linesOf(contents, base);
  const [a, b] = [sideOf(old, linesOf(contents, ours)), sideOf(old, linesOf(contents, theirs))];
  const lines: string[] = [];
  let from = 0;
  for (let index = 0; index <= old.length; index++) {
    const kept = a.kept.get(index);
    if (index < old.length && (kept === undefined || !b.kept.has(index))) continue;
    const between = mergeBetween(a, b, from, index, onClash);
    if (!between) return undefined;
    for (const line of between) lines.push(line);
    if (kept !== undefined) lines.push(kept);
    from = index + 1;
  }
  return versionFrom(contents, lines);
}

function sideOf(old: readonly string[], lines: readonly string[]): Side {
  const side: Side = { kept: new Map(), inserted: new Map() };
  let [oldFrom, from] = [0, 0];
  for (const [i, j] of [
    ...align(old.map(withoutCarriageReturn), lines.map(withoutCarriageReturn)),
    [old.length, lines.length] as const,
  ]) {
    side.inserted.set(oldFrom, lines.slice(from, j));
    if (i < old.length) side.kept.set(i, lines[j] ?? "");
    [oldFrom, from] = [i + 1, j + 1];
  }
  return side;
}

/** The new lines that stand for base lines `from` to `to`, each of which one side at least has removed. */
function mergeBetween(a: Side, b: Side, from: number, to: number, onClash?: OnClash): string[] | undefined {
  const positions = Array.from({ length: to - from + 1 }, (_, offset) => from + offset);
  const [ours = [], theirs = []] = [a, b].map(({ inserted }) =>
    positions.flatMap((position) => inserted.get(position) ?? []),
  );
  const shared = align(ours.map(withoutCarriageReturn), theirs.map(withoutCarriageReturn));
  if (shared.length === Math.min(ours.length, theirs.length)) return ours.length >= theirs.length ? ours : theirs;
  if (positions.some((position) => position < to && !a.kept.has(position) && !b.kept.has(position)))
    return onClash?.(ours, theirs);
  // Two insertions that overlap are versions of one text, as are two new files.
  if (onClash && shared.some(([index]) => isWorded(ours[index] ?? ""))) return onClash(ours, theirs);
  // What is only inserted at a position comes before what repositions the line there.
  return positions.flatMap((position) =>
    (a.kept.has(position) || position === to ? [a, b] : [b, a]).flatMap(({ inserted }) => inserted.get(position) ?? []),
  );
}
