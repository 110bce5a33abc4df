// Renews this clone's leases while their holders live, and gives them back afterwards. A silent holder fires no hook,
// so this is a process of its own: one for each repository, which ends with the last lease.

import { isFirstMention, sendNotice } from "../../sessions/notices.ts";
import { Sessions } from "../../sessions/registry.ts";
import { openRepository, type Repository } from "../../store/repository.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { freshId } from "../../system/hash.ts";
import { delay } from "../../system/pause.ts";
import { identifyProcess } from "../../system/process.ts";
import { startIfDue } from "../../system/state/background.ts";
import type { Seat } from "../../system/state/seat.ts";
import { quoted } from "../../system/text.ts";
import { claimIn, type LocalClaim, lapse, seatFor } from "../local-claims.ts";
import { evictAbandoned, HEARTBEAT, type HeldByProcess, isAbandoned, processSeat } from "../occupancy.ts";
import { withBoard } from "./board.ts";
import { forgetOwn, isHonoured, LEASES, type Lease, leaseFor, ownLeases, saveOwn } from "./lease.ts";

/** The hidden command that runs `keepLeases`. */
export const KEEPER_COMMAND = "keep-leases";

const keeperSeat = ({ state }: Repository): Seat<HeldByProcess> => processSeat(state, `${LEASES}/keeper`);

/** A keeper that finds another at work only refreshes the view. */
export function startKeeper({ state, runtime, commonDir }: Repository, every: number): void {
  startIfDue(state, runtime, { name: LEASES, every, cwd: commonDir, args: [KEEPER_COMMAND] });
}

export function hasKeeper(repo: Repository): boolean {
  const occupant = keeperSeat(repo).occupant();
  return occupant !== undefined && !isAbandoned(occupant, repo.runtime.now());
}

export async function keepLeases(repo: Repository): Promise<void> {
  const { runtime, commonDir, config } = repo;
  const seat = keeperSeat(repo);
  const token = freshId();
  const record = { process: identifyProcess(process.pid) };
  evictAbandoned(seat, runtime.now());
  // The outer loop catches a lease that was taken just as this keeper left, whose own keeper found the seat full.
  while (ownLeases(repo).length > 0 && seat.take(token, record)) {
    while (ownLeases(repo).length > 0 && seat.occupant()?.token === token) {
      seat.beat(token, runtime.now());
      const current = openRepository(runtime, commonDir);
      if (current.state.root !== repo.state.root) return;
      const reached = tendLeases(current);
      await delay(Math.min(config.remoteClaims.lease / 6, reached ? HEARTBEAT : 6 * HEARTBEAT));
    }
    seat.vacate(token);
  }
}

/** One round over this clone's leases. False if the remote failed. */
export function tendLeases(repo: Repository): boolean {
  const sessions = new Sessions(repo);
  const outcomes = ownLeases(repo).map((lease) => {
    const local = claimIn(sessions, seatFor(repo, lease.name));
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

export function giveBack(repo: Repository, lease: Lease): void {
  withBoard(repo, (board) => board.giveBack(lease));
  forgetOwn(repo, lease);
}

/** `/clear` ends a session a moment before its heir arrives. */
const mayBeReplaced = ({ runtime }: Repository, { holder }: LocalClaim): boolean =>
  runtime.now() - (holder?.endedAt ?? 0) < HEARTBEAT;

function renewIfDue(repo: Repository, lease: Lease, claim: LocalClaim): void {
  const now = repo.runtime.now();
  const length = repo.config.remoteClaims.lease;
  // A third of the way through, which leaves time for many tries.
  if (Math.abs(now + length - lease.expiresAt) < length / 3) return;
  const renewed = leaseFor(repo, claim);
  const standing = withBoard(repo, (board) => board.renew(renewed));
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
