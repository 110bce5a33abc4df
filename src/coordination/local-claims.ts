// The claims made in this repository or workspace. Each name is a seat.
import path from "node:path";
import { sendNotice } from "../sessions/notices.ts";
import type { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { isRepository, type Scope } from "../store/repository.ts";
import { primaryTree } from "../system/git/trees.ts";
import { shortHash } from "../system/hash.ts";
import { relativeTo } from "../system/paths.ts";
import { livenessOf, type ProcessId } from "../system/process.ts";
import { Seat } from "../system/state/seat.ts";
import { shapeOf } from "../system/state/shape.ts";
import { quoted } from "../system/text.ts";
import { type Claim, type ClaimTerms, THE_PERSON } from "./claim.ts";
import { log } from "./log.ts";

export interface ClaimRecord extends ClaimTerms {
  /** Absent for the person. */
  readonly session?: string;
  readonly process?: ProcessId;
  /** The folder that `paths` start at, which in a workspace is not the same for all. */
  readonly base: string;
  readonly remote: boolean;
}

export interface LocalClaim {
  readonly seat: Seat<ClaimRecord>;
  readonly token: string;
  readonly record: ClaimRecord;
  readonly holder?: Session;
  /** Its holder is gone, so it binds nobody and waits to be cleared away. */
  readonly stale: boolean;
}

const CLAIMS = "claims";

const isClaimRecord = shapeOf<ClaimRecord>({ name: "string", paths: "array", at: "number", base: "string" });

export const seatFor = ({ registry }: Scope, name: string): Seat<ClaimRecord> =>
  new Seat(registry, `${CLAIMS}/${shortHash(name)}`, isClaimRecord);

export const claimSeats = ({ registry }: Scope): Seat<ClaimRecord>[] =>
  registry.list(CLAIMS).map((key) => new Seat(registry, `${CLAIMS}/${key}`, isClaimRecord));

export const localClaims = (sessions: Sessions): LocalClaim[] =>
  claimSeats(sessions.scope).flatMap((seat) => claimIn(sessions, seat) ?? []);

export function claimIn(sessions: Sessions, seat: Seat<ClaimRecord>): LocalClaim | undefined {
  const occupant = seat.occupant();
  if (!occupant) return undefined;
  const { token, record } = occupant;
  if (record.session === undefined) return { seat, token, record, stale: false };
  const holder = sessions.holderOf(record.session);
  // Others saw the claim end with the process, so a resume does not bring it back.
  const diedSince = holder?.id === record.session && livenessOf(record.process) === "dead";
  return { seat, token, record, holder, stale: !holder || !sessions.isActive(holder) || diedSince };
}

/** Ends a claim that its holder did not release, and leaves the holder word of it. True for the one caller that did. */
export function lapse(scope: Scope, { seat, token, record, holder }: LocalClaim, why: string): boolean {
  if (!seat.vacate(token)) return false;
  const text = `cotenant: your claim ${quoted(record.name)} has lapsed: ${why}. Claim it again before you rely on it.`;
  if (holder) sendNotice(scope, holder.id, { text });
  log(scope, "claim", holder, `the claim ${quoted(record.name)} lapsed: ${why}`);
  return true;
}

export const clearStale = (scope: Scope, claim: LocalClaim): boolean => lapse(scope, claim, "its session had stopped");

export const baseOf = (scope: Scope): string =>
  isRepository(scope) ? (primaryTree(scope.commonDir)?.root ?? scope.commonDir) : (scope.workspace ?? "");

/** The claim as it is seen from `scope`. Another repository's paths start with `..`, and its branch is left out. */
export function seenFrom(scope: Scope, { record, holder }: Pick<LocalClaim, "record" | "holder">): Claim {
  const { name, note, paths, branch, at, base, remote } = record;
  const claim = { name, note, paths, branch, at, holder, holderName: holder?.name ?? THE_PERSON, remote };
  if (!scope.workspace || base === baseOf(scope)) return claim;
  return {
    ...claim,
    paths: paths.map((claimed) => relativeTo(baseOf(scope), path.join(base, claimed)) || "."),
    branch: base === scope.workspace || !isRepository(scope) ? branch : undefined,
  };
}
