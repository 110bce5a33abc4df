// A look can catch a file between the steps of one write: gone, empty, or cut short. Taken for a version of its own,
// that would make every line new in the next one.
import type { Handed, Seen } from "../../store/records.ts";
import { sameVersion } from "../../store/version.ts";
import { uniqueBy } from "../../system/collections.ts";
import { SECOND } from "../../system/time.ts";
import type { Texts } from "./prediction.ts";

/** The id of an empty file, by SHA-1 and by SHA-256. */
const EMPTY = /^(e69de29bb2d1d643|473a0f4c3be8a936)/;

/** Each record that shows half a write is joined with the next. */
export function withoutHalfWrites(order: readonly (Seen | Handed)[], texts: Texts): (Seen | Handed)[] {
  const whole: (Seen | Handed)[] = [];
  for (const next of order) {
    const last = whole.at(-1);
    if (last?.type !== "seen" || next.type !== "seen" || !isHalfWritten(last, next, texts)) whole.push(next);
    else {
      const during = uniqueBy([...next.during, ...last.during], ({ call }) => call);
      whole[whole.length - 1] = { ...next, was: last.was, wasClean: last.wasClean, during };
    }
  }
  return whole;
}

function isHalfWritten(
  { version, was, clean, at, look, byWatcher, during }: Seen,
  next: Seen,
  { lines }: Texts,
): boolean {
  const isPassing = look === next.look || (byWatcher && next.at - at < SECOND);
  const isMeant = clean || during.some(({ write }) => write?.to !== undefined && sameVersion(write.to, version));
  if (!isPassing || isMeant || !was || !next.version) return false;
  if (!version || EMPTY.test(version.blob)) return true;
  // Only a look's own second reading is worth the cost of reading contents.
  if (look !== next.look) return false;
  const [before, part, after] = [was, version, next.version].map((each) => lines(each).join(""));
  return part !== undefined && part.length < (before?.length ?? 0) && after?.startsWith(part) === true;
}
