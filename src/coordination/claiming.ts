// Taking and releasing a claim. The network is used only for a name that is, or is to be, a lease.

import path from "node:path";
import { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { isRepository, type Repository, type Scope } from "../store/repository.ts";
import { unique } from "../system/collections.ts";
import { UserError } from "../system/errors.ts";
import { RemoteError, UnconfirmedError } from "../system/git/remote-records.ts";
import { Git } from "../system/git/run.ts";
import { currentTree, treeAt } from "../system/git/trees.ts";
import { freshId } from "../system/hash.ts";
import { canonicalEntry, isWithin, relativeTo } from "../system/paths.ts";
import { fromGitBash } from "../system/platform/git-bash.ts";
import { maskSecrets } from "../system/secrets.ts";
import { printable, quoted, shown } from "../system/text.ts";
import { duration } from "../system/time.ts";
import { type Claim, type ClaimTerms, THE_PERSON } from "./claim.ts";
import { startKeeper } from "./leases/keeper.ts";
import { asClaim, isHonoured, type Lease, lastView, leaseFor, ownLeases, saveOwn } from "./leases/lease.ts";
import { fetchLeases, giveBack, pushLease } from "./leases/remote.ts";
import {
  baseOf,
  type ClaimRecord,
  claimIn,
  claimLock,
  clearStale,
  type LocalClaim,
  lapse,
  seenFrom,
} from "./local-claims.ts";
import { log } from "./log.ts";

export interface ClaimOutcome {
  readonly granted: boolean;
  /** The caller's claim if it was granted, else the other holder's. */
  readonly claim: Claim;
}

export interface ReleaseOutcome {
  readonly released: boolean;
  /** The claim that was released, or that is somebody else's. Absent if nobody held the name. */
  readonly claim?: Claim;
}

export interface ReleaseOptions {
  /** Look on the remote too. A lease taken in this clone is given back without it. */
  readonly remote?: boolean;
  /** Release it even if it is somebody else's. */
  readonly force?: boolean;
}

/** A try is repeated when another claimant takes and releases the name during that try. */
const TRIES = 50;

/**
 * A session may claim its own name again, to add to its terms. The person may not: two terminals or scripts of theirs
 * cannot be told apart, and only one may win.
 */
export function claim({ scope }: Sessions, caller: Session | undefined, request: ClaimRequest): ClaimOutcome {
  const terms = termsOf(scope, request);
  const lock = claimLock(scope, terms.name);
  if (caller && !new Sessions(scope).isActive(caller)) {
    throw new UserError(`the session ${quoted(caller.name)} has stopped, so it cannot hold a claim`);
  }
  for (let tries = 0; tries < TRIES; tries++) {
    const held = currentClaim(scope, terms.name);
    if (held && !(caller && held.holder?.id === caller.id)) return { granted: false, claim: seenFrom(scope, held) };
    const token = held?.token ?? freshId();
    const record: ClaimRecord = {
      ...(held ? extended(held.record, terms) : terms),
      session: caller?.id,
      process: caller?.process,
      base: baseOf(scope),
      remote: Boolean(request.remote || held?.record.remote),
    };
    const lease = record.remote
      ? takeLease(repositoryOf(scope), { token, record, holder: caller })
      : foreignLease(scope, terms.name);
    if (lease && lease.token !== token) return { granted: false, claim: asClaim(lease) };
    const granted = held ? lock.update(token, record) : lock.take(token, record);
    // Even if the local claim went to somebody else: the keeper then removes the lease from the remote.
    if (lease) handToKeeper(repositoryOf(scope), lease);
    if (!granted) continue;
    log(scope, "claim", caller, `claimed ${quoted(terms.name)}`);
    return { granted, claim: { ...seenFrom(scope, { record, holder: caller }), expiresAt: lease?.expiresAt } };
  }
  throw new UserError(`the claim ${quoted(terms.name)} cannot be read`, "A newer cotenant may have made it.");
}

export function release(
  { scope }: Sessions,
  caller: Session | undefined,
  written: string,
  { remote, force }: ReleaseOptions = {},
): ReleaseOutcome {
  const name = claimName(written);
  const held = currentClaim(scope, name);
  if (!held) return releaseLease(scope, name, { remote, force });
  const claim = seenFrom(scope, held);
  if (held.holder?.id === caller?.id) {
    if (held.lock.release(held.token)) log(scope, "claim", caller, `released ${quoted(name)}`);
  } else if (force) lapse(scope, held, `${caller ? quoted(caller.name) : THE_PERSON} released it`);
  else return { released: false, claim };
  returnLeases(scope, name);
  return { released: true, claim };
}

/** Sessions are read anew, since the holder may have started after this process listed them. */
function currentClaim(scope: Scope, name: string): LocalClaim | undefined {
  const found = claimIn(new Sessions(scope), claimLock(scope, name));
  if (found?.stale) clearStale(scope, found);
  return found?.stale ? undefined : found;
}

const extended = (earlier: ClaimTerms, terms: ClaimTerms): ClaimTerms => ({
  name: earlier.name,
  at: earlier.at,
  note: terms.note ?? earlier.note,
  branch: terms.branch ?? earlier.branch,
  paths: unique([...earlier.paths, ...terms.paths]),
});

function repositoryOf(scope: Scope): Repository {
  if (isRepository(scope)) return scope;
  throw new UserError("a workspace has no remote", "Run this inside one of its repositories.");
}

function takeLease(repo: Repository, wanted: Pick<LocalClaim, "token" | "record" | "holder">): Lease {
  // A lease left by a dead session of this clone would block the name until it expired.
  for (const lease of leftBehind(repo, wanted.record.name)) giveBack(repo, lease);
  const lease = leaseFor(repo, wanted);
  try {
    return pushLease(repo, lease);
  } catch (error) {
    // The push may have succeeded. That lease would have no claim, so the keeper must remove it.
    if (error instanceof UnconfirmedError) handToKeeper(repo, lease);
    throw error;
  }
}

/** This clone's leases on the name whose claim has ended. */
const leftBehind = (repo: Repository, name: string): Lease[] =>
  ownLeases(repo).filter((lease) => lease.name === name && lease.token !== currentClaim(repo, name)?.token);

function handToKeeper(repo: Repository, lease: Lease): void {
  saveOwn(repo, lease);
  startKeeper(repo, 0);
}

/** Another clone's lease on the name, if one was seen earlier and the remote does not say that it has ended. */
function foreignLease(scope: Scope, name: string): Lease | undefined {
  if (!isRepository(scope)) return undefined;
  const own = ownLeases(scope).map(({ token }) => token);
  const isRival = (lease: Lease): boolean => lease.name === name && !own.includes(lease.token);
  const seen = lastView(scope).find(({ lease }) => isRival(lease))?.lease;
  try {
    return seen && fetchLeases(scope).find(isRival);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return seen && isHonoured(scope, seen) ? seen : undefined;
  }
}

/** For a name that nobody holds in this clone. */
function releaseLease(scope: Scope, name: string, { remote, force }: ReleaseOptions): ReleaseOutcome {
  returnLeases(scope, name);
  const lease = remote
    ? fetchLeases(repositoryOf(scope)).find((lease) => lease.name === name)
    : foreignLease(scope, name);
  if (!lease) return { released: false };
  if (force) giveBack(repositoryOf(scope), lease);
  return { released: Boolean(force), claim: asClaim(lease) };
}

function returnLeases(scope: Scope, name: string): void {
  if (!isRepository(scope)) return;
  for (const lease of leftBehind(scope, name)) {
    try {
      giveBack(scope, lease);
    } catch (error) {
      if (!(error instanceof RemoteError)) throw error;
      const left = duration(lease.expiresAt + scope.config.remoteClaims.skew - scope.runtime.now());
      const hint = `The lease is given back when the remote answers again, and otherwise ends in ${left}.`;
      throw new UserError(`${quoted(name)} is released in this clone, but ${error.message}`, hint);
    }
  }
}

// Checks what a claimant asks for, and spells it the one way that it is stored.

export interface ClaimRequest {
  readonly name: string;
  readonly note?: string;
  /** Files, folders or globs: absolute, or from the runtime's folder. */
  readonly paths?: readonly string[];
  readonly branch?: string;
  readonly remote?: boolean;
}

const LONGEST_NAME = 200;
const LONGEST_NOTE = 500;
const LONGEST_PATH = 1000;

function claimName(written: string): string {
  const name = written.trim().normalize("NFC");
  if (name === "") throw new UserError("a claim needs a name", "For example: cotenant claim db-schema");
  if (name.length > LONGEST_NAME) {
    throw new UserError(`a claim's name has at most ${LONGEST_NAME} characters`, "Put the rest in its note.");
  }
  return name;
}

function termsOf(scope: Scope, { name, note, paths = [], branch }: ClaimRequest): ClaimTerms {
  return {
    name: claimName(name),
    note: note?.trim() ? printable(maskSecrets(note.trim()), LONGEST_NOTE) : undefined,
    paths: unique(paths.map((written) => fromRoot(scope, written))),
    branch: branch === undefined ? undefined : branchName(scope, branch),
    at: scope.runtime.now(),
  };
}

function fromRoot(scope: Scope, written: string): string {
  if (written === "" || written.length > LONGEST_PATH)
    throw new UserError(`${quoted(written)} is not a path or a glob`);
  const { cwd, env } = scope.runtime;
  const file = canonicalEntry(path.resolve(cwd, fromGitBash(written)));
  const here = currentTree({ cwd, env });
  // A path in another tree of the repository names the same file.
  const there = treeAt(file, env);
  const root = (here && there?.commonDir === here.commonDir ? there : here)?.root ?? baseOf(scope);
  if (isWithin(file, root) || (scope.workspace && isWithin(file, scope.workspace))) {
    return relativeTo(isWithin(file, root) ? root : baseOf(scope), file) || ".";
  }
  throw new UserError(`${shown(written)} is outside ${shown(root)}`, "Claim paths inside the repository.");
}

function branchName({ runtime }: Scope, written: string): string {
  const branch = written.replace(/^refs\/heads\//, "");
  const isValid = new Git(runtime, runtime.cwd).ask(["check-ref-format", `refs/heads/${branch}`]) !== undefined;
  if (!isValid || branch.length > LONGEST_PATH) throw new UserError(`${quoted(written)} cannot be a branch's name`);
  return branch;
}
