// Turns what changed during a call into history entries: exact where the call was predicted to write, presumed where
// it was opaque, and nobody's otherwise.

import { sameVersion, type Version } from "../store/contents.ts";
import { type Authorship, type ChangeEntry, isExact, isLink, type PathEntry } from "../store/history.ts";
import { treesOf } from "../system/git/trees.ts";
import type { Aftermath, ChangedFile, Ending } from "./aftermath.ts";
import { changesInStash, questionFor } from "./commits.ts";
import { linesOf, wipedLines } from "./lines/lines.ts";
import { type Weave, weaveIn } from "./lines/weave.ts";
import type { Makers } from "./makers.ts";
import {
  accountsFor,
  authorsIn,
  filesAtStart,
  type OpenCall,
  presumedOf,
  type RunningCall,
  scriptsIn,
  suspectsFor,
  targetFor,
  versionAtStart,
  watchedIn,
  writersOf,
} from "./open-call.ts";
import { storeWeave } from "./replay.ts";

export interface Attributed extends ChangedFile {
  readonly authors: Authorship;
  readonly entries: readonly PathEntry[];
  /** It was recorded while the call ran, so the file may have changed again since `now`. */
  readonly provisional?: boolean;
}

const UNSEEN: Authorship = { by: [] };

/** Files that another running call will account for are left to it. */
export function attributeFiles(ending: Ending, makers: Makers, aftermath: Aftermath): Attributed[] {
  return aftermath.files.flatMap((file) => {
    const authors = authorsOf(ending, aftermath, file);
    if (!authors) return [];
    const entries = carried(ending, makers, aftermath, file, authors) ?? changes(ending, aftermath, file, authors);
    return entries.length > 0 ? [{ ...file, authors, entries }] : [];
  });
}

function authorsOf(
  { blame, call, others, unreported }: Ending,
  { watched, tree, after }: Aftermath,
  { target, recorded, was, now, path }: ChangedFile,
): Authorship | undefined {
  const rivals = writersOf(others, tree, path);
  const isClean = after !== undefined && !after.files.has(path);
  // Those that did not find the file as it is now may have written it already.
  const ahead = rivals.filter((rival) => !sameVersion(versionAtStart(blame.contents, rival, tree, path), now));
  if (target?.expected !== undefined && (target.expected === now?.blob || !unreported)) return { by: [call.session] };
  // A write that was not predicted cannot be told from theirs.
  if (target && !unreported)
    return ahead.length > 0 && !isClean ? presumedOf([call, ...ahead]) : { by: [call.session] };
  if (rivals.length > 0) {
    const explains = (rival: OpenCall): boolean =>
      accountsFor(rival, tree, path, now) || (isClean && targetFor(watchedIn(rival, tree), path)?.byGit === true);
    // One that began before the replaced version was made or saved has not seen it go.
    const made =
      recorded ?? blame.history(tree, path).findLast((entry) => isLink(entry) && sameVersion(entry.after, was));
    const seenAt = Math.max(call.startedAt, made?.at ?? 0);
    const hasMissed = (rival: RunningCall): boolean => ahead.includes(rival) || rival.startedAt < seenAt;
    const isMixed = rivals.every(hasMissed) && !rivals.some(explains);
    if (isMixed && watched.opaque) return presumedOf([call, ...rivals, ...scriptsIn(others, tree)]);
    // A destructive verb also hits what was written after it was judged.
    return isMixed && isClean && call.destructive ? UNSEEN : undefined;
  }
  // What a merge or rebase leaves in the index cannot be an editor's save.
  const dirty = watched.changesCheckout ? blame.statuses.peek(tree)?.dirty.get(path) : undefined;
  if (dirty?.conflicted || (dirty?.staged && !dirty.unstaged && after?.operation))
    return authorsIn(call, others, tree, !unreported);
  if (watched.opaque || (target && target.expected === undefined)) return authorsIn(call, others, tree, false);
  const scripts = scriptsIn(others, tree);
  // It may have hit what was written after it was judged. Left to the writer's own script, that would pass for its doing.
  if (scripts.length > 0 && recorded && isClean && call.destructive) return presumedOf([call, ...scripts]);
  const willNotice = (script: OpenCall): boolean => {
    const found = versionAtStart(blame.contents, script, tree, path);
    return (recorded?.at ?? 0) >= script.startedAt || (found === undefined ? !isClean : !sameVersion(found, now));
  };
  return scripts.some(willNotice) ? undefined : UNSEEN;
}

function changes(ending: Ending, aftermath: Aftermath, file: ChangedFile, authors: Authorship): ChangeEntry[] {
  const { blame, call, others } = ending;
  const { watched, tree } = aftermath;
  const { path, atStart, now } = file;
  const shared = {
    type: "change",
    at: blame.repo.runtime.now(),
    since: call.startedAt,
    call: call.id,
    tree: tree.id,
    path,
  } as const;
  const step = (before: Version | null, after: Version | null, who: Authorship): ChangeEntry[] => {
    const mayBeFormatting = who.presumed || who.by.length === 0 || undefined;
    return sameVersion(before, after) ? [] : [{ ...shared, ...who, before, after, mayBeFormatting }];
  };
  const own = isExact(authors) ? ownResult(ending, aftermath, file) : undefined;
  if (own === undefined) return step(startOfChange(file, authors), now, authors);
  const suspects = suspectsFor(others, tree, path, now).concat(watched.opaque ? call : []);
  return [...step(atStart, own, authors), ...step(own, now, suspects.length > 0 ? presumedOf(suspects) : UNSEEN)];
}

/** It goes on from the last record, unless a call that ended first presumed what this one is known to have done. */
function startOfChange({ target, recorded, atStart, was, now }: ChangedFile, authors: Authorship): Version | null {
  // An edit that left just what was predicted was made to the version that it found, whatever a slow hook has recorded.
  if (isExact(authors) && target?.edit && target.expected !== undefined) return atStart;
  if (!isExact(authors) || !target || recorded?.type !== "change" || isExact(recorded) || !sameVersion(was, now))
    return was;
  if (target.expected !== undefined) return atStart;
  const isShared = recorded.by.length > 1 && recorded.by.some((id) => authors.by.includes(id));
  return isShared ? was : recorded.before;
}

/** What the call alone made of the file, when somebody else has changed it as well. */
function ownResult(ending: Ending, aftermath: Aftermath, file: ChangedFile): Version | null | undefined {
  const { target, handedOn, atStart, was, now } = file;
  if (!target || target.expected === now?.blob) return undefined;
  if (target.expected === undefined) return target.edit && sameVersion(was, now) ? handedOn : undefined;
  const written = { mode: "100644", ...(now ?? atStart), blob: target.expected, skipped: undefined };
  return target.edit || target.byGit || isOverwritten(ending, aftermath, file, written) ? written : undefined;
}

/** A whole file that is not as predicted may only have been mispredicted, unless there is a sign of another hand. */
function isOverwritten(
  { blame, others, succeeded }: Ending,
  { tree, after }: Aftermath,
  { path, recorded, atStart, now }: ChangedFile,
  written: Version,
): boolean {
  const hasCompany =
    others.some((other) => other.destructive || other.opaque) || writersOf(others, tree, path).length > 0;
  if (hasCompany || recorded || sameVersion(atStart, now)) return true;
  if (succeeded === false) return false;
  // An edit tool writes what it is given, though a formatter may follow it.
  const isEditTool = after === undefined;
  if (isEditTool && wipedLines(blame.contents, { before: atStart, written, now }) > 0) return true;
  return now !== null && sameVersion(now, blame.base(tree, path));
}

/** Handling somebody's work does not make it yours: moved and unstashed lines keep their marks. */
function carried(
  ending: Ending,
  makers: Makers,
  { tree }: Aftermath,
  file: ChangedFile,
  authors: Authorship,
): PathEntry[] | undefined {
  const { contents, repo } = ending.blame;
  const source = sourceWeave(ending, makers, file);
  if (!source) return undefined;
  const at = repo.runtime.now();
  const handler = { ...authors, at };
  const weave = storeWeave(contents, weaveIn(source, linesOf(contents, file.now), handler), handler);
  return [{ type: "carry", at, session: ending.call.session, tree: tree.id, path: file.path, after: file.now, weave }];
}

function sourceWeave({ blame, call }: Ending, makers: Makers, { path, target }: ChangedFile): Weave | undefined {
  const origin = target?.origin;
  if (!target || !origin) return undefined;
  const trees = treesOf(blame.repo.commonDir);
  if ("stash" in origin) {
    const [made] = makers.of("stash", origin.stash);
    const change = changesInStash(blame, origin.stash).find((entry) => entry.path === path);
    const tree = trees.find(({ id }) => id === made?.tree) ?? call.trees[0]?.tree;
    if (!change || !tree) return undefined;
    const question = questionFor(blame, tree, change, made);
    return blame.weaveFor({ tree, path }, made?.adopted ? { ...question, history: [], tail: made } : question);
  }
  const watched = call.trees.find(({ tree }) => tree.id === origin.tree);
  const from = origin.path + path.slice(target.path.length);
  const content = watched && filesAtStart(blame.contents, watched)?.get(from);
  if (!watched || !content) return undefined;
  const { tree } = watched;
  return blame.weaveFor(
    { tree, path: from },
    { history: blame.history(tree, from), content, base: blame.base(tree, from) },
  );
}

/** Index entries that the call set to something that the file does not hold. */
export function attributeStaging(
  { blame, call, others, unreported }: Ending,
  { watched, tree, before, after }: Aftermath,
): PathEntry[] {
  if (!before || !after || before.head.commit !== after.head.commit || !(watched.changesCheckout || watched.opaque))
    return [];
  const authors = authorsIn(call, others, tree, watched.changesCheckout === true && !unreported);
  return [...after.staged].flatMap(([path, entry]): PathEntry[] => {
    const isNew = !before.staged.has(path) || !sameVersion(before.staged.get(path), entry);
    const wasOnDisk = before.files.has(path) && sameVersion(before.files.get(path), entry);
    if (!isNew || wasOnDisk || !blame.statuses.of(tree).dirty.get(path)?.unstaged) return [];
    return [{ type: "stage", at: blame.repo.runtime.now(), tree: tree.id, path, ...authors, after: entry }];
  });
}
