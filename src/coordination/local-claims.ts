// The claims made in this repository or workspace. Each name has a lock, whose holder has the claim.
import path from "node:path";
import { sendNotice } from "../sessions/notices.ts";
import type { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { isRepository, type Scope } from "../store/repository.ts";
import { primaryTree } from "../system/git/trees.ts";
import { shortHash } from "../system/hash.ts";
import { relativeTo } from "../system/paths.ts";
import { livenessOf, type ProcessId } from "../system/platform/process.ts";
import { Lock } from "../system/state/lock.ts";
import { shapeOf } from "../system/state/shape.ts";
import { quoted } from "../system/text.ts";
import { type Claim, type ClaimTerms, THE_PERSON } from "./claim.ts";
import { log } from "./log.ts";

export interface ClaimRecord extends ClaimTerms {
  /** Absent for the person. */
  readonly session?: string;
  readonly process?: ProcessId;
  /** The folder that `paths` start at, which differs between the repositories of a workspace. */
  readonly base: string;
  readonly remote: boolean;
}

export interface LocalClaim {
  readonly lock: Lock<ClaimRecord>;
  readonly token: string;
  readonly record: ClaimRecord;
  readonly holder?: Session;
  /** Its holder is gone, so it binds nobody and waits to be cleared away. */
  readonly stale: boolean;
}

const CLAIMS = "claims";

const isClaimRecord = shapeOf<ClaimRecord>({ name: "string", paths: "array", at: "number", base: "string" });

export const claimLock = ({ registry }: Scope, name: string): Lock<ClaimRecord> =>
  new Lock(registry, `${CLAIMS}/${shortHash(name)}`, isClaimRecord);

export const claimLocks = ({ registry }: Scope): Lock<ClaimRecord>[] =>
  registry.list(CLAIMS).map((key) => new Lock(registry, `${CLAIMS}/${key}`, isClaimRecord));

export const localClaims = (sessions: Sessions): LocalClaim[] =>
  claimLocks(sessions.scope).flatMap((lock) => claimIn(sessions, lock) ?? []);

export function claimIn(sessions: Sessions, lock: Lock<ClaimRecord>): LocalClaim | undefined {
  const entry = lock.holder();
  if (!entry) return undefined;
  const { token, record } = entry;
  if (record.session === undefined) return { lock: lock, token, record, stale: false };
  const holder = sessions.holderOf(record.session);
  // Other sessions may have acted on the claim's end, so resuming the conversation does not bring the claim back.
  const diedSince = holder?.id === record.session && livenessOf(record.process) === "dead";
  return { lock: lock, token, record, holder, stale: !holder || !sessions.isActive(holder) || diedSince };
}

/** Ends a claim that its holder did not release, and notifies the holder. Of racing callers, one gets true. */
export function lapse(scope: Scope, { lock, token, record, holder }: LocalClaim, why: string): boolean {
  if (!lock.release(token)) return false;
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
