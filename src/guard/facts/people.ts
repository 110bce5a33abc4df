import { claimCovers, heldClaims } from "../../coordination/claims.ts";
import { type Owner, relationOf } from "../../ownership/owner.ts";
import type { HistoryFacts, LayoutFacts, PeopleFacts, WorkFacts } from "../../rules/facts.ts";
import { levelOf } from "../../rules/judge.ts";
import { hasBeenTold, warningTopic } from "../../sessions/notices.ts";
import type { Session } from "../../sessions/session.ts";
import { cached, lazy } from "../../system/collections.ts";
import type { Tree } from "../../system/git/trees.ts";
import { isWithin } from "../../system/paths.ts";
import type { RepoContext } from "../repo-context.ts";

interface Others {
  readonly work: WorkFacts;
  readonly history: HistoryFacts;
  readonly layout: LayoutFacts;
}

export function peopleFacts(
  { scope, sessions, session: caller }: RepoContext,
  { work, history, layout }: Others,
): PeopleFacts {
  const asOwner = (session: Session): Owner => ({
    relation: relationOf(sessions, caller, session),
    session,
    presumed: false,
  });
  const others = lazy(() => sessions.active().filter(({ id }) => id !== caller?.id));
  const residents = new Map<string, Owner[]>();

  const ownsAnythingIn = (tree: Tree, session: Session): boolean => {
    const isTheirs = (owner: Owner): boolean => owner.session?.id === session.id;
    if (history.operationIn(tree)?.owners.some(isTheirs)) return true;
    return work.dirtyIn(tree).some((piece) => work.ownersOf(piece).some(isTheirs));
  };
  /** A lane may lie inside the tree, or hold it. */
  const covers = (home: string, tree: Tree): boolean =>
    home === tree.root || (layout.treeOf(home)?.root ?? (isWithin(tree.root, home) ? tree.root : "")) === tree.root;
  /** Passing through a tree is not working in it, and a session that has moved to a tree of its own has left. */
  const worksIn = (tree: Tree, session: Session): boolean => {
    const { home } = session;
    const livesThere = home !== undefined && covers(home, tree);
    const isVisiting = session.writing?.[tree.root] !== undefined && session.tree === tree.root;
    if (sessions.isWorking(session) && (livesThere || isVisiting)) return true;
    return (livesThere || session.writing?.[tree.root] !== undefined) && ownsAnythingIn(tree, session);
  };
  const residentsOf = (tree: Tree): Owner[] =>
    cached(residents, tree.root, () =>
      others()
        .filter((session) => worksIn(tree, session))
        .map(asOwner),
    );

  return {
    caller,
    peers: lazy(() => sessions.peersOf(caller)),
    hasCompany: () => others().length > 0,
    stateOf: (session) => sessions.stateOf(session),
    isWorking: (session) => sessions.isWorking(session),
    workingIn: (tree) => residentsOf(tree).filter(({ relation }) => relation === "peer"),
    dependingOn: (tree) => {
      // Even one that is only passing through would find its folder gone.
      const inside = others().filter((session) => session.tree === tree.root && sessions.stateOf(session) === "live");
      return [...inside.map(asOwner), ...residentsOf(tree)];
    },
    earlierWriters: (tree) => {
      const branch = history.branchOf(tree);
      const since = ({ writing }: Partial<Session>): number => {
        const start = writing?.[tree.root];
        return start && start.branch === branch ? start.since : Number.POSITIVE_INFINITY;
      };
      const hasLeft = ({ home, isolated }: Session): boolean => isolated === true && home !== tree.root && !tree.linked;
      return sessions
        .present()
        .filter(
          (session) =>
            since(session) < since(caller ?? {}) && !hasLeft(session) && sessions.stateOf(session) === "live",
        )
        .filter((session) => sessions.isWorking(session) || ownsAnythingIn(tree, session))
        .map(asOwner)
        .filter(({ relation }) => relation === "peer");
    },
    named: (word) => {
      try {
        const session = sessions.named(word);
        return asOwner(sessions.holderOf(session.id) ?? session);
      } catch {
        // The command will say so itself.
        return undefined;
      }
    },
    claims: lazy(() =>
      heldClaims(sessions).map((claim) => ({
        ...claim,
        owner: claim.holder && asOwner(claim.holder),
        covers: (path) => claimCovers(claim, path),
      })),
    ),
    hasHeard: (rule, topic) =>
      caller !== undefined &&
      levelOf(scope.config, rule) === "warn" &&
      hasBeenTold(scope, caller.id, warningTopic(rule, topic)),
  };
}
