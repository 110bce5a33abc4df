// The leases on the remote: one ref for each name, changed only by compare-and-swap.

import { isPlainRemoteName } from "../../config/needs-trust.ts";
import type { Repository } from "../../store/repository.ts";
import { orUndefined } from "../../system/errors.ts";
import { RemoteError, type RemoteRecords, withRemoteRecords } from "../../system/git/remote-records.ts";
import { shortHash } from "../../system/hash.ts";
import { quoted } from "../../system/text.ts";
import { forgetOwn, isHonoured, isLease, type Lease, type LeaseCommit, lastView, saveView } from "./lease.ts";

const PREFIX = "refs/cotenant/claims/";

/** A try fails only when another clone has just changed the ref, so a few are enough. */
const TRIES = 6;

/** Readable in `git ls-remote`, and a valid ref on any file system whatever the name holds. */
function refOf(name: string): string {
  const slug = name.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return `${PREFIX}${slug.slice(0, 40)}-${shortHash(name)}`;
}

/** Fetches the leases that are in force, and caches them for the hooks, which use no network. */
export const fetchLeases = (repo: Repository): Lease[] =>
  withRecords(repo, (records) => remember(repo, readRemote(repo, records).posted));

/** Pushes the lease unless another is in force under its name. Returns the lease that is there afterwards. */
export function pushLease(repo: Repository, lease: Lease): Lease {
  const yields = (found?: Lease): boolean => !found || found.token === lease.token || !isHonoured(repo, found);
  return change(repo, lease.name, yields, lease) ?? lease;
}

/** Extends the lease if it is still on the remote, expired or not. Returns the lease that is there afterwards. */
export const renewLease = (repo: Repository, lease: Lease): Lease | undefined =>
  change(repo, lease.name, (found) => found?.token === lease.token, lease);

export function giveBack(repo: Repository, lease: Lease): void {
  change(repo, lease.name, (found) => found?.token === lease.token);
  forgetOwn(repo, lease);
}

function withRecords<T>(repo: Repository, use: (records: RemoteRecords) => T): T {
  const { remote } = repo.config.remoteClaims;
  return withRemoteRecords(repo, remote, isPlainRemoteName(remote), use);
}

function readRemote(repo: Repository, records: RemoteRecords): { refs: Map<string, string>; posted: LeaseCommit[] } {
  for (let tries = 0; tries < TRIES; tries++) {
    const refs = records.list(PREFIX);
    const known = lastView(repo).filter(({ id, lease }) => refs.get(refOf(lease.name)) === id);
    const unread = new Map([...refs].filter(([, id]) => !known.some((entry) => entry.id === id)));
    const texts = records.read(unread);
    if (!texts) continue;
    const fetched = [...unread].flatMap(([ref, id]) => postedIn(ref, id, texts.get(id) ?? ""));
    return { refs, posted: [...known, ...fetched] };
  }
  throw new RemoteError("the leases on the remote could not be fetched", "Try again in a moment.");
}

/** Without `next`, the lease is removed. */
function change(repo: Repository, name: string, may: (found?: Lease) => boolean, next?: Lease): Lease | undefined {
  const ref = refOf(name);
  return withRecords(repo, (records) => {
    for (let tries = 0; tries < TRIES; tries++) {
      const { refs, posted } = readRemote(repo, records);
      remember(repo, posted);
      const found = posted.find(({ lease }) => lease.name === name)?.lease;
      if (!may(found)) return found;
      const id = records.swap(ref, refs.get(ref), next && JSON.stringify({ v: 1, ...next }));
      if (id === undefined) continue;
      const others = posted.filter(({ lease }) => lease.name !== name);
      remember(repo, next ? [...others, { id, lease: next }] : others);
      return next;
    }
    throw new RemoteError(`the lease ${quoted(name)} keeps changing on the remote`, "Try again in a moment.");
  });
}

function remember(repo: Repository, posted: readonly LeaseCommit[]): Lease[] {
  const honoured = posted.filter(({ lease }) => isHonoured(repo, lease));
  saveView(repo, honoured);
  return honoured.map(({ lease }) => lease);
}

/** Nothing for a ref that holds no lease, which leaves its name free. */
function postedIn(ref: string, id: string, text: string): LeaseCommit[] {
  const lease: unknown = orUndefined(() => JSON.parse(text));
  return isLease(lease) && refOf(lease.name) === ref ? [{ id, lease }] : [];
}
