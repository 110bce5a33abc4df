// Files that a session changed, and that somebody else has changed since. Git runs only for a file that differs.

import path from "node:path";
import { Blame } from "../../ownership/blame.ts";
import { linesOf, withoutLayout, withoutSpace } from "../../ownership/lines/lines.ts";
import { type LineWork, workIn, workLost } from "../../ownership/lines/weave.ts";
import { noteOf } from "../../sessions/registry.ts";
import type { Version } from "../../store/contents.ts";
import { historyFile, isLink, isPathEntry, type Link, type PathEntry } from "../../store/history.ts";
import type { Repository } from "../../store/repository.ts";
import { lazy } from "../../system/collections.ts";
import { gitIn } from "../../system/git/head.ts";
import { anyHolds, recentHeads } from "../../system/git/log.ts";
import { shortHash } from "../../system/hash.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { State } from "../../system/state/state.ts";
import { type Actor, actsFor } from "./actors.ts";
import type { Lookout } from "./moves.ts";

export interface DriftedFile {
  readonly path: string;
  readonly by: readonly Actor[];
}

/** A file as the session last heard of it. */
interface Heard {
  /** The time of the session's own last change. A later one makes this record void. */
  readonly own: number;
  /** How many entries had followed that change. */
  readonly passed: number;
  readonly version: Version | null;
}

/** What became of a file after the session last changed it or heard of it. */
interface Sequel {
  readonly file: string;
  readonly own: Link;
  readonly known: Version | null;
  readonly links: readonly Link[];
  readonly now: Version | null;
}

const isHeard = shapeOf<Heard>({ own: "number", passed: "number", version: "object" });

/** Room for a history's last few entries, which is where an editing session's own last one is. */
const TAIL_BYTES = 4096;

/** Each change is given once. */
export function changedByOthers(lookout: Lookout, files: readonly string[]): DriftedFile[] {
  const { repo, sessions, session, tree } = lookout;
  const blame = new Blame(repo, sessions);
  const sequels = files.flatMap((file) => takeSequel(lookout, blame, file) ?? []);
  const heads = lazy(() => recentHeads(gitIn(repo.runtime, tree)));
  return sequels.flatMap((sequel) => {
    const by = authorsOf(lookout, blame, sequel).filter((actor) => !actsFor(sessions, session, actor));
    const isNews = by.length > 0 && !isLayoutAlone(blame, sequel) && touchesWork(lookout, blame, sequel, by, heads);
    return isNews ? [{ path: sequel.file, by }] : [];
  });
}

function takeSequel({ repo, session, tree }: Lookout, blame: Blame, file: string): Sequel | undefined {
  const sinceOwn = (history: readonly PathEntry[]): Link[] | undefined => {
    const links = history.filter(isLink);
    const start = links.findLastIndex((link) => actorsOf(link).includes(session.id));
    return start < 0 ? undefined : links.slice(start);
  };
  const [own, ...later] = sinceOwn(tailOf(repo, tree.id, file)) ?? sinceOwn(blame.history(tree, file)) ?? [];
  if (!own) return undefined;
  const now = blame.contents.look(path.join(tree.root, file));
  if (now?.blob === own.after?.blob) return undefined;
  const note = noteOf(session.id, `heard/${shortHash(`${tree.root}\0${file}`)}.json`);
  const last = repo.registry.readExpendable(note, isHeard);
  const { passed, version } = last?.own === own.at ? last : { passed: 0, version: own.after };
  if (now?.blob === version?.blob) return undefined;
  repo.registry.write(note, { own: own.at, passed: later.length, version: now } satisfies Heard);
  return { file, own, known: version, links: later.slice(passed), now };
}

/** Read apart from the repository's state, since the record that the cut goes through is no damage. */
function tailOf({ state }: Repository, treeId: string, file: string): PathEntry[] {
  const log = historyFile(treeId, file);
  return new State(state.root).readLog(log, isPathEntry, Math.max(0, state.size(log) - TAIL_BYTES));
}

function actorsOf(link: Link): readonly Actor[] {
  if (link.type === "carry") return [link.session];
  return link.by.length > 0 ? link.by : [undefined];
}

/** A gap between two recorded versions is the person's, unless a call that is still running explains it. */
function authorsOf({ tree }: Lookout, blame: Blame, { file, known, links, now }: Sequel): Actor[] {
  const actors: Actor[] = [];
  let blob = known?.blob;
  for (const link of links) {
    if (link.after?.blob === blob) continue;
    if (link.type === "change" && link.before?.blob !== blob) actors.push(undefined);
    actors.push(...actorsOf(link));
    blob = link.after?.blob;
  }
  return blob === now?.blob ? actors : [...actors, ...(blame.inFlight(tree, file, now)?.by ?? [undefined])];
}

function isLayoutAlone({ contents }: Blame, { known, links, now }: Sequel): boolean {
  if (!known || !now) return false;
  const loosen = links.some((link) => link.type === "change" && link.mayBeFormatting) ? withoutLayout : withoutSpace;
  const essence = (version: Version): string => linesOf(contents, version).slice(1).map(loosen).join("");
  return essence(known) === essence(now);
}

/** Whether the session's work in the file is uncommitted, and the guard has not already told it of a loss there. */
function touchesWork(
  { repo, session, tree }: Lookout,
  blame: Blame,
  { file, own, known, now }: Sequel,
  by: readonly Actor[],
  heads: () => string[],
): boolean {
  const subject = { tree, path: file };
  if (anyHolds(gitIn(repo.runtime, tree), heads(), file, own.after?.blob)) return false;
  if (!blame.isWork(subject)) return false;
  const isOwn = ({ mark }: LineWork): boolean => mark.by.includes(session.id);
  const question = { history: blame.history(tree, file), content: known, base: blame.base(tree, file) };
  const weave = blame.weaveFor(subject, question);
  if (!workIn(weave).some(isOwn)) return false;
  return by.includes(undefined) || !workLost(weave, linesOf(blame.contents, now)).some(isOwn);
}
