// Git over the network. Nothing here may prompt: an agent's shell has nobody at it, and a chore no terminal.

import { endGroup } from "../process-group.ts";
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

const PATIENCE = 15 * SECOND;

/** In the primary tree, from which a remote's relative path is meant. */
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

/** The same in a process group of its own, so that the time limit also ends ssh or the helper that git started. */
export function listRemoteApart(
  git: Git,
  remote: string,
  patterns: readonly string[],
  timeLimit: number = PATIENCE,
): Promise<RemoteAnswer> {
  const child = git.start(listing(remote, patterns), {
    detached: process.platform !== "win32",
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const)
    child[name]?.setEncoding("utf8").on("data", (text) => (output[name] += text));
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      if (!endGroup(child.pid)) child.kill("SIGKILL");
      child.stdout?.destroy();
      child.stderr?.destroy();
      resolve(silence(timeLimit));
    }, timeLimit);
    const finish = (answer: RemoteAnswer): void => {
      clearTimeout(timer);
      resolve(answer);
    };
    child.on("error", ({ message }) => finish({ failure: message }));
    child.on("close", (status) => finish(answerIn({ status: status ?? 1, ...output })));
  });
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
