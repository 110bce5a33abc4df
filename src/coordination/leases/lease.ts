// A claim across machines, and what this clone remembers of them. Nothing here uses the network.
import { hostname } from "node:os";
import type { Repository } from "../../store/repository.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { State } from "../../system/state/state.ts";
import { type Claim, type ClaimTerms, THE_PERSON } from "../claim.ts";
import type { LocalClaim } from "../local-claims.ts";

/** These fields are all that is pushed to the remote. */
export interface Lease extends ClaimTerms {
  /** The token of the claim in its holder's clone. */
  readonly token: string;
  readonly holderName: string;
  readonly host: string;
  /** By its holder's clock. */
  readonly expiresAt: number;
}

/** A lease with the commit that holds it. */
export interface LeaseCommit {
  readonly id: string;
  readonly lease: Lease;
}

export const LEASES = "leases";
const VIEW = "view.json";
const OWN = "own";

const hasLeaseFields = shapeOf<Lease>({
  name: "string",
  token: "string",
  holderName: "string",
  host: "string",
  paths: "array",
  at: "number",
  expiresAt: "number",
});

/** Strict, since anybody who can push may have written it. */
export const isLease = (record: unknown): record is Lease =>
  hasLeaseFields(record) &&
  [record.note ?? "", record.branch ?? "", ...record.paths].every(
    (text) => typeof text === "string" && text.length <= 1000,
  );

/** A `State` of its own: these records can be fetched again, so a damaged one must not make the guard refuse calls. */
const storeOf = ({ state }: Repository): State => new State(state.path(LEASES));

/** Others honour a lease for a while past its end, in case their clock runs ahead of its holder's. */
export const isHonoured = ({ runtime, config }: Repository, { expiresAt }: Lease): boolean =>
  runtime.now() <= expiresAt + config.remoteClaims.skew;

/** A lease for one of this clone's claims, with its full length from now. */
export function leaseFor(
  { runtime, config }: Repository,
  { token, record, holder }: Pick<LocalClaim, "token" | "record" | "holder">,
): Lease {
  const { name, note, paths, branch, at } = record;
  const expiresAt = runtime.now() + config.remoteClaims.lease;
  return { name, note, paths, branch, at, token, holderName: holder?.name ?? THE_PERSON, host: hostname(), expiresAt };
}

export function asClaim({ name, note, paths, branch, at, holderName, host, expiresAt }: Lease): Claim {
  return { name, note, paths, branch, at, holderName, host, expiresAt, remote: true };
}

/** The leases on the remote when it was last asked. */
export const lastView = (repo: Repository): readonly LeaseCommit[] =>
  storeOf(repo)
    .read(VIEW, shapeOf<{ posted: LeaseCommit[] }>({ posted: "array" }))
    ?.posted.filter((entry) => isLease(entry?.lease)) ?? [];

export function saveView(repo: Repository, posted: readonly LeaseCommit[]): void {
  if (posted.length > 0) storeOf(repo).write(VIEW, { posted });
  else storeOf(repo).remove(VIEW);
}

/** The leases that this clone has taken and not yet given back. */
export const ownLeases = (repo: Repository): Lease[] => storeOf(repo).readAll(OWN, isLease);

export const saveOwn = (repo: Repository, lease: Lease): void =>
  storeOf(repo).write(`${OWN}/${lease.token}.json`, lease);

export const forgetOwn = (repo: Repository, { token }: Lease): boolean => storeOf(repo).remove(`${OWN}/${token}.json`);
