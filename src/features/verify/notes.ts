// Reads a memory or hand-off note: what it refers to, and what it says of each.
import { groupBy, uniqueBy } from "../../system/collections.ts";
import { type FoundReference, referenceFinder, type Vocabulary } from "./find-references.ts";
import { type Passage, passagesOf } from "./markdown.ts";
import { type Assertion, isNumbered, type Kind, type Mention, nameOf } from "./reference.ts";
import {
  claimOn,
  isDoubted,
  OTHER,
  type Statement,
  sequelIn,
  statementAfter,
  statementBefore,
  statementOf,
} from "./statements.ts";

type Find = (text: string) => FoundReference[];

/** A reference while its passage is being read. */
interface Draft extends Omit<FoundReference, "kind" | "needsClaim" | "tentative"> {
  kind: Kind;
  needsClaim?: boolean;
  tentative?: boolean;
  claim?: Assertion;
  /** The note only wonders about it, or plans to make it. */
  aside?: "doubted" | "planned";
  line: number;
}

/** How much text on each side of a reference can be about it. */
const REACH = 300;
const SENTENCE_END = /[.!?;](?=\s|$)/g;
const JOINS_A_LIST = /^(?: ?\([^()]*\))?\s?(?:[,&/+]|,?\s?and)\s?$/;

/** "Renamed a.ts to b.ts" is about a.ts, while "moved a.ts imports" and "removed a.ts from the bundle" are not. */
const NOT_THE_WHOLE_FILE = /^ (?!(?:and|to|in|as|for|with|because|since)\b)\w/i;

const HINTS: readonly (readonly [RegExp, Kind])[] = [
  [/\b(PRs?|pull requests?)\b/i, "pr"],
  [/\bissues?\b/i, "issue"],
  [/\bbranch(es)?\b/i, "branch"],
  [/\b(commits?|sha)\b/i, "commit"],
];

const hintIn = (text = ""): Kind | undefined => {
  const kinds = HINTS.filter(([words]) => words.test(text));
  return kinds.length === 1 ? kinds[0]?.[1] : undefined;
};

/** Each reference once for each different thing that is said of it, in the note's order. */
export function mentionsIn(note: string, vocabulary: Vocabulary): Mention[] {
  const find = referenceFinder(vocabulary);
  const drafts: Draft[] = [];
  let subjects: Draft[] = [];
  for (const passage of passagesOf(note)) {
    const found = passage.cells ? readRow(passage, find) : readPassage(passage, find);
    const status = /^(?:status|state) ?:(.*)/i.exec(passage.text)?.[1];
    if (status) applyToSubject(subjects, statementOf(status));
    // In a record of "Key: value" lines, a status is that of the PR above it rather than of the branch between them.
    subjects =
      /^[\w ]{1,20}:/.test(passage.text) && !found.some(isTracked) ? [...subjects.slice(0, 9), ...found] : found;
    for (const draft of found) drafts.push(draft);
  }
  const mentions = drafts
    .filter(({ needsClaim, claim, aside }) => aside !== "planned" && (!needsClaim || claim))
    .map(({ kind, id, repository, tentative, claim, line }) => ({ kind, id, repository, tentative, claim, line }));
  const distinct = [...groupBy(mentions, keyOf).values()].flatMap((same) => {
    const claimed = same.filter(({ claim }) => claim);
    return uniqueBy(claimed.length > 0 ? claimed : same, ({ claim }) => JSON.stringify(claim));
  });
  return distinct.sort((a, b) => a.line - b.line);
}

/** PRs and issues share one series of numbers. */
const keyOf = (mention: Mention): string => nameOf(isNumbered(mention.kind) ? { ...mention, kind: "number" } : mention);

const isTracked = ({ kind }: Draft): boolean => isNumbered(kind) || kind === "ticket";

/** Whether the statement became the draft's claim. The first one that fits stands. */
function apply(draft: Draft, statement: Statement | undefined): boolean {
  if (!statement || draft.claim || draft.aside) return false;
  if (statement.pending && statement.state === "exists" && statement.holds && !isTracked(draft))
    draft.aside = "planned";
  else draft.claim = claimOn(draft.kind, statement);
  if (draft.claim && draft.claim.state !== "exists") draft.tentative = undefined;
  return draft.claim !== undefined;
}

/** A status in a line or cell of its own belongs to the PR, else to the issue or ticket, else to any reference. */
function applyToSubject(drafts: readonly Draft[], statement: Statement | undefined): void {
  const isPr = ({ kind }: Draft): boolean => kind === "pr";
  [...drafts.filter(isPr), ...drafts.filter(isTracked), ...drafts].some((draft) => apply(draft, statement));
}

function readPassage({ text, line, under, ticked }: Passage, find: Find): Draft[] {
  const hint = hintIn(under);
  const flat = text.replaceAll("\n", " ");
  const lineAt = (offset: number): number => line + (flat === text ? 0 : text.slice(0, offset).split("\n").length - 1);
  const drafts = find(flat).map((found): Draft => ({ ...found, line: lineAt(found.start) }));
  const [first] = drafts;
  if (first?.start === 0 && hint) narrow(first, hint);
  for (const list of listsOf(drafts, flat)) readList(list, drafts, flat, ticked);
  if (first?.start === 0) {
    if (ticked !== undefined && isTracked(first)) apply(first, { state: "done", holds: true, pending: !ticked });
    apply(first, under === undefined ? undefined : statementOf(under));
  } else if (ticked === false) {
    for (const draft of drafts)
      if (draft.kind === "pr" && /^review\b/i.test(flat)) apply(draft, { state: "open", holds: true });
  }
  return drafts;
}

/** Gives a bare number or name the kind that its surroundings say it has. */
function narrow(draft: Draft, kind: Kind): void {
  const fits =
    draft.kind === "number" ? isNumbered(kind) : kind === "branch" && (draft.kind === "name" || draft.tentative);
  if (fits || draft.kind === kind) Object.assign(draft, { kind, needsClaim: undefined, tentative: undefined });
}

/** "PRs #1, #2 and #3" is one list, and any other reference a list of one. */
function listsOf(drafts: readonly Draft[], text: string): Draft[][] {
  const lists: Draft[][] = [];
  for (const draft of drafts) {
    const list = lists.at(-1);
    const last = list?.at(-1);
    const between = last ? text.slice(last.end, draft.start) : "";
    const isJoined = last && JOINS_A_LIST.test(between);
    if (isJoined && !last.needsClaim && !last.tentative && last.kind !== "file") narrow(draft, last.kind);
    if (list && isJoined && draft.kind === last.kind) list.push(draft);
    else lists.push([draft]);
  }
  return lists;
}

function readList(list: readonly Draft[], all: readonly Draft[], text: string, ticked: boolean | undefined): void {
  const [first, last] = [list[0], list.at(-1)];
  if (!first || !last) return;
  const before =
    masked(text, all, Math.max(0, first.start - REACH), first.start)
      .split(SENTENCE_END)
      .at(-1) ?? "";
  const following = masked(text, all, last.end, last.end + REACH);
  const after = following.slice(0, following.search(SENTENCE_END) + 1 || undefined);
  if (isDoubted(before, after)) for (const draft of list) draft.aside = "doubted";
  const [stated, trailing] = [statementBefore(before), statementAfter(before, after)];
  // "- [x] merge #7" says that #7 has been merged.
  const leading = stated && ticked ? { ...stated, pending: false } : stated;
  const isAwaited = ticked === false && trailing?.state === "merged";
  const isSettled = [trailing, leading].some((said) => said && !said.pending && said.state !== "open");
  for (const [index, draft] of list.entries()) {
    // "#1 (draft), #2"
    if (draft !== last) apply(draft, statementAfter("", text.slice(draft.end, list[index + 1]?.start)));
    if (draft === last && isTracked(draft) && !isSettled) apply(draft, sequelIn(following));
    if (draft === last || (trailing?.plural && !leading))
      apply(draft, isAwaited ? { ...trailing, pending: true } : trailing);
    if (draft !== last || draft.kind !== "file" || !NOT_THE_WHOLE_FILE.test(after)) apply(draft, leading);
  }
}

/** A stretch of text in which each reference is one character. */
function masked(text: string, drafts: readonly Draft[], from: number, to: number): string {
  let [result, at] = ["", from];
  for (const { start, end } of drafts) {
    if (start >= to) break;
    if (end <= from) continue;
    result += text.slice(at, Math.max(at, start)) + OTHER;
    at = end;
  }
  return result + text.slice(at, Math.max(at, to));
}

function readRow({ cells = [], line, under }: Passage, find: Find): Draft[] {
  const read = cells.map(({ text, header }) => {
    const hint = hintIn(header) ?? (header === "#" ? hintIn(under) : undefined);
    const named = hint && /^`?#?[\w./-]*\w`?$/.test(text) && !/^(none|n\/a|tbd)$/i.test(text) && !statementOf(text);
    const drafts = readPassage({ text: named ? `${hint} ${text}` : text, line }, find);
    return { text, header, drafts: named && drafts.length === 0 ? readPassage({ text, line }, find) : drafts, named };
  });
  const drafts = read.flatMap((cell) => cell.drafts);
  for (const { text, header, drafts: own, named } of read) {
    if (named) for (const draft of own) draft.needsClaim = undefined;
    if (own.length > 0 || /title|descr|summary/i.test(header)) continue;
    const statement = statementInCell(text, header);
    const about = drafts.filter(({ kind }) => kind === hintIn(header));
    applyToSubject(about.length > 0 ? about : drafts, statement);
  }
  if (under !== undefined && !drafts.some(({ claim }) => claim)) applyToSubject(drafts, statementOf(under));
  return drafts;
}

/** "Merged", or "no" under the header "Merged". */
function statementInCell(text: string, header: string): Statement | undefined {
  const isYes = /^(yes|y|true|x|✅|✓|✔)$/i.test(text);
  const isNo = /^(no|n|false|not yet|❌|✗)$/i.test(text);
  const asked = isYes || isNo ? statementOf(header) : undefined;
  return asked ? { ...asked, holds: asked.holds === isYes } : statementOf(text);
}
