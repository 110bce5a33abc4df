// What a session is told when it starts.

import { describeClaim, heldClaims } from "../../coordination/claims.ts";
import { Blame } from "../../ownership/blame.ts";
import { operationKey } from "../../ownership/commits.ts";
import { dirtyFiles } from "../../ownership/dirty.ts";
import { Makers } from "../../ownership/makers.ts";
import { ownersFrom } from "../../ownership/owner.ts";
import { lastChanges, touchedFiles } from "../../sessions/activity.ts";
import { isFirstMention, warningTopic } from "../../sessions/notices.ts";
import type { Sessions } from "../../sessions/registry.ts";
import type { Session } from "../../sessions/session.ts";
import { groupBy } from "../../system/collections.ts";
import { headOf, operationIn, type Tree, treesOf } from "../../system/git/trees.ts";
import { lstat } from "../../system/paths.ts";
import { listed, quoted, shown } from "../../system/text.ts";
import { baselineIn, repositoryFor } from "./baseline.ts";
import { headTitle, type Lookout } from "./moves.ts";

/** Lines for the model: one alone in a quiet repository. It also sets the session's baseline, and stands for the `one-writer` warning. */
export function briefing(sessions: Sessions, session: Session, tree: Tree | undefined): string[] {
  const claims = (areOwn: boolean): string[] =>
    heldClaims(sessions)
      .filter(({ holder }) => (holder?.id === session.id) === areOwn)
      .map((claim) => describeClaim(claim, sessions.scope.runtime.now()));
  const lines = [
    greeting(sessions, session),
    ...section("Other sessions here:", peerLines(sessions, session, tree)),
    ...section("Your own claims:", claims(true)),
    ...section("Claims:", claims(false)),
  ];
  if (!tree) return lines;
  const lookout = { sessions, session, tree, repo: repositoryFor(sessions.scope, tree) };
  baselineIn(lookout.repo, session, tree);
  if (sessions.peersOf(session).some((peer) => peer.tree === tree.root))
    isFirstMention(lookout.repo, session.id, warningTopic("one-writer", tree.root));
  return [
    ...lines,
    ...treeLines(lookout),
    ...stoppedOperation(lookout),
    ...section("Uncommitted work left here by sessions that are over (leave it unless asked):", leftWork(lookout)),
  ];
}

const section = (heading: string, items: readonly string[]): string[] =>
  items.length === 0 ? [] : [heading, ...`  ${listed(items, "\n  ")}`.split("\n")];

function greeting({ scope }: Sessions, { name }: Session): string {
  const verify = "Check a remembered PR, branch, file or ticket with `cotenant verify`.";
  const strict = "Change git state only in a tree of your own (`cotenant worktree new BRANCH`).";
  return `cotenant: this session is ${quoted(name)}. ${verify}${scope.config.preset === "strict" ? ` ${strict}` : ""}`;
}

/** Those in the same tree come first. */
function peerLines(sessions: Sessions, session: Session, tree: Tree | undefined): string[] {
  const isHere = (peer: Session): boolean => peer.tree !== undefined && peer.tree === tree?.root;
  return sessions
    .peersOf(session)
    .sort((a, b) => Number(isHere(b)) - Number(isHere(a)) || b.seenAt - a.seenAt)
    .map((peer) => {
      const files = touchedFiles(sessions.scope, peer.id).reverse();
      const facts = [
        isHere(peer) ? "in this tree" : peer.tree && `in ${shown(peer.tree)}`,
        peer.branch && !isHere(peer) && `on ${shown(peer.branch)}`,
        peer.claim && `works on ${quoted(peer.claim)}`,
        files.length > 0 && `has changed ${listed(files.map(({ path }) => shown(path)))}`,
      ].filter(Boolean);
      return [sessions.describe(peer), ...facts].join("; ");
    });
}

function treeLines({ repo, sessions, session, tree }: Lookout): string[] {
  const all = treesOf(repo.commonDir).filter(({ root }) => lstat(root));
  if (all.length < 2) return [];
  const makers = new Makers(repo);
  const isMadeBySession = ({ root }: Tree): boolean =>
    ownersFrom(sessions, session, makers.of("tree", root)).some(({ relation }) => relation === "caller");
  const own = all.filter((each) => each.linked && isMadeBySession(each));
  const line = (heading: string, trees: readonly Tree[]): string[] => {
    const titles = trees.map((each) => `${shown(each.root)} on ${headTitle(headOf(repo.runtime, each))}`);
    return trees.length === 0 ? [] : [`${heading}: ${listed(titles)}.`];
  };
  const others = all.filter((each) => each.id !== tree.id && !own.includes(each));
  return [...line("Your own trees", own), ...line("Other trees of this repository", others)];
}

function stoppedOperation({ sessions, session, repo, tree }: Lookout): string[] {
  const operation = operationIn(repo.runtime, tree);
  if (!operation) return [];
  const [owner] = ownersFrom(sessions, session, new Makers(repo).of("operation", operationKey(tree, operation)));
  const stopped = `A \`git ${operation}\` is stopped half-way in this tree`;
  if (owner?.relation === "caller") return [`${stopped}, and it is yours.`];
  const starter = owner?.session ? `, started by ${sessions.describe(owner.session)}` : "";
  const advice = owner?.relation === "peer" ? "Leave it to them." : "Ask the person before you continue or abort it.";
  return [`${stopped}${starter}. ${advice}`];
}

function leftWork({ sessions, session, repo, tree }: Lookout): string[] {
  const wroteHere = (other: Session): boolean => lastChanges(repo, other.id).some(({ root }) => root === tree.root);
  // This spares a `git status` where nobody can have left anything.
  if (!sessions.all().some((other) => !sessions.isActive(other) && wroteHere(other))) return [];
  const left = dirtyFiles(new Blame(repo, sessions), sessions, session, tree).flatMap(({ path, owners }) =>
    owners.flatMap((owner) => (owner.relation === "unowned" && owner.session ? [{ path, owner: owner.session }] : [])),
  );
  return [...groupBy(left, ({ owner }) => owner.id).values()].map(
    (files) => `${listed(files.map(({ path }) => shown(path)))}: ${sessions.describe(files[0].owner)}`,
  );
}
