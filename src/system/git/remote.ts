// Git over the network. Nothing here may prompt, since agents and background tasks have nobody to answer.

import { DeadlineError, type Env, type Runtime } from "../runtime.ts";
import { maskSecrets } from "../secrets.ts";
import { printable } from "../text.ts";
import { duration, SECOND } from "../time.ts";
import { Git, type GitOptions, type GitResult } from "./run.ts";
import { gitOf, primaryTree } from "./trees.ts";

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
export function listRemote(
  git: Git,
  remote: string,
  patterns: readonly string[],
  { timeout = TIMEOUT, ownGroup }: Pick<GitOptions, "timeout" | "ownGroup">,
): RemoteAnswer {
  const list = ["-c", "credential.interactive=false", "ls-remote", "--symref"];
  try {
    return answerIn(git.run([...list, "--", remote, ...patterns], { timeout, ownGroup }));
  } catch (error) {
    if (error instanceof DeadlineError) return { failure: `no answer in ${duration(timeout)}` };
    throw error;
  }
}

/** Brings one remote-tracking ref up to date, and touches no other ref. */
export function fetchBranch(git: Git, remote: string, branch: string): void {
  const only = ["--refmap=", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
  git.text(["fetch", "-q", ...only, "--", remote, `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`]);
}

function answerIn({ status, stdout, stderr }: GitResult): RemoteAnswer {
  const [complaint = ""] = stderr.trim().split("\n");
  if (status !== 0)
    return { failure: printable(maskSecrets(complaint).replace(/^fatal: /, "")) || "git ls-remote failed" };
  const rows = [...`${stdout}`.matchAll(/^([0-9a-f]{40,})\t(.+)$/gm)];
  const refs = new Map(rows.map(([, tip = "", ref = ""]) => [ref, tip]));
  return { refs, head: /^ref: (.+)\tHEAD$/m.exec(`${stdout}`)?.[1] };
}
