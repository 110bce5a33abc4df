// Shortens one path's history without changing who owns any line of it.

import { isDeepStrictEqual } from "node:util";
import type { Blame } from "../../ownership/blame.ts";
import { NOBODY, owningMarks, workIn } from "../../ownership/lines/weave.ts";
import { chainFor, type Question, storeWeave } from "../../ownership/replay.ts";
import { sameVersion } from "../../store/contents.ts";
import { type CarryEntry, isLink, type Link, type PathEntry } from "../../store/history.ts";
import type { Tree } from "../../system/git/trees.ts";
import type { StandingWork } from "./work.ts";

export interface Compaction {
  /** Entries that must stay although they are old. */
  readonly needed: ReadonlySet<PathEntry>;
  /** It stands for old entries that are not needed then, and takes the place of the last of them. */
  readonly carry?: { readonly entry: CarryEntry; readonly replaces: PathEntry };
}

export function compact(work: StandingWork, tree: Tree, path: string, before: number): Compaction {
  const { blame } = work;
  const history = blame.history(tree, path);
  const status = work.statusOf(tree);
  if (!status) return { needed: new Set(history.filter(({ type }) => type !== "saved")) };
  const dirty = status.dirty.get(path);
  const isUncommitted = dirty !== undefined || status.ignoredFiles.includes(path);
  const layers = [...(isUncommitted ? (["file"] as const) : []), ...(dirty?.staged ? (["staged"] as const) : [])];
  const open = layers.map((layer) => blame.question({ tree, path, layer }));
  const held = work.heldQuestions(tree, path).flatMap((question) => linksFor(question, { toEnd: false }));
  const links = open.flatMap((question) => linksFor(question, { toEnd: true }));
  const staging = dirty?.staged ? history.filter(({ type }) => type === "stage").slice(-1) : [];
  const old = history.filter((entry): entry is Link => entry.at < before && links.includes(entry as Link));
  const carry = held.length === 0 ? carryFor(blame, tree, open, old) : undefined;
  return carry ? { needed: new Set(staging), carry } : { needed: new Set([...held, ...links, ...staging]) };
}

/** The stretch of the history that gives the same answer as all of it. */
function linksFor(question: Question, { toEnd }: { readonly toEnd: boolean }): Link[] {
  const links = question.history.filter(isLink);
  const chain = chainFor(question);
  const end = toEnd ? links.length : links.findLastIndex(({ after }) => sameVersion(after, question.content)) + 1;
  const stretchFrom = (start: number): Link[] => links.slice(start, end || links.length);
  const gives = (history: readonly Link[]): boolean => isDeepStrictEqual(chainFor({ ...question, history }), chain);
  const start = links.findLastIndex(
    (link, index) =>
      (link.type === "carry" ? link === chain.start : isDeepStrictEqual(link.before, chain.start)) &&
      gives(stretchFrom(index)),
  );
  return start < 0 ? links : stretchFrom(start);
}

/** Undefined unless every question gets the same owners, line for line, from the carry as from the old links. */
function carryFor(blame: Blame, tree: Tree, open: readonly Question[], old: readonly Link[]): Compaction["carry"] {
  const [question] = open;
  const last = old.at(-1);
  if (!question || !last || (old.length === 1 && last.type === "carry")) return undefined;
  const { path, at, after } = last;
  const subject = { tree, path };
  const weave = blame.weaveFor(subject, { history: old, content: after, base: question.base });
  // Lines that the file no longer has, and that HEAD never had, are what the old versions were kept for.
  const lines = weave.filter(({ live, committed }) => live || committed !== undefined);
  const session = last.type === "change" ? last.by[0] : last.session;
  const entry: CarryEntry = {
    type: "carry",
    at,
    session,
    tree: tree.id,
    path,
    after,
    weave: storeWeave(blame.contents, lines, NOBODY),
  };
  const history = [entry, ...question.history.slice(question.history.indexOf(last) + 1)];
  const owners = (asked: Question): string[] => {
    const woven = blame.weaveFor(subject, asked);
    const work = workIn(woven);
    const owning = new Set(owningMarks(work));
    return work.map(({ index, how, mark }) =>
      JSON.stringify([woven[index]?.text, how, mark.by, Boolean(mark.presumed), owning.has(mark)]),
    );
  };
  const agrees = open.every((asked) => isDeepStrictEqual(owners({ ...asked, history }), owners(asked)));
  return agrees ? { entry, replaces: last } : undefined;
}
