// Small records kept as refs on a remote, each the message of a commit with no files and no parent.
// Git runs in the user's repository, so that its credentials, proxies and URL rewrites apply. It gets an object folder
// of its own and a URL in place of the remote's name, so it leaves no object, ref or FETCH_HEAD there.

import { UserError } from "../errors.ts";
import { DeadlineError, type Runtime } from "../runtime.ts";
import { maskSecrets } from "../secrets.ts";
import { printable, shown } from "../text.ts";
import { SECOND } from "../time.ts";
import { listRemote, remoteGit } from "./remote.ts";
import { type Git, GitError, type GitResult } from "./run.ts";
import { withScratchObjects } from "./scratch.ts";

export class RemoteError extends UserError {}

/** The remote went away during a push, which may or may not have landed. */
export class UnconfirmedError extends RemoteError {}

const TIMEOUT = 20 * SECOND;
const LEAVE_NO_TRACE = ["--no-tags", "--no-prune", "--no-write-fetch-head", "--no-write-commit-graph", "--no-auto-gc"];
const AUTHOR = "cotenant <cotenant@localhost>";

/** `isName` says that `remote` must be one of the repository's remotes, and may not be taken for a path. */
export function withRemoteRecords<T>(
  { runtime, commonDir }: { readonly runtime: Runtime; readonly commonDir: string },
  remote: string,
  isName: boolean,
  use: (records: RemoteRecords) => T,
): T {
  const git = remoteGit(runtime, commonDir);
  const title = shown(maskSecrets(remote));
  // Records are read from the push URL too, since in a fork the fetch URL may be another repository.
  const url = git.ask(["remote", "get-url", "--push", "--", remote]) ?? (isName ? undefined : remote);
  if (url === undefined) {
    const hint = 'Add it with `git remote add`, or name another under "remoteClaims" in the config.';
    throw new UserError(`this repository has no remote called ${title}`, hint);
  }
  return withScratchObjects(git, commonDir, (scratch) => use(new RemoteRecords(scratch, url, title)));
}

export class RemoteRecords {
  constructor(
    private readonly git: Git,
    private readonly url: string,
    private readonly title: string,
  ) {}

  /** The id of each ref whose name starts with `prefix`. */
  list(prefix: string): Map<string, string> {
    const answer = listRemote(this.git, this.url, [`${prefix}*`], { timeout: TIMEOUT });
    if ("failure" in answer) throw new RemoteError(`the remote ${this.title} could not be reached: ${answer.failure}`);
    return new Map([...answer.refs].filter(([ref]) => ref.startsWith(prefix) && !ref.endsWith("^{}")));
  }

  /** The text for each id. Undefined if one of the refs has moved since it was listed. */
  read(refs: ReadonlyMap<string, string>): Map<string, string> | undefined {
    if (refs.size === 0) return new Map();
    const fetch = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-recurse-submodules"];
    this.ask([...fetch, ...LEAVE_NO_TRACE, "--", this.url, ...refs.keys()]);
    const texts = new Map<string, string>();
    for (const id of refs.values()) {
      const object = this.git.ask(["cat-file", "-p", id]);
      if (object === undefined) return undefined;
      texts.set(id, object.slice(object.indexOf("\n\n") + 2));
    }
    return texts;
  }

  /**
   * Puts `text` there, or with none deletes the ref, if the ref is still at `expected` (undefined: absent).
   * Returns the new id, "" after a deletion, and undefined if somebody else came first.
   */
  swap(ref: string, expected: string | undefined, text?: string): string | undefined {
    const id = text === undefined ? "" : this.commitOf(text);
    const push = ["push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
    const lease = `--force-with-lease=${ref}:${expected ?? ""}`;
    const answer = unconfirmed(() => this.ask([...push, lease, "--", this.url, `${id}:${ref}`]));
    if (answer.status === 0) return id;
    // A lost race, a lost reply and a server that refuses the ref all look alike. The ref itself tells them apart.
    const found = unconfirmed(() => this.list(ref).get(ref));
    if ((found ?? "") === id) return id;
    if (found !== expected || answer.stdout.includes("(stale info)")) return undefined;
    const rejection = /^!\t[^\t]*\t(.*)/m.exec(answer.stdout.toString())?.[1];
    const why = printable(maskSecrets(rejection ?? answer.stderr.trim()), 300);
    throw new RemoteError(`the remote ${this.title} did not accept ${ref}: ${why}`);
  }

  private commitOf(text: string): string {
    const store = (type: string, input: string): string =>
      this.git.text(["hash-object", "-w", "-t", type, "--stdin"], { input });
    const stamp = `${AUTHOR} ${Math.floor(this.git.runtime.now() / SECOND)} +0000`;
    return store("commit", `tree ${store("tree", "")}\nauthor ${stamp}\ncommitter ${stamp}\n\n${text}\n`);
  }

  private ask(args: readonly string[]): GitResult {
    try {
      return this.git.run(args, { timeout: TIMEOUT });
    } catch (error) {
      if (error instanceof DeadlineError) throw new RemoteError(`the remote ${this.title} did not answer in time`);
      // A connection that breaks can end git with a signal.
      throw error instanceof GitError ? new RemoteError(`the remote ${this.title} went away: ${error.message}`) : error;
    }
  }
}

function unconfirmed<T>(step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw error instanceof RemoteError ? new UnconfirmedError(error.message) : error;
  }
}
