// Claims tell sessions who is working on what, and forbid nothing. The layers above import them from here.
// In a hook, whatever needs the network is left to the keeper's process.

import { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { isRepository, type Repository, type Scope } from "../store/repository.ts";
import { MINUTE, SECOND } from "../system/time.ts";
import type { Claim } from "./claim.ts";
import { hasKeeper, startKeeper } from "./leases/keeper.ts";
import { asClaim, isHonoured, lastView, ownLeases } from "./leases/lease.ts";
import { fetchLeases } from "./leases/remote.ts";
import { claimLocks, clearStale, lapse, localClaims, seenFrom } from "./local-claims.ts";

export { type Claim, claimAsJson, claimCovers, describeClaim } from "./claim.ts";
export { claim, release } from "./claiming.ts";

/** This clone's claims and the leases last seen on the remote, oldest first. It changes nothing and uses no network. */
export function heldClaims(sessions: Sessions): Claim[] {
  const { scope } = sessions;
  const local = localClaims(sessions).filter(({ stale }) => !stale);
  const seen = isRepository(scope) ? lastView(scope).filter(({ lease }) => isHonoured(scope, lease)) : [];
  const own = isRepository(scope) && seen.length > 0 ? ownLeases(scope) : [];
  const isOwn = (token: string): boolean => [...local, ...own].some((held) => held.token === token);
  return [
    ...local.map((held) => ({
      ...seenFrom(scope, held),
      expiresAt: own.find(({ token }) => token === held.token)?.expiresAt,
    })),
    ...seen.filter(({ lease }) => !isOwn(lease.token)).map(({ lease }) => asClaim(lease)),
  ].sort((a, b) => a.at - b.at);
}

/** Clears away the claims of holders that are gone, who are told if they return. Returns how many. */
export function collectStaleClaims(sessions: Sessions): number {
  for (const lock of claimLocks(sessions.scope)) lock.sweep();
  return localClaims(sessions).filter((held) => held.stale && clearStale(sessions.scope, held)).length;
}

const REFRESH_EVERY = 3 * MINUTE;
const RESTART_EVERY = 10 * SECOND;

/** Tells a session that has come back of the claims that ended meanwhile, and keeps leases renewed and in view. */
export function refreshClaims(sessions: Sessions, session: Session): void {
  for (const held of localClaims(sessions)) {
    if (held.stale && held.holder?.id === session.id) clearStale(sessions.scope, held);
  }
  wakeKeeper(sessions.scope);
}

/**
 * For a session's end, before or after it is marked as ended. Not for `/clear`, where the new session takes the
 * claims over. The claims of a subagent or a spawned client pass to its parent, if the parent is still active.
 */
export function releaseClaimsOf(sessions: Sessions, session: Session): void {
  const parent = session.parent === undefined ? undefined : sessions.holderOf(session.parent);
  if (parent && sessions.isActive(parent)) return;
  for (const held of localClaims(sessions)) {
    if (held.holder?.id === session.id) lapse(sessions.scope, held, "its session had ended");
  }
  wakeKeeper(sessions.scope);
}

/** Asks the remote for its leases, and caches them for `heldClaims`. Throws `UserError` if it does not answer. */
export function remoteLeases(repo: Repository): Claim[] {
  fetchLeases(repo);
  return heldClaims(new Sessions(repo)).filter(({ remote }) => remote);
}

function wakeKeeper(scope: Scope): void {
  if (!isRepository(scope)) return;
  const holdsLeases = ownLeases(scope).length > 0;
  if (holdsLeases && !hasKeeper(scope)) startKeeper(scope, RESTART_EVERY);
  else if (holdsLeases || scope.config.remoteClaims.watch || lastView(scope).length > 0) {
    startKeeper(scope, REFRESH_EVERY);
  }
}
