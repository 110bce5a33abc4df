// Where the remote's default branch stands. Hooks only read the last answer; a chore asks for the next.

import type { Repository } from "../../store/repository.ts";
import { defaultBranch } from "../../system/git/branches.ts";
import { listRemote, remoteGit } from "../../system/git/remote.ts";
import { refValue } from "../../system/git/trees.ts";
import { startIfDue } from "../../system/state/background.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { MINUTE } from "../../system/time.ts";

export interface Upstream {
  readonly remote: string;
  readonly branch: string;
  /** Absent if it has never been fetched or polled. */
  readonly tip?: string;
}

interface Poll extends Upstream {
  /** The remote-tracking ref when the remote was asked. Once that has moved, it is the later news. */
  readonly fetched?: string;
}

const isPoll = shapeOf<Poll>({ remote: "string", branch: "string", tip: "string" });

export const POLL_COMMAND = "poll-upstream";
const POLL_EVERY = 3 * MINUTE;
const LAST_POLL = "upstream.json";

/** As last fetched. Undefined with no remote. */
export function fetchedUpstream(repo: Repository): Upstream | undefined {
  const { remote, name: branch = "" } = defaultBranch(repo.runtime, repo.commonDir) ?? {};
  return remote === undefined ? undefined : { remote, branch, tip: fetchedTip(repo, { remote, branch }) };
}

/** The latest that is known here, from a poll, a fetch or a push. */
export function latestTip(repo: Repository, upstream: Upstream): string | undefined {
  const fetched = fetchedTip(repo, upstream);
  const poll = repo.state.readExpendable(LAST_POLL, isPoll);
  const isCurrent = poll?.remote === upstream.remote && poll.branch === upstream.branch && poll.fetched === fetched;
  return isCurrent ? poll.tip : fetched;
}

export function pollIfDue({ state, runtime, commonDir }: Repository): void {
  startIfDue(state, runtime, { name: "upstream", every: POLL_EVERY, cwd: commonDir, args: [POLL_COMMAND] });
}

/** The chore. A remote that does not answer leaves the last answer in place. */
export function pollUpstream(repo: Repository): void {
  const upstream = fetchedUpstream(repo);
  if (!upstream) return;
  const ref = `refs/heads/${upstream.branch}`;
  const answer = listRemote(remoteGit(repo.runtime, repo.commonDir), upstream.remote, [ref], { ownGroup: true });
  const tip = "refs" in answer ? answer.refs.get(ref) : undefined;
  // Writing would bring back a state folder, or a whole repository's, that was deleted during the wait.
  if (tip && repo.state.has(".")) repo.state.write(LAST_POLL, { ...upstream, tip, fetched: upstream.tip });
}

const fetchedTip = ({ runtime, commonDir }: Repository, { remote, branch }: Upstream): string | undefined =>
  refValue(runtime, commonDir, `refs/remotes/${remote}/${branch}`);
