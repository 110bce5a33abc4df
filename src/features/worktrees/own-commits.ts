// A moved branch takes the caller's commits and no peer's, so that a push of it publishes nobody else's.
import type { Blame } from "../../ownership/blame.ts";
import { marksOfCommits } from "../../ownership/commits.ts";
import { Makers } from "../../ownership/makers.ts";
import { type CommitSummary, listCommits, shortId } from "../../system/git/log.ts";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import { listed, quoted } from "../../system/text.ts";
import type { Requester } from "../shared/requester.ts";
import { ownersOf } from "../shared/work.ts";
import { Conflict, keepOwners, replay } from "../sync/replay.ts";

export interface OwnStart {
  readonly commit: string;
  readonly notes: readonly string[];
}

const MOST_COMMITS = 200;

/** `check` throws `Conflict` if the caller's uncommitted changes cannot go onto a commit. */
export function withoutPeersCommits(
  who: Requester,
  blame: Blame,
  tree: Tree,
  head: string,
  check: (commit: string) => void,
): OwnStart {
  if (who.sessions.peersOf(who.caller).length === 0) return { commit: head, notes: [] };
  const git = gitIn(who.scope.runtime, tree);
  const unpushed =
    listCommits(git, [`--max-count=${MOST_COMMITS}`, "--topo-order", head, "--not", "--remotes", "--"]) ?? [];
  const marks = marksOfCommits(
    blame,
    new Makers(who.scope),
    unpushed.map(({ id }) => id),
  );
  const isPeers = ({ id }: CommitSummary): boolean => {
    const relations = ownersOf(who, marks.get(id) ?? []).map(({ relation }) => relation);
    return relations.includes("peer") && !relations.includes("caller");
  };
  const theirs = unpushed.filter(isPeers);
  const since = unpushed.slice(0, unpushed.findLastIndex(isPeers) + 1).reverse();
  const onto = since[0]?.parents[0];
  if (theirs.length === 0) return { commit: head, notes: [] };
  const names = listed(theirs.map(({ id, subject }) => `${shortId(id)} ${quoted(subject)}`));
  const kept = {
    commit: head,
    notes: [`your work builds on commits of another session that are not pushed, so the branch has them too: ${names}`],
  };
  if (onto === undefined || since.some(({ parents }) => parents.length > 1)) return kept;
  try {
    const replayed = replay(who, blame, git, { commits: since.filter((commit) => !isPeers(commit)), onto, hint: "" });
    check(replayed.tip);
    keepOwners(who, blame, replayed);
    return {
      commit: replayed.tip,
      notes: [`the branch leaves out commits of another session that are not pushed: ${names}`],
    };
  } catch (error) {
    if (error instanceof Conflict) return kept;
    throw error;
  }
}
