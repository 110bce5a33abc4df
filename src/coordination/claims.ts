// Claims tell sessions who is working on what, and forbid nothing. The layers above import them from here.

import type { Sessions } from "../sessions/registry.ts";
import { isRepository } from "../store/repository.ts";
import type { Claim } from "./claim.ts";
import { asClaim, isHonoured, lastView, ownLeases } from "./leases/lease.ts";
import { claimLocks, clearStale, localClaims, seenFrom } from "./local-claims.ts";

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
