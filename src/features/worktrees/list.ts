import { sessionsIn } from "../../coordination/tree-locks.ts";
import { Makers } from "../../ownership/makers.ts";
import type { Sessions } from "../../sessions/registry.ts";
import type { Session, SessionState } from "../../sessions/session.ts";
import type { Repository } from "../../store/repository.ts";
import { gitOf, treesOf } from "../../system/git/trees.ts";
import { TreeJudge, type TreeVerdict } from "./verdict.ts";

export interface ListedTree extends TreeVerdict {
  /** The session in it, else the one that made it, else the last that was there. */
  readonly owner?: { readonly session: Session; readonly state: SessionState };
  /** Commits beyond the default branch as last fetched, and the other way round. */
  readonly ahead?: number;
  readonly behind?: number;
}

export function listTrees(repo: Repository, sessions: Sessions, caller: Session | undefined): ListedTree[] {
  const judge = new TreeJudge(repo, sessions, caller);
  const makers = new Makers(repo);
  const git = gitOf(repo.runtime, repo.commonDir);
  const [base] = judge.landings.base?.refs ?? [];
  const latestFirst = sessions.all().sort((a, b) => b.seenAt - a.seenAt);
  return treesOf(repo.commonDir).map((tree) => {
    const verdict = judge.judge(tree);
    const atHome = latestFirst.filter(({ home }) => home === tree.root);
    const residents = tree.linked ? sessionsIn(sessions, tree) : atHome.filter((other) => sessions.isActive(other));
    const made = makers.of("tree", tree.root).flatMap(({ by }) => by.flatMap((id) => sessions.holderOf(id) ?? []));
    const [session] = [...residents, ...made, ...(tree.linked ? atHome : [])];
    const tip = verdict.holdings?.head.commit;
    const counts = base && tip ? git.ask(["rev-list", "--left-right", "--count", `${base}...${tip}`, "--"]) : undefined;
    const [behind, ahead] = counts?.split("\t").map(Number) ?? [];
    return { ...verdict, owner: session && { session, state: sessions.stateOf(session) }, ahead, behind };
  });
}
