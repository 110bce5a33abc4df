// Puts a move of HEAD into words: what moved, and who moved it.

import { isRunning, partIn } from "../../ownership/calls.ts";
import { Makers } from "../../ownership/makers.ts";
import type { Sessions } from "../../sessions/registry.ts";
import type { Session } from "../../sessions/session.ts";
import { openCalls } from "../../store/open-calls.ts";
import type { Repository } from "../../store/repository.ts";
import { type CommitSummary, commitsBeyond, shortId } from "../../system/git/log.ts";
import { gitOf, type Head, type Tree } from "../../system/git/trees.ts";
import { shortHash } from "../../system/hash.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { counted, quoted, shown } from "../../system/text.ts";
import { type Actor, actorNames, actsFor } from "./actors.ts";
import { isSameHead, type Move } from "./baseline.ts";

/** One session, looking at one tree. */
export interface Lookout {
  readonly sessions: Sessions;
  readonly session: Session;
  readonly repo: Repository;
  readonly tree: Tree;
}

/** The last move that any session made in a tree. A switch or a reset leaves no other record of its maker. */
interface LastMove extends Move {
  readonly by: string;
}

const isLastMove = shapeOf<LastMove>({ from: "object", to: "object", by: "string" });

export const MOVES = "moves";

const lastMoveFile = (tree: Tree): string => `${MOVES}/${shortHash(tree.id)}.json`;

export function recordMove({ repo, session, tree }: Lookout, move: Move): void {
  repo.state.write(lastMoveFile(tree), { ...move, by: session.id });
}

/** The session whose call made the move, or is making it now. */
export function moverOf({ repo, sessions, session, tree }: Lookout, { from, to }: Move): Actor {
  const last = repo.state.readExpendable(lastMoveFile(tree), isLastMove);
  // Whoever last committed on a branch need not be who switched to it.
  const explains = last && isSameHead(last.to, to) && (from.branch === to.branch || last.from.branch !== to.branch);
  if (explains) return last.by;
  const running = openCalls(repo).filter((call) => call.session !== session.id && isRunning(sessions, call));
  return running.find((call) => partIn(call, tree)?.changesCheckout)?.session;
}

export interface News {
  readonly text: string;
  /** Other sessions have committed here, which changes no file. */
  readonly isRoutine?: boolean;
}

/** Undefined where the session or its subagents did all of it. */
export function describeMove(lookout: Lookout, move: Move, mover: Actor): News | undefined {
  const { sessions, session, repo } = lookout;
  const { from, to } = move;
  const isOwn = (actor: Actor): boolean => actsFor(sessions, session, actor);
  if (from.branch !== to.branch) {
    if (isOwn(mover)) return undefined;
    const by = actorNames(sessions, [mover]);
    return { text: `HEAD was switched from ${headTitle(from)} to ${headTitle(to)} by ${by}.` };
  }
  const git = gitOf(repo.runtime, repo.commonDir);
  const come = commitsBeyond(git, from.commit, to.commit);
  const buildsOnIt = come?.some(({ parents }) => parents.includes(from.commit ?? ""));
  const gone = buildsOnIt ? [] : (commitsBeyond(git, to.commit, from.commit) ?? []);
  const isIn =
    (others: readonly CommitSummary[] = []) =>
    ({ subject }: CommitSummary) =>
      others.some((other) => other.subject === subject);
  const replayed = gone.filter(isIn(come));
  const [gained, dropped] = [
    come?.filter((commit) => !isIn(gone)(commit)),
    gone.filter((commit) => !replayed.includes(commit)),
  ];
  const makers = new Makers(repo);
  // Commits that the session made elsewhere are news here if somebody else brought them in.
  const actorsOf = ({ id }: CommitSummary): Actor[] => {
    const made = makers.of("commit", id).filter(({ tree }) => tree === undefined || tree === lookout.tree.id);
    return made.length > 0 ? made.flatMap<Actor>(({ by }) => (by.length > 0 ? by : [undefined])) : [mover];
  };
  const news = (gained ?? []).filter((commit) => !actorsOf(commit).some(isOwn));
  const isPlainAdvance = gained !== undefined && gone.length === 0;
  if (news.length === 0 && (isPlainAdvance || isOwn(mover))) return undefined;
  const actors = news.length > 0 ? news.flatMap(actorsOf) : [mover];
  const isMadeHere = ({ id }: CommitSummary): boolean =>
    makers.of("commit", id).some(({ tree, by }) => tree === lookout.tree.id && by.length > 0);
  if (isPlainAdvance && news.every(isMadeHere))
    return { text: `${tally(news, "new").join()} by ${actorNames(sessions, actors)}.`, isRoutine: true };
  const details = [...tally(news, "new"), ...tally(replayed, "rewritten"), ...tally(dropped, "dropped")].join("; ");
  const moved = `${to.branch === undefined ? "HEAD" : shown(to.branch)} was moved from ${idOf(from)} to ${idOf(to)}`;
  return { text: `${moved} by ${actorNames(sessions, actors)}${details ? `: ${details}` : ""}.` };
}

function tally(commits: readonly CommitSummary[], kind: string): string[] {
  const [newest] = commits;
  if (!newest) return [];
  return [`${counted(commits.length, `${kind} commit`)} (${quoted(newest.subject, 60)}${commits[1] ? ", …" : ""})`];
}

const idOf = ({ commit }: Head): string => (commit ? shortId(commit) : "no commit");

export const headTitle = (head: Head): string =>
  head.branch === undefined ? `${idOf(head)} (detached)` : shown(head.branch);
