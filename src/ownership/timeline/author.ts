// Who changed a file from one version to the next. A predicted result counts first, then a call that was to write
// there, then an opaque call. What none of those explains is the person's.
import type { Authorship, Intent, Outcome, Seen } from "../../store/records.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { unique } from "../../system/collections.ts";
import { isMostlyIn } from "../lines/hunks.ts";
import { type Proof, resultIn, type Texts } from "./prediction.ts";

/** One author's step on the way between two versions. */
export interface Credit {
  readonly after: Version | null;
  readonly author: Authorship;
  /** The calls that it is credited to. */
  readonly calls: readonly Intent[];
  /** Those, and any others that could as well have wiped the file. */
  readonly suspects: readonly Intent[];
  /** The call that was to do this may have been declined, and nothing in the result shows that it ran. */
  readonly unconfirmed?: boolean;
}

export interface CallFacts {
  readonly texts: Texts;
  /** Undefined while the call is open. */
  readonly outcomeOf: (intent: Intent) => Outcome | undefined;
  /** The call's predicted result has shown already, and it writes that only once. */
  readonly isDone: (intent: Intent) => boolean;
  readonly proofFor: (intent: Intent) => Proof;
  /** A file that was there before the call changed at moments well apart, and one of them may be the person's save. */
  readonly wasChangedTwice: (intent: Intent) => boolean;
  /** No person makes such a change. */
  readonly isByProgram: (seen: Seen) => boolean;
}

/** Several calls may have written between two looks, so the answer is a list. Its last step ends at `seen.version`. */
export function authorsOf(seen: Seen, facts: CallFacts): Credit[] {
  const predicted = seen.during.filter((intent) => intent.write?.to !== undefined && !facts.isDone(intent));
  const fulfilled = predicted.filter((intent) => isResultOf(intent, seen));
  if (fulfilled.length > 0) return [writtenBy(fulfilled, seen.version, seen, facts)];
  const credits: Credit[] = [];
  let reached = seen.was;
  // An edit can be made on top of a whole-file write, but the reverse leaves no sign of the edit.
  for (const intent of predicted.toSorted((a, b) => Number(a.write?.edit ?? 0) - Number(b.write?.edit ?? 0))) {
    const result = resultIn(facts.texts, intent.write, [reached, seen.version], facts.proofFor(intent));
    if (result === undefined) continue;
    credits.push(writtenBy([intent], result, seen, facts));
    reached = result;
  }
  return credits.length > 0 && sameVersion(reached, seen.version) ? credits : [...credits, unpredicted(seen, facts)];
}

const isResultOf = ({ write }: Intent, { version, indexed, clean }: Seen): boolean =>
  write?.to?.blob === version?.blob ||
  (write?.byGit === true && (clean === true || (indexed !== undefined && indexed === write.to?.blob)));

/** An understood call was to write there. That is exact, unless another could have done the same. */
function writtenBy(writers: readonly Intent[], after: Version | null, seen: Seen, facts: CallFacts): Credit {
  const { outcomeOf, texts } = facts;
  const worked = writers.filter((intent) => [undefined, "succeeded", "unknown"].includes(outcomeOf(intent)));
  const calls = worked.length > 0 ? worked : writers;
  // Anybody can delete a file or bring back git's version, and unforeseen content could be anybody's.
  const hasOwnContent = calls.some(({ write }) => write?.to && !write.byGit);
  const suspects = hasOwnContent ? calls : unique([...calls, ...seen.during.filter(mayWipe)]);
  const unconfirmed = !hasOwnContent && calls.every((intent) => outcomeOf(intent) === "unreported");
  const isUnforeseen = calls.every(({ write }) => write?.to === undefined);
  const scripts = scriptsIn(seen);
  // A command's own output is hardly HEAD's version, and an append or a `sed` keeps most of the file.
  const fitsScriptBetter = (): boolean =>
    !calls.some(({ write }) => write?.byGit) &&
    (seen.clean === true ||
      (calls.every(({ write }) => write?.edit) &&
        !!seen.was &&
        !isMostlyIn(texts.lines(seen.was), texts.lines(after))));
  const isShared = scripts.length > 0 && (unconfirmed || (isUnforeseen && fitsScriptBetter()));
  const credited = isShared ? unique([...calls, ...scripts]) : calls;
  const by = sessionsOf(credited);
  const isUnsure =
    isUnforeseen && (unconfirmed || calls.some((intent) => !intent.write?.byGit && facts.wasChangedTwice(intent)));
  const author = isUnsure ? guess(credited, seen, facts) : by.length > 1 ? { by, presumed: true } : { by };
  return { after, author, calls: credited, suspects, unconfirmed };
}

/** What no prediction explains. */
function unpredicted(seen: Seen, facts: CallFacts): Credit {
  const { during, version } = seen;
  const writers = during.filter(
    (intent) => intent.write && intent.write.to === undefined && facts.outcomeOf(intent) !== "aborted",
  );
  if (writers.length > 0) return writtenBy(writers, version, seen, facts);
  const [scripts, suspects] = [scriptsIn(seen), during.filter(mayWipe)];
  const naming = scripts.filter((intent) => intent.named && facts.outcomeOf(intent) !== "unreported");
  if (
    sessionsOf(naming).length === 1 &&
    !naming.some((intent) => facts.wasChangedTwice(intent) || (intent.background && seen.was))
  )
    return {
      after: version,
      author: withFixers({ by: sessionsOf(naming), presumed: true }, naming, seen),
      calls: naming,
      suspects,
    };
  // A server that runs for hours in the background would cast doubt on all that the person does.
  const calls = scripts.filter((intent) => !intent.background || intent.unattended || facts.isByProgram(seen));
  return { after: version, author: withFixers(guess(calls, seen, facts), calls, seen), calls, suspects };
}

/** The opaque calls that may own the change. A bounded one owns nothing outside its bounds. */
const scriptsIn = (seen: Seen): Intent[] =>
  seen.during.filter((intent) => intent.opaque && (!intent.bounded || intent.named || isFixing(intent, seen)));

/** A fixer makes no file and deletes none. */
const isFixing = ({ fixes }: Intent, { was, version }: Seen): boolean => Boolean(fixes && was !== null && version);

/** Who owns a fixer's change is settled line by line, unless the file had no owner and the answer is plain. */
function withFixers(author: Authorship, calls: readonly Intent[], seen: Seen): Authorship {
  const fixers = sessionsOf(calls.filter((intent) => isFixing(intent, seen)));
  const isPlain = seen.wasClean && !author.doubt && fixers.length === author.by.length;
  // A return to HEAD's version is a wipe, however like a fix it looks.
  return fixers.length === 0 || isPlain || seen.clean ? author : { ...author, fixers };
}

/** One of the calls did it or, unless something speaks against that, the person. */
function guess(calls: readonly Intent[], seen: Seen, { isByProgram }: CallFacts): Authorship {
  const by = sessionsOf(calls);
  if (by.length === 0) return { by };
  return isByProgram(seen) || calls.every(({ unattended }) => unattended)
    ? { by, presumed: true }
    : { by, presumed: true, doubt: true };
}

const mayWipe = ({ opaque, destructive }: Intent): boolean => Boolean(opaque || destructive);

export const sessionsOf = (intents: readonly Intent[]): string[] =>
  unique(intents.flatMap(({ session }) => session ?? [])).sort();
