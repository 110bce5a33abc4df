// Where a new tree's branch starts, and whether its name is free.

import type { Repository } from "../../store/repository.ts";
import { Refusal, UserError } from "../../system/errors.ts";
import { defaultBranch, mainRemote } from "../../system/git/branches.ts";
import { despiteContention } from "../../system/git/contention.ts";
import { fetchBranch, listRemote, type RemoteRefs, remoteGit, remotesOf } from "../../system/git/remote.ts";
import { Git } from "../../system/git/run.ts";
import { readRefs } from "../../system/git/settings.ts";
import { gitOf, refValue } from "../../system/git/trees.ts";
import { quoted, shellWord, shown } from "../../system/text.ts";
import { MINUTE, SECOND } from "../../system/time.ts";
import { checkConvention, checkNameFree, checkSpelling, treeOnBranch } from "./names.ts";

export interface StartRequest {
  readonly branch: string;
  /** Any commit's name. Without it, the remote's default branch as it is now. */
  readonly base?: string;
  /** Use a branch that exists, here or on the remote. */
  readonly existing?: boolean;
}

export interface StartPoint {
  readonly commit: string;
  /** For people: "origin/main". */
  readonly from: string;
  /** The local branch is there already. */
  readonly attach?: boolean;
  /** The remote whose branch of the same name is the upstream. */
  readonly tracks?: string;
  /** The remote's branch that it starts from, which is where a pull request should go. */
  readonly target?: string;
  readonly notes: readonly string[];
}

interface Remote {
  readonly name: string;
  readonly branches: string[];
  /** Absent when it could not be asked. `branches` are then those last fetched. */
  readonly now?: RemoteRefs;
  readonly why?: string;
}

/** With --base the remote is asked only whether the name is taken, so the wait is short. */
const TIMEOUT = { needed: MINUTE, optional: 5 * SECOND };

export function findStart(repo: Repository, { branch, base, existing }: StartRequest): StartPoint {
  checkSpelling(repo, branch);
  if (existing) return existingBranch(repo, branch);
  checkConvention(repo.config, branch);
  checkNameFree(repo, branch);
  const remote = askRemote(repo, base === undefined ? TIMEOUT.needed : TIMEOUT.optional);
  checkNameFree(repo, branch, remote);
  return base === undefined ? freshDefault(repo, remote) : chosenBase(repo, base, remote);
}

const HEADS = "refs/heads/";

const namesUnder = (prefix: string, refs: ReadonlyMap<string, string>): string[] =>
  [...refs.keys()].flatMap((ref) => (ref.startsWith(prefix) ? ref.slice(prefix.length) : []));

function askRemote({ runtime, commonDir }: Repository, timeout: number): Remote | undefined {
  const git = remoteGit(runtime, commonDir);
  const name = mainRemote(remotesOf(git));
  if (name === undefined) return undefined;
  const answer = listRemote(git, name, ["HEAD", `${HEADS}*`], { timeout });
  if ("refs" in answer) return { name, branches: namesUnder(HEADS, answer.refs), now: answer };
  return { name, branches: namesUnder(`refs/remotes/${name}/`, readRefs(git)), why: answer.failure };
}

function freshDefault(repo: Repository, remote: Remote | undefined): StartPoint {
  const { runtime, commonDir } = repo;
  const known = defaultBranch(runtime, commonDir)?.name;
  if (remote && !remote.now) {
    throw new UserError(
      `${shown(remote.name)} could not be asked for its default branch: ${remote.why}`,
      `To start from what was last fetched, add --base ${shellWord(`${remote.name}/${known ?? "main"}`)}`,
    );
  }
  const name = [remote?.now?.head?.slice(HEADS.length), known].find(
    (branch) => branch && remote?.branches.includes(branch),
  );
  if (remote && name !== undefined) return { ...fetched(repo, remote, name), target: name, notes: [] };
  const hint = "Name a commit with --base.";
  if (remote?.branches.length) throw new UserError(`${shown(remote.name)} names no default branch`, hint);
  const commit = known && refValue(runtime, commonDir, `refs/heads/${known}`);
  if (!known || !commit) {
    const isEmpty = readRefs(gitOf(runtime, commonDir)).size === 0;
    throw isEmpty
      ? noCommitYet()
      : new UserError("there is no remote, and no branch that is plainly the default one", hint);
  }
  const lack = remote ? `${shown(remote.name)} is empty` : "there is no remote";
  return { commit, from: known, notes: [`${lack}, so the tree starts from the local ${shown(known)}`] };
}

export const noCommitYet = (): UserError =>
  new UserError("there is no commit yet for a tree to start from", "Make a first commit.");

function chosenBase(repo: Repository, base: string, remote: Remote | undefined): StartPoint {
  const notes = remote?.why ? [`${shown(remote.name)} did not answer, so it was judged by its last fetch`] : [];
  const tracked = remote?.branches.find((name) => `${remote.name}/${name}` === base);
  if (remote && tracked) return { ...fetched(repo, remote, tracked), target: tracked, notes };
  const target = remote?.branches.find((name) => name === base);
  // HEAD means that of the tree where the command runs.
  const here = new Git(repo.runtime, repo.runtime.cwd);
  const commit = here.ask(["rev-parse", "-q", "--verify", "--end-of-options", `${base}^{commit}`]);
  if (commit) return { commit, from: base, target, notes };
  if (remote && target) return { ...fetched(repo, remote, target), target, notes };
  throw new UserError(`${quoted(base)} names no commit`, "Give --base a branch, a tag or a commit's id.");
}

function existingBranch(repo: Repository, branch: string): StartPoint {
  const holder = treeOnBranch(repo, branch);
  if (holder) throw new Refusal(`${shown(branch)} is checked out in ${shown(holder.root)} already`, "Work there.");
  const commit = refValue(repo.runtime, repo.commonDir, `refs/heads/${branch}`);
  if (commit) return { commit, from: branch, attach: true, notes: [] };
  const remote = askRemote(repo, TIMEOUT.needed);
  if (!remote?.branches.includes(branch)) {
    throw new UserError(`there is no branch called ${shown(branch)}`, "Leave out --existing to make it.");
  }
  const notes = remote.why ? [`${shown(remote.name)} did not answer, so this is the branch as last fetched`] : [];
  return { ...fetched(repo, remote, branch), tracks: remote.name, notes };
}

function fetched(repo: Repository, remote: Remote, branch: string): Pick<StartPoint, "commit" | "from"> {
  const from = `${remote.name}/${branch}`;
  const tip = (): string | undefined => refValue(repo.runtime, repo.commonDir, `refs/remotes/${from}`);
  despiteContention(() => {
    if (!remote.now || tip() === remote.now.refs.get(HEADS + branch)) return;
    fetchBranch(remoteGit(repo.runtime, repo.commonDir), remote.name, branch);
  });
  const commit = tip();
  if (!commit) throw new UserError(`${shown(from)} was fetched but is not here`, "Run the command again.");
  return { commit, from };
}
