// Who changed a file from one version to the next. The evidence is weighed in the order of this file's functions.
import type { Authorship, Intent, Outcome, Seen } from "../../store/records.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { unique } from "../../system/collections.ts";
import { resultIn, type Texts } from "./prediction.ts";

/** One author's part in the way between two versions. */
export interface Part {
  readonly after: Version | null;
  readonly author: Authorship;
  /** The calls that it is credited to. */
  readonly calls: readonly Intent[];
  /** Those, and any others that could as well have wiped the file. */
  readonly suspects: readonly Intent[];
  /** The call that was to do this may have been declined, and nothing in the result shows that it ran. */
  readonly unconfirmed?: boolean;
}

export interface Evidence {
  readonly texts: Texts;
  /** Undefined while the call is open. */
  readonly outcomeOf: (intent: Intent) => Outcome | undefined;
  /** The call's predicted result has shown already, and it writes that only once. */
  readonly isDone: (intent: Intent) => boolean;
  /** The call has worked and its result never shows whole, so a trace of the result is enough. */
  readonly mayBeAltered: (intent: Intent) => boolean;
}

/** Several calls may have written between two looks, so the answer is a list. Its last part ends at `seen.version`. */
export function authorsOf(seen: Seen, evidence: Evidence): Part[] {
  const predicted = seen.during.filter((intent) => intent.write?.to !== undefined && !evidence.isDone(intent));
  const fulfilled = predicted.filter((intent) => isResultOf(intent, seen));
  if (fulfilled.length > 0) return [writtenBy(fulfilled, seen.version, seen, evidence)];
  const parts: Part[] = [];
  let reached = seen.was;
  // An edit can be made on top of a whole-file write, but the reverse leaves no sign of the edit.
  for (const intent of predicted.toSorted((a, b) => Number(a.write?.edit ?? 0) - Number(b.write?.edit ?? 0))) {
    const result = resultIn(evidence.texts, intent.write, reached, seen.version, evidence.mayBeAltered(intent));
    if (result === undefined) continue;
    parts.push(writtenBy([intent], result, seen, evidence));
    reached = result;
  }
  return parts.length > 0 && sameVersion(reached, seen.version) ? parts : [...parts, unpredicted(seen, evidence)];
}

const isResultOf = ({ write }: Intent, { version, indexed, clean }: Seen): boolean =>
  write?.to?.blob === version?.blob ||
  (write?.byGit === true && (clean === true || (indexed !== undefined && indexed === write.to?.blob)));

/** An understood call was to write there. That is exact, unless another could have done the same. */
function writtenBy(writers: readonly Intent[], after: Version | null, seen: Seen, { outcomeOf }: Evidence): Part {
  const ran = writers.filter((intent) => outcomeOf(intent) !== "unreported" && outcomeOf(intent) !== "failed");
  const calls = ran.length > 0 ? ran : writers;
  // Anybody can delete a file or bring back git's version, and unforeseen content could be anybody's.
  const isDistinctive = calls.some(({ write }) => write?.to && !write.byGit);
  const suspects = isDistinctive ? calls : unique([...calls, ...seen.during.filter(mayWipe)]);
  const unconfirmed = !isDistinctive && calls.every((intent) => outcomeOf(intent) === "unreported");
  const isUnforeseen = calls.every(({ write }) => write?.to === undefined);
  const mayBeScripts = unconfirmed || (isUnforeseen && seen.clean && !calls.some(({ write }) => write?.byGit));
  const credited = mayBeScripts ? unique([...calls, ...seen.during.filter(({ opaque }) => opaque)]) : calls;
  const by = sessionsOf(credited);
  const presumed = by.length > 1 || (unconfirmed && isUnforeseen);
  return { after, author: presumed ? { by, presumed } : { by }, calls: credited, suspects, unconfirmed };
}

/** What no prediction explains. Rules for fixers, for bounded programs and for doubt belong here. */
function unpredicted(seen: Seen, evidence: Evidence): Part {
  const { during, version } = seen;
  const writers = during.filter(({ write }) => write && write.to === undefined);
  if (writers.length > 0) return writtenBy(writers, version, seen, evidence);
  const scripts = during.filter(({ opaque }) => opaque);
  const author = scripts.length > 0 ? { by: sessionsOf(scripts), presumed: true } : { by: [] };
  return { after: version, author, calls: scripts, suspects: during.filter(mayWipe) };
}

const mayWipe = ({ opaque, destructive }: Intent): boolean => Boolean(opaque || destructive);

export const sessionsOf = (intents: readonly Intent[]): string[] =>
  unique(intents.flatMap(({ session }) => session ?? [])).sort();
