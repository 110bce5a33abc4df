// What English says of a reference. Only words that are plainly about it count: in "PR #7 fixes the open redirect"
// nothing is claimed, and a missed claim costs less than an invented one.
import type { Assertion, Kind, ReferenceState } from "./reference.ts";

/** Stands for another reference in the text around one. */
export const OTHER = "\ue000";

/** What a phrase says, before `claimOn` has fitted it to a kind of reference. */
export interface Statement extends Assertion {
  /** It is still to come: "needs merging", an unticked box. */
  readonly pending?: boolean;
}

const PHRASES: readonly (readonly [string, ReferenceState, boolean?])[] = [
  ["un-?merged", "merged", false],
  ["un-?pushed|local[ -]only", "pushed", false],
  ["(?:squash[ -])?merged|landed|shipped", "merged"],
  ["(?:re-?)?open(?:ed)?|outstanding|active", "open"],
  ["draft", "draft"],
  ["closed|abandoned|rejected|cancell?ed", "closed"],
  ["done|completed?|finished|resolved", "done"],
  ["deleted|removed|gone|missing|renamed|moved", "exists", false],
  ["exists?|created|added", "exists"],
  ["pushed", "pushed"],
  ["to[ -]?do|backlog|not started", "to do"],
  ["in[ -]progress|in flight|WIP|ongoing", "in progress"],
  ["(?:in|under|awaiting|pending|needs|(?:ready|up|waiting) (?:for|on)) (?:code )?review|pending", "in review"],
  ["blocked|on hold", "blocked"],
];

const VERBS: Readonly<Record<string, readonly [ReferenceState, boolean]>> = {
  merge: ["merged", true],
  land: ["merged", true],
  close: ["closed", true],
  push: ["pushed", true],
  delete: ["exists", false],
  remove: ["exists", false],
  create: ["exists", true],
  add: ["exists", true],
  write: ["exists", true],
};

const STATE = PHRASES.map(([words]) => words).join("|");
const VERB = Object.keys(VERBS).join("|");
const NOT = String.raw`not|never|no longer|\w+n't|cannot`;
const LATER = "will|would|should|must|can|could|may|needs?|ready|about|waiting|going|to";
const FILLER = `(?:(?:${NOT}|${LATER}|is|are|was|were|has|have|had|does|do|did|be|been|being|got|gets?|remains?|stays?|still|now|already|currently|just|finally|also|both|all|yet|since|an?|it(?:'s)?|status|state|as|marked|left)[ :]+){0,6}`;
const ENDING = String.raw`(?= ?(?:$|[^\w\s/'${OTHER}-]|-(?!\w)|\d|(?:and|but|so|or|we|I|yet|now|already|again|anymore|any more|today|yesterday|earlier|last|this|first|too|as|at|by|for (?:review|now|\d)|from|in|into|on|to|via|with|without|since|until|after|before|because|pending|upstream|locally|remotely)\b))`;
const ASIDE = String.raw`(?: ?\([^()]{0,120}\)| ?"[^"]{0,120}"| (?:on|from|for|in|by|at|against) [^\s,]{1,60}(?:(?: [\w-]{1,30}){1,4}?(?= (?:is|was|has)\b))?){0,3}`;
const PREDICATE = `(?<filler>${FILLER})(?:(?<state>${STATE})|(?<verb>${VERB})(?:ing)?|(?<gerund>merg|clos)ing)\\b(?<yet> yet)?${ENDING}`;

/** Straight after the reference, or after its title and a dash, a colon, a comma or a bracket. */
const AFTER = [
  new RegExp(`^${ASIDE}(?:'s| ?,? which)? *${PREDICATE}`, "i"),
  new RegExp(`^(?:[^${OTHER}]|(?<=(?:\\(|on |from |for ))${OTHER}){0,160}?(?:[:(\\[,=→✅—–]| -+>?) ?${PREDICATE}`, "i"),
];
/** What came next: "was opened on Monday and merged today", or a sentence that starts with "It". */
const SEQUEL = new RegExp(`^[^${OTHER}.!?;]{0,160}?(?: (?:and|but|then)(?: then)? |[.;] (?=it\\b))${PREDICATE}`, "i");
const BEFORE = new RegExp(
  String.raw`(?<filler>(?:\b(?:${NOT}|${LATER}|yet|still) +){0,4})\b(?:(?<state>${STATE})|(?<verb>${VERB}))(?<link> (?:in|via|as))?(?: the| an?)?(?: new| old)? ?:? $`,
  "i",
);
const CONDITION = /\b(?:once|when|until|after|before) (?:the )?$/i;
const DOUBT = /\b(?:if|whether|unless|assuming|maybe) (?:the )?$/i;
const AT_WORK =
  /\b(?:work(?:ing|s)?(?: is| continues)?|continue|continuing|resume|currently|still|I'm|I am) (?:on|in) (?:the )?$|\bcurrent $/i;
const PREPOSITION = /\b(?:for|in|of|from|on|to|with) $/i;
const AWAITED = /\b(?:waiting (?:on|for)|blocked (?:on|by)) $/i;

const has = (words: string, text: string): boolean => new RegExp(`\\b(?:${words})\\b`, "i").test(text);

function statementIn(groups: Record<string, string | undefined> | undefined): Statement | undefined {
  const { filler = "", state: words, verb, gerund, yet = "" } = groups ?? {};
  const phrase = words && PHRASES.find(([source]) => new RegExp(`^(?:${source})$`, "i").test(words));
  const [state, holds = true] = phrase ? [phrase[1], phrase[2]] : (VERBS[(verb ?? `${gerund}e`).toLowerCase()] ?? []);
  if (!state) return undefined;
  const isDenied = has(NOT, filler);
  const pending = !phrase || has(`${LATER}|being|cannot|can't|won't`, filler) || (isDenied && has("yet", filler + yet));
  if (pending) return { state, holds, pending };
  return { state, holds: holds !== isDenied };
}

/** A whole cell or heading that names a state: "Merged", "✅ done", "Open PRs". */
export function statementOf(text: string): Statement | undefined {
  const bare = text.replace(/\b(?:PRs?|pull requests?|issues?|branch(?:es)?|tickets?|files?|recently|my|our)\b/gi, "");
  return statementIn(new RegExp(`^\\W*${PREDICATE}`, "i").exec(bare.trim().slice(0, 200))?.groups);
}

export interface Trailing extends Statement {
  /** It is said of a whole list, and not of its last item alone. */
  readonly plural?: boolean;
}

/** `before` and `after` are the rest of the sentence. */
export function statementAfter(before: string, after: string): Trailing | undefined {
  const groups = AFTER.map((search) => search.exec(after)?.groups).find(Boolean);
  const statement = statementIn(groups);
  if (!statement) return /^ (?:lands|merges)\b/i.test(after) ? TO_MERGE : undefined;
  // In "the tests for PR #7 are done" the subject is "the tests". "Merged" and "open" can only mean the PR.
  const hasOtherSubject = PREPOSITION.test(before) && /^ (?:is|are|was|were|has|have)\b/i.test(after);
  if (hasOtherSubject && statement.state !== "merged" && statement.state !== "open") return undefined;
  const filler = groups?.filler ?? "";
  const isCondition = CONDITION.test(before) && !has("was|were|got|had", filler) && filler !== "";
  return { ...statement, pending: statement.pending || isCondition, plural: !has("is|was|has|isn't|it", filler) };
}

/** `following` runs on past the end of the sentence. */
export const sequelIn = (following: string): Statement | undefined => statementIn(SEQUEL.exec(following)?.groups);

const TO_MERGE: Statement = { state: "merged", holds: true, pending: true };

export function statementBefore(before: string): Statement | undefined {
  const groups = BEFORE.exec(before)?.groups;
  const statement = statementIn(groups);
  // "Merged in #7" is about #7, but "removed in #7" is not.
  if (statement && (!groups?.link || statement.state === "merged")) return statement;
  return AT_WORK.test(before) || AWAITED.test(before) ? { state: "open", holds: true } : undefined;
}

/** "Check whether PR #7 is merged" claims nothing. */
export const isDoubted = (before: string, after: string): boolean =>
  DOUBT.test(before) || after.trimEnd().endsWith("?");

/** The claim that a statement makes of this kind of thing, if it can be said of it at all. */
export function claimOn(kind: Kind, { state, holds, pending }: Statement): Assertion | undefined {
  const isUnderWay = ["open", "draft", "to do", "in progress", "in review", "blocked"].includes(state);
  const said = { state, holds: pending ? !holds : holds };
  if (kind === "file") return state === "exists" ? said : undefined;
  if (kind === "branch" || kind === "commit" || kind === "name") {
    if (isUnderWay) return holds && kind === "branch" ? { state: "merged", holds: false } : undefined;
    return ["exists", "merged", "pushed"].includes(state) ? said : undefined;
  }
  if (state === "exists" || state === "pushed") return undefined;
  if (pending) return isUnderWay ? undefined : { state: "open", holds: true };
  if (kind === "ticket") return state === "draft" ? undefined : { state: isUnderWay ? state : "done", holds };
  if (state === "open" || (state === "draft" && kind !== "issue")) return said;
  if (isUnderWay) return holds ? { state: "open", holds } : undefined;
  return kind === "issue" && state === "merged" ? undefined : said;
}
