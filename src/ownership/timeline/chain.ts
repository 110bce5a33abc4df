// The part of a history that explains some content: where to start, and the steps from there.
import { type Authorship, type Handed, isExact } from "../../store/records.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import type { Mark } from "../lines/weave.ts";
import type { HistoryEntry } from "./history.ts";

/** Whose is `content`, as far as it differs from `base`? */
export interface Question {
  readonly history: readonly HistoryEntry[];
  readonly content: Version | null;
  readonly base: Version | null;
  /** Who made the last step to `content`, where the history does not reach it. */
  readonly tail?: Mark;
}

/** A version that the file has held, and how it got there. */
export interface Point {
  readonly version: Version | null;
  readonly mark: Mark;
  /** The number of the record that shows it. */
  readonly n: number;
  readonly handed?: Handed;
  /** It was HEAD's version at the time. */
  readonly clean?: boolean;
  /** A change took the file back to HEAD's version. */
  readonly wiped?: boolean;
}

export interface Chain {
  readonly start: Point;
  readonly steps: readonly Point[];
  readonly base: Version | null;
  /** Present if `start` dates from another HEAD. Where that leaves lines unexplained, this chain is replayed instead. */
  readonly longer?: Chain;
}

/** HEAD that moves back makes committed lines uncommitted again. Their owners are sought this many steps back. */
export const FURTHEST_BACK = 64;

export function chainFor(question: Question): Chain {
  const { base } = question;
  const points = pointsUpTo(question);
  const from = (index: number): Chain => {
    const [start = { version: base, mark: byNobody(0), n: 0 }, ...steps] = withoutRoundTrips(points.slice(index));
    return { start, steps, base };
  };
  /** Checkpoints and clean versions from other HEADs, newest first. */
  const fallbacks: number[] = [];
  let index = points.length - 1;
  const isTooFar = (): boolean => fallbacks.length > 0 && points.length - index >= FURTHEST_BACK;
  for (; index > 0 && !isTooFar(); index--) {
    const { version, handed, clean } = points[index] as Point;
    if (handed && (!handed.checkpoint || sameVersion(handed.base, base))) break;
    if (!handed && mayBeSetAside(points, index)) continue;
    if (sameVersion(version, base)) break;
    if (handed || clean) fallbacks.push(index);
  }
  const near = isTooFar() ? fallbacks[0] : fallbacks.find((each) => points[each]?.handed);
  if (near === undefined) return from(index);
  return { ...from(near), longer: from(isTooFar() ? (fallbacks.at(-1) ?? near) : index) };
}

const byNobody = (at: number): Mark => ({ by: [], at });

/** Up to the last time that the file held `content`, or else all of them and one more step. */
function pointsUpTo({ history, content, base, tail }: Question): Point[] {
  const points: Point[] = [];
  const add = (point: Point): void => {
    const last = points.at(-1);
    if (point.handed || !last || !sameVersion(last.version, point.version)) points.push(point);
    else if (point.clean) points[points.length - 1] = { ...last, clean: true };
  };
  for (const entry of history) {
    const { n, at } = entry;
    if (entry.type === "handed") {
      add({ version: entry.version, mark: byNobody(at), n, handed: entry });
      continue;
    }
    const { before, basedOn, after, author, clean, wasClean } = entry;
    // At first sight, only a call can have made what the file has beyond HEAD.
    const firstSight = author.by.length > 0 && points.length === 0 ? base : undefined;
    const found = before === undefined ? firstSight : before;
    if (found !== undefined) add({ version: found, mark: byNobody(at), n, clean: wasClean });
    if (basedOn !== undefined) add({ version: basedOn, mark: byNobody(at), n });
    const isBack =
      sameVersion(after, base) && points.some(({ version, handed }) => sameVersion(handed?.base ?? version, base));
    add({
      version: after,
      mark: { ...author, at },
      n,
      clean,
      wiped: before !== undefined && !wasClean && (clean || isBack),
    });
  }
  const held = points.findLastIndex(({ version }) => sameVersion(version, content));
  if (held >= 0 && !points.slice(held + 1).some(({ handed }) => handed && !handed.checkpoint))
    return points.slice(0, held + 1);
  if (points.length === 0) add({ version: base, mark: byNobody(0), n: 0 });
  add({ version: content, mark: tail ?? byNobody((history.at(-1)?.at ?? 0) + 1), n: Number.POSITIVE_INFINITY });
  return points;
}

/**
 * A clean file is a fresh start, unless work may have been put aside: it was wiped, and the next change is no session's
 * own, as with the person's `git stash pop`. In between, a pull may have changed the clean file.
 */
function mayBeSetAside(points: readonly Point[], index: number): boolean {
  const next = points[index + 1];
  return next !== undefined && !isExact(next.mark) && Boolean(points[index]?.wiped || points[index - 1]?.wiped);
}

/** A file that returns to an earlier version, by no session's own write, has the owners that it had then. */
function withoutRoundTrips(points: readonly Point[]): Point[] {
  interface Route {
    readonly point: Point;
    readonly before?: Route;
  }
  const routes = new Map<string, Route>();
  let route: Route | undefined;
  for (const point of points) {
    const key = `${point.version?.blob} ${point.version?.mode}`;
    const earlier = isExact(point.mark) || point.wiped ? undefined : routes.get(key);
    route = earlier ?? { point, before: route };
    routes.set(key, route);
  }
  const kept: Point[] = [];
  for (; route; route = route.before) kept.push(route.point);
  return kept.reverse();
}

/** A fixer's change has no one author. */
export const isSameAuthor = (a: Authorship, b: Authorship): boolean =>
  !a.fixers && !b.fixers && a.by.join(" ") === b.by.join(" ") && !a.presumed === !b.presumed && !a.doubt === !b.doubt;

/** The one author of a chain, where that is plain without reading any content. */
export function soleMark({ start, steps, base, longer }: Chain): Mark | undefined {
  if (longer) return undefined;
  const { handed, version, mark } = start;
  if (handed && !sameVersion(version, base) && (handed.base === undefined || !sameVersion(handed.base, base)))
    return undefined;
  const earlier = sameVersion(version, base) ? [] : (handed?.owners ?? [{ by: [] }]);
  const marks = [...earlier.map((owner) => ({ ...owner, at: mark.at })), ...steps.map((step) => step.mark)];
  const last = marks.at(-1);
  return last && marks.every((each) => isSameAuthor(each, last)) ? last : undefined;
}
