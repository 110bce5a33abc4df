import type { Blame } from "../../ownership/blame.ts";
import { marksOfCommits, marksOfStash, operationKey } from "../../ownership/commits.ts";
import type { Makers } from "../../ownership/makers.ts";
import { type Owner, ownersFrom, UNOWNED } from "../../ownership/owner.ts";
import { undoneCommits } from "../../ownership/stale-index.ts";
import type { HistoryFacts } from "../../rules/facts.ts";
import { cached, lazy, unique } from "../../system/collections.ts";
import {
  branchesOf,
  defaultBranch,
  type RemoteBranch,
  remoteBranchNamed,
  remotesIn,
  upstreamOf,
} from "../../system/git/branches.ts";
import { isAncestor } from "../../system/git/log.ts";
import { mergedInto } from "../../system/git/merged.ts";
import { branchHeldBy, gitOf, headOf, operationIn, refValue, stashOf } from "../../system/git/trees.ts";
import type { RepoContext } from "../repo-context.ts";

const RECENT_UNPUSHED = 200;

export function historyFacts(
  { scope, sessions, session: caller }: RepoContext,
  blame: Blame,
  makers: Makers,
): HistoryFacts {
  const { runtime, commonDir } = scope;
  const [commits, stashes] = [new Map<string, Owner[]>(), new Map<string, Owner[]>()];
  const heads = new Map<string, string | undefined>();
  const branches = lazy(() => branchesOf(runtime, commonDir));
  const remotes = lazy(() => remotesIn(commonDir));
  const upstreams = new Map<string, RemoteBranch | undefined>();
  const listed = new Map<string, string[]>();
  const latest = (tip: string | undefined, ...holders: string[]): string[] => {
    const args = ["rev-list", `-${RECENT_UNPUSHED}`, tip ?? "", "--not", ...holders];
    return tip ? cached(listed, args.join(" "), () => gitOf(runtime, commonDir).lines(args)) : [];
  };
  return {
    ownersOfCommits: (wanted) => {
      const marks = marksOfCommits(
        blame,
        makers,
        unique(wanted).filter((commit) => !commits.has(commit)),
      );
      for (const [commit, ofCommit] of marks) commits.set(commit, ownersFrom(sessions, caller, ofCommit));
      return new Map(wanted.map((commit) => [commit, commits.get(commit) ?? []]));
    },
    ownersOfStash: (commit) =>
      cached(stashes, commit, () => ownersFrom(sessions, caller, marksOfStash(blame, makers, commit))),
    stash: lazy(() => stashOf(runtime, commonDir).map(({ commit }) => commit)),
    unpushed: (tree) => latest(tree ? headOf(runtime, tree).commit : "--branches", "--remotes"),
    onlyOn: (tree) => {
      const { commit, branch } = headOf(runtime, tree);
      return latest(commit, ...(branch ? [`--exclude=${branch}`] : []), "--branches", "--remotes");
    },
    haveLanded: ({ ref, tip, remote }) => {
      const main = defaultBranch(runtime, commonDir);
      // The default branch cannot vouch for what is being taken off it.
      const targets = ref === `refs/heads/${main?.name}` ? [] : (main?.refs ?? []);
      const holders = remote === undefined ? targets : targets.filter((target) => target.startsWith("refs/remotes/"));
      return holders.some((target) => mergedInto(runtime, commonDir, tip, target) === "merged");
    },
    undoneBy: (tree, work) => undoneCommits(blame, makers, tree, work),
    operationIn: (tree) => {
      const name = operationIn(runtime, tree);
      if (!name) return undefined;
      const owners = ownersFrom(sessions, caller, makers.of("operation", operationKey(tree, name)));
      return { name, owners: owners.length > 0 ? owners : [UNOWNED] };
    },
    branchOf: (tree) => cached(heads, tree.gitDir, () => headOf(runtime, tree).branch),
    branchHeldBy: (tree) => branchHeldBy(runtime, tree),
    hasCommit: (tree) => headOf(runtime, tree).commit !== undefined,
    hasBranch: (name) => branches().has(name),
    isOnRemote: (name) => remotes().some((remote) => refValue(runtime, commonDir, `refs/remotes/${remote}/${name}`)),
    remoteBranch: (name) => (name?.includes("/") ? remoteBranchNamed(name, remotes()) : undefined),
    upstreamOf: (branch) =>
      branch === undefined ? undefined : cached(upstreams, branch, () => upstreamOf(gitOf(runtime, commonDir), branch)),
    defaultBranch: lazy(() => defaultBranch(runtime, commonDir)?.name),
    isBehind: (branch, other) => isAncestor(gitOf(runtime, commonDir), `refs/heads/${branch}`, other),
  };
}
