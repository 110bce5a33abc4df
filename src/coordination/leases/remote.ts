// The leases on the remote: one ref for each name, changed only by compare-and-swap.

import { isPlainRemoteName } from "../../config/needs-trust.ts";
import type { Repository } from "../../store/repository.ts";
import { orUndefined } from "../../system/errors.ts";
import { RemoteError, type RemoteRecords, withRemoteRecords } from "../../system/git/remote-records.ts";
import { shortHash } from "../../system/hash.ts";
import { quoted } from "../../system/text.ts";
import { isHonoured, isLease, type Lease, type LeaseCommit, lastView, saveView } from "./lease.ts";

const PREFIX = "refs/cotenant/claims/";

/** A try fails only when another clone has just changed the ref, so a few are enough. */
const TRIES = 6;

/** Readable in `git ls-remote`, and a valid ref on any file system whatever the name holds. */
function refOf(name: string): string {
  const slug = name.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return `${PREFIX}${slug.slice(0, 40)}-${shortHash(name)}`;
}

export function withLeaseRemote<T>(repo: Repository, use: (remote: LeaseRemote) => T): T {
  const { remote } = repo.config.remoteClaims;
  return withRemoteRecords(repo, remote, isPlainRemoteName(remote), (records) => use(new LeaseRemote(repo, records)));
}

export const fetchLeases = (repo: Repository): Lease[] => withLeaseRemote(repo, (remote) => remote.refresh());

class LeaseRemote {
  private refs: ReadonlyMap<string, string> = new Map();
  private posted: readonly LeaseCommit[];

  constructor(
    private readonly repo: Repository,
    private readonly records: RemoteRecords,
  ) {
    this.posted = lastView(repo);
  }

  /** Fetches the leases that are in force, and caches them for the hooks, which use no network. */
  refresh(): Lease[] {
    for (let tries = 0; tries < TRIES; tries++) {
      this.refs = this.records.list(PREFIX);
      const known = this.posted.filter(({ id, lease }) => this.refs.get(refOf(lease.name)) === id);
      const unread = new Map([...this.refs].filter(([, id]) => !known.some((entry) => entry.id === id)));
      const texts = this.records.read(unread);
      if (!texts) continue;
      const fetched = [...unread].flatMap(([ref, id]) => postedIn(ref, id, texts.get(id) ?? ""));
      return this.remember([...known, ...fetched]);
    }
    throw new RemoteError("the leases on the remote could not be fetched", "Try again in a moment.");
  }

  /** Pushes the lease unless another is in force under its name. Returns the lease that is there afterwards. */
  take(lease: Lease): Lease {
    const yields = (found?: Lease): boolean => !found || found.token === lease.token || !isHonoured(this.repo, found);
    return this.change(lease.name, yields, lease) ?? lease;
  }

  /** Extends the lease if it is still on the remote, expired or not. Returns the lease that is there afterwards. */
  renew(lease: Lease): Lease | undefined {
    return this.change(lease.name, (found) => found?.token === lease.token, lease);
  }

  giveBack({ name, token }: Lease): void {
    this.change(name, (found) => found?.token === token, undefined);
  }

  private change(name: string, may: (found?: Lease) => boolean, next: Lease | undefined): Lease | undefined {
    const ref = refOf(name);
    for (let tries = 0; tries < TRIES; tries++) {
      this.refresh();
      const found = this.posted.find(({ lease }) => lease.name === name)?.lease;
      if (!may(found)) return found;
      const id = this.records.swap(ref, this.refs.get(ref), next && JSON.stringify({ v: 1, ...next }));
      if (id === undefined) continue;
      const others = this.posted.filter(({ lease }) => lease.name !== name);
      this.remember(next ? [...others, { id, lease: next }] : others);
      return next;
    }
    throw new RemoteError(`the lease ${quoted(name)} keeps changing on the remote`, "Try again in a moment.");
  }

  private remember(posted: readonly LeaseCommit[]): Lease[] {
    this.posted = posted;
    const honoured = posted.filter(({ lease }) => isHonoured(this.repo, lease));
    saveView(this.repo, honoured);
    return honoured.map(({ lease }) => lease);
  }
}

/** Nothing for a ref that holds no lease, which leaves its name free. */
function postedIn(ref: string, id: string, text: string): LeaseCommit[] {
  const lease: unknown = orUndefined(() => JSON.parse(text));
  return isLease(lease) && refOf(lease.name) === ref ? [{ id, lease }] : [];
}
