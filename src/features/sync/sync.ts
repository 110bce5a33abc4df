// What `pull --rebase` means in a shared checkout.
import { Blame } from "../../ownership/blame.ts";
import { occasion } from "../../ownership/snapshot.ts";
import { lastSync, noteSync } from "../../store/syncs.ts";
import { messageOf, Refusal, UserError } from "../../system/errors.ts";
import {
  defaultBranch,
  type RemoteBranch,
  remoteBranchNamed,
  remotesIn,
  upstreamOf,
} from "../../system/git/branches.ts";
import { despiteContention } from "../../system/git/contention.ts";
import { commitsBeyond, isAncestor, shortId } from "../../system/git/log.ts";
import { fetchBranch, remoteGit } from "../../system/git/remote.ts";
import type { Git } from "../../system/git/run.ts";
import { gitIn, headOf, type Tree } from "../../system/git/trees.ts";
import { maskSecrets } from "../../system/secrets.ts";
import { quoted, shellWord, shown } from "../../system/text.ts";
import { inTurn } from "../commit/turn.ts";
import { logAct, type Requester } from "../shared/requester.ts";
import { commitsToReplay, keepOwners, replay } from "./replay.ts";
import { checkedShift, despiteRaces, finishCutOff, shift } from "./shift.ts";

export interface SyncRequest {
  readonly onto?: string;
  /** Take the last sync back. */
  readonly undo?: boolean;
  readonly dryRun?: boolean;
  readonly onWait?: () => void;
}

export interface Synced {
  readonly branch: string | null;
  /** For people: "origin/main". */
  readonly onto: string;
  readonly from: string;
  readonly to: string;
  /** How many commits the branch has gained. */
  readonly gained: number;
  readonly replayed: readonly { readonly from: string; readonly to: string; readonly subject: string }[];
  /** The commits that were left out, since `onto` has their changes already or once had them and dropped them. */
  readonly skipped: readonly { readonly commit: string; readonly subject: string }[];
  /** The files that both the new commits and somebody's uncommitted work change. */
  readonly merged: readonly string[];
}

interface Target {
  readonly name: string;
  readonly commit: string;
  /** Commits up to this one are not the branch's own. */
  readonly since?: string;
}

const HINT = "Resolve that in a tree of your own: `cotenant worktree move BRANCH`, and then rebase there.";

export function sync(who: Requester, tree: Tree, request: SyncRequest): Synced {
  const { scope, caller } = who;
  const git = gitIn(scope.runtime, tree).with({ GIT_NO_LAZY_FETCH: undefined });
  const fetched = request.undo ? undefined : targetOf(who, tree, git, request.onto);
  const why = occasion(request.undo ? "cotenant sync --undo" : "cotenant sync", caller?.id);
  const attempt = (start: string | undefined): Synced => {
    const { branch, commit: from } = headOf(scope.runtime, tree);
    if (!from) throw new UserError("this branch has no commit yet", "Make a first commit, or use `git pull`.");
    const { name, commit: onto, since } = fetched ?? wayBack(who, tree, git);
    const blame = new Blame(scope, who.sessions);
    const isCurrent = !since && isAncestor(git, onto, from);
    const commits = isCurrent ? [] : commitsToReplay(git, onto, from, ...(since ? [since] : []));
    const replayed = isCurrent ? { tip: from, commits: [] } : replay(who, blame, git, { commits, onto, hint: HINT });
    const move = { branch, from, to: replayed.tip };
    const left =
      isCurrent || request.undo
        ? []
        : (commitsBeyond(git, onto, from) ?? []).filter(({ parents }) => parents.length < 2);
    let merged: readonly string[] = [];
    if (move.to !== from && request.dryRun) merged = checkedShift(who, blame, tree, move).files.map(({ path }) => path);
    else if (move.to !== from) {
      keepOwners(who, blame, replayed);
      merged = shift(who, tree, move, why);
      if (request.undo) noteSync(scope, tree, undefined);
      logAct(who, "sync", `moved ${shown(branch ?? "HEAD")} from ${shortId(from)} to ${shortId(move.to)}`);
    }
    return {
      branch: branch ?? null,
      onto: name,
      from: start ?? from,
      to: move.to,
      gained: request.undo ? 0 : (commitsBeyond(git, start ?? from, onto)?.length ?? 0),
      replayed: replayed.commits.flatMap(({ id, now, subject }) => (id === now ? [] : { from: id, to: now, subject })),
      skipped: left.flatMap(({ id, subject }) =>
        replayed.commits.some((each) => each.id === id) ? [] : { commit: id, subject },
      ),
      merged,
    };
  };
  if (request.dryRun) return attempt(undefined);
  const work = (): Synced => {
    const before = headOf(scope.runtime, tree).commit;
    const start = finishCutOff(who, tree, why) ? before : undefined;
    return despiteRaces(() => attempt(start));
  };
  return inTurn(scope, tree, work, request.onWait);
}

function targetOf(
  { scope: { runtime, commonDir } }: Requester,
  tree: Tree,
  git: Git,
  onto: string | undefined,
): Target {
  const { branch } = headOf(runtime, tree);
  const upstream = onto === undefined && branch !== undefined ? upstreamOf(git, branch) : undefined;
  const trunk = onto === undefined && branch !== undefined ? defaultBranch(runtime, commonDir) : undefined;
  const remote: RemoteBranch | undefined =
    onto === undefined
      ? (upstream ?? (trunk?.remote ? { remote: trunk.remote, branch: trunk.name } : undefined))
      : remoteBranchNamed(onto, remotesIn(commonDir));
  const name =
    onto ?? (remote ? `${remote.remote}/${remote.branch}` : trunk?.name === branch ? undefined : trunk?.name);
  if (name === undefined)
    throw new UserError(`${shown(branch ?? "HEAD")} has no upstream`, "Name a commit with --onto.");
  const commitNamed = (): string | undefined =>
    git.ask(["rev-parse", "-q", "--verify", "--end-of-options", `${name}^{commit}`]);
  if (remote && !/[~^@:]|^HEAD$/.test(remote.branch)) {
    try {
      despiteContention(() => fetchBranch(remoteGit(runtime, commonDir), remote.remote, remote.branch));
    } catch (error) {
      const hint =
        commitNamed() && `To use what was last fetched, run: cotenant sync --onto ${shellWord(`refs/remotes/${name}`)}`;
      throw new UserError(`${shown(name)} could not be fetched: ${maskSecrets(messageOf(error))}`, hint);
    }
  }
  const commit = commitNamed();
  if (!commit) throw new UserError(`${quoted(name)} names no commit`, "Give --onto a branch, a tag or a commit's id.");
  // After a forced push, what the upstream once had is not replayed.
  const fork = upstream && git.ask(["merge-base", "--fork-point", `refs/remotes/${name}`, "HEAD"]);
  return { name, commit, since: fork && !isAncestor(git, fork, commit) ? fork : undefined };
}

/** Commits made since the sync are replayed onto the old ones. */
function wayBack({ scope }: Requester, tree: Tree, git: Git): Target {
  const last = lastSync(scope, tree);
  const { branch, commit = "" } = headOf(scope.runtime, tree);
  if (!last || last.branch !== branch || !isAncestor(git, last.to, commit))
    throw new Refusal("there is no sync to take back on this branch");
  return { name: shortId(last.from), commit: last.from, since: last.to };
}
