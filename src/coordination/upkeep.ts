// Keeps claims current. In a hook, whatever needs the network is left to the keeper's process.

import { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { isRepository, type Repository, type Scope } from "../store/repository.ts";
import { MINUTE, SECOND } from "../system/time.ts";
import { type Claim, heldClaims } from "./claims.ts";
import { hasKeeper, startKeeper } from "./leases/keeper.ts";
import { lastView, ownLeases } from "./leases/lease.ts";
import { fetchLeases } from "./leases/remote.ts";
import { clearStale, lapse, localClaims } from "./local-claims.ts";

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
