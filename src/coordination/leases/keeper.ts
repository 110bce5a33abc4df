// Renews this clone's leases while their holders live, and gives them back afterwards. A silent holder fires no hook,
// so this is a process of its own: one for each repository, which ends with the last lease.

import { setTimeout as delay } from "node:timers/promises";
import { isFirstMention, sendNotice } from "../../sessions/notices.ts";
import { Sessions } from "../../sessions/registry.ts";
import { openRepository, type Repository } from "../../store/repository.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { freshId } from "../../system/hash.ts";
import { identifyProcess } from "../../system/platform/process.ts";
import { startIfDue } from "../../system/state/background.ts";
import type { Lock } from "../../system/state/lock.ts";
import { quoted } from "../../system/text.ts";
import { claimIn, claimLock, type LocalClaim, lapse } from "../local-claims.ts";
import { HEARTBEAT, type HeldByProcess, isAbandoned, processLock, releaseAbandoned } from "../process-lock.ts";
import { forgetOwn, isHonoured, LEASES, type Lease, leaseFor, ownLeases, saveOwn } from "./lease.ts";
import { giveBack, renewLease } from "./remote.ts";

/** The hidden command that runs `keepLeases`. */
export const KEEPER_COMMAND = "keep-leases";

const keeperLock = ({ state }: Repository): Lock<HeldByProcess> => processLock(state, `${LEASES}/keeper`);

/** If a keeper is running already, the new one fetches the leases and exits. */
export function startKeeper({ state, runtime, commonDir }: Repository, every: number): void {
  startIfDue(state, runtime, { name: LEASES, every, cwd: commonDir, args: [KEEPER_COMMAND] });
}

export function hasKeeper(repo: Repository): boolean {
  const holder = keeperLock(repo).holder();
  return holder !== undefined && !isAbandoned(holder, repo.runtime.now());
}

export async function keepLeases(repo: Repository): Promise<void> {
  const { runtime, commonDir, config } = repo;
  const lock = keeperLock(repo);
  const token = freshId();
  const record = { process: identifyProcess(process.pid) };
  releaseAbandoned(lock, runtime.now());
  // A lease may be taken just as the inner loop ends. The keeper started for it finds the lock held, so look again.
  while (ownLeases(repo).length > 0 && lock.take(token, record)) {
    while (ownLeases(repo).length > 0 && lock.holder()?.token === token) {
      lock.touch(token, runtime.now());
      const current = openRepository(runtime, commonDir);
      if (current.state.root !== repo.state.root) return;
      const reached = updateLeases(current);
      await delay(Math.min(config.remoteClaims.lease / 6, reached ? HEARTBEAT : 6 * HEARTBEAT));
    }
    lock.release(token);
  }
}

/** One round over this clone's leases. False if the remote failed. */
export function updateLeases(repo: Repository): boolean {
  const sessions = new Sessions(repo);
  const outcomes = ownLeases(repo).map((lease) => {
    const local = claimIn(sessions, claimLock(repo, lease.name));
    const held = local?.token === lease.token && !local.stale ? local : undefined;
    try {
      if (held) renewIfDue(repo, lease, held);
      else if (!local?.holder || !mayBeReplaced(repo, local)) giveBack(repo, lease);
      return true;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (held) warnIfExpired(repo, lease, held, messageOf(error));
      else if (!isHonoured(repo, lease)) forgetOwn(repo, lease);
      return false;
    }
  });
  return outcomes.every(Boolean);
}

/** `/clear` ends a session a moment before the new one starts. */
const mayBeReplaced = ({ runtime }: Repository, { holder }: LocalClaim): boolean =>
  runtime.now() - (holder?.endedAt ?? 0) < HEARTBEAT;

function renewIfDue(repo: Repository, lease: Lease, claim: LocalClaim): void {
  const now = repo.runtime.now();
  const length = repo.config.remoteClaims.lease;
  // Renew after a third of the lease's length, which leaves time for many tries.
  if (Math.abs(now + length - lease.expiresAt) < length / 3) return;
  const renewed = leaseFor(repo, claim);
  const standing = renewLease(repo, renewed);
  if (standing?.token === lease.token) saveOwn(repo, renewed);
  else {
    const taker = standing && `${quoted(standing.holderName)} on ${quoted(standing.host)} has taken the lease`;
    lapse(repo, claim, taker ?? "the lease was removed from the remote");
    forgetOwn(repo, lease);
  }
}

function warnIfExpired(repo: Repository, { name, token, expiresAt }: Lease, { holder }: LocalClaim, why: string): void {
  if (!holder || repo.runtime.now() <= expiresAt || !isFirstMention(repo, holder.id, `${token} ${expiresAt}`)) return;
  const text = `cotenant: your lease ${quoted(name)} has lapsed on the remote, so another machine may take it. Renewing it failed: ${quoted(why, 200)}.`;
  sendNotice(repo, holder.id, { text, toPerson: true });
}
