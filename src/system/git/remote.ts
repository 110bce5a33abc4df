// Git over the network. Nothing here may prompt, since agents and background tasks have nobody to answer.

import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../errors.ts";
import { killGroup } from "../process-group.ts";
import { DeadlineError, type Env, type Runtime } from "../runtime.ts";
import { maskSecrets } from "../secrets.ts";
import { printable } from "../text.ts";
import { duration, SECOND } from "../time.ts";
import { gitOf } from "./head.ts";
import { Git, type GitResult } from "./run.ts";
import { primaryTree } from "./trees.ts";

export interface RemoteRefs {
  /** By full name. One that the remote lacks is left out. */
  readonly refs: ReadonlyMap<string, string>;
  /** The ref that the remote's HEAD names, if HEAD was asked for. */
  readonly head?: string;
}

export type RemoteAnswer = RemoteRefs | { readonly failure: string };

const TIMEOUT = 15 * SECOND;

/** Git in the primary tree, since a remote's URL may be a path relative to that tree. */
export function checkoutGit(runtime: Runtime, commonDir: string): Git {
  const primary = primaryTree(commonDir);
  return primary ? new Git(runtime, primary.root) : gitOf(runtime, commonDir);
}

/** The user's own ssh command is kept. It only gains BatchMode, and only if it is OpenSSH. */
export function unattended(git: Git): Git {
  const { GIT_SSH_COMMAND, GIT_SSH } = git.runtime.env;
  const ssh = GIT_SSH_COMMAND || git.ask(["config", "core.sshCommand"]) || (GIT_SSH ? undefined : "ssh");
  const isOpenSsh = ssh !== undefined && /^["']?(\S*[\\/])?ssh(\.exe)?["']?(\s|$)/i.test(ssh);
  return git.with({ ...NO_PROMPT, ...(isOpenSsh ? { GIT_SSH_COMMAND: `${ssh} -o BatchMode=yes` } : {}) });
}

const NO_PROMPT: Env = { GIT_ASKPASS: "", SSH_ASKPASS: "", SSH_ASKPASS_REQUIRE: "never", GCM_INTERACTIVE: "never" };

export const remoteGit = (runtime: Runtime, commonDir: string): Git => unattended(checkoutGit(runtime, commonDir));

export const remotesOf = (git: Git): string[] => git.lines(["remote"]);

/** Where the remote's refs stand. It fetches nothing. `git` is a `remoteGit`. */
export function listRemote(git: Git, remote: string, patterns: readonly string[], timeLimit: number): RemoteAnswer {
  try {
    return answerIn(git.run(listing(remote, patterns), { timeout: timeLimit }));
  } catch (error) {
    if (error instanceof DeadlineError) return silence(timeLimit);
    throw error;
  }
}

/** Like `listRemote`, but in its own process group, so that the time limit also ends ssh or a remote helper. */
export async function listRemoteApart(
  git: Git,
  remote: string,
  patterns: readonly string[],
  timeLimit: number = TIMEOUT,
): Promise<RemoteAnswer> {
  const child = git.startInGroup(listing(remote, patterns));
  const finished = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]).then(
    ([[status], stdout, stderr]) => answerIn({ status: status ?? 1, stdout, stderr }),
    (error) => ({ failure: messageOf(error) }),
  );
  const answer = await Promise.race([finished, delay(timeLimit, undefined, { ref: false })]);
  if (answer) return answer;
  if (!killGroup(child.pid)) child.kill("SIGKILL");
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  return silence(timeLimit);
}

/** Brings one remote-tracking ref up to date, and touches no other ref. */
export function fetchBranch(git: Git, remote: string, branch: string): void {
  const only = ["--refmap=", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
  git.text(["fetch", "-q", ...only, "--", remote, `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`]);
}

const listing = (remote: string, patterns: readonly string[]): string[] => [
  ...["-c", "credential.interactive=false", "ls-remote", "--symref"],
  ...["--", remote, ...patterns],
];

const silence = (timeLimit: number): RemoteAnswer => ({ failure: `no answer in ${duration(timeLimit)}` });

function answerIn({ status, stdout, stderr }: Omit<GitResult, "stdout"> & { stdout: Buffer | string }): RemoteAnswer {
  const [complaint = ""] = stderr.trim().split("\n");
  if (status !== 0)
    return { failure: printable(maskSecrets(complaint).replace(/^fatal: /, "")) || "git ls-remote failed" };
  const rows = [...`${stdout}`.matchAll(/^([0-9a-f]{40,})\t(.+)$/gm)];
  const refs = new Map(rows.map(([, tip = "", ref = ""]) => [ref, tip]));
  return { refs, head: /^ref: (.+)\tHEAD$/m.exec(`${stdout}`)?.[1] };
}
