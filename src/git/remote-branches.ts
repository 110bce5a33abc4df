// What a remote has now. Unlike the rest of this folder it uses the network, so no hook calls it.
import { messageOf } from "../base/errors.ts";
import { DeadlineError } from "../base/runtime.ts";
import { type Git, GitError } from "./run.ts";

export interface RemoteBranches {
  /** Its default branch, if it names one that exists. */
  readonly head?: string;
  readonly tips: ReadonlyMap<string, string>;
}

export const remotesOf = (git: Git): string[] => git.lines(["remote"]);

/** `origin`, or else the first. */
export const mainRemote = (remotes: readonly string[]): string | undefined =>
  remotes.includes("origin") ? "origin" : remotes[0];

/** The branches, or why the remote could not be asked. */
export function askRemote(git: Git, remote: string, timeout: number): RemoteBranches | { readonly why: string } {
  try {
    const text = git.text(["ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*"], { timeout });
    const rows = [...text.matchAll(/^([0-9a-f]{40,})\trefs\/heads\/(.+)$/gm)];
    const tips = new Map(rows.map(([, tip = "", name = ""]) => [name, tip]));
    const head = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(text)?.[1];
    return { tips, head: head !== undefined && tips.has(head) ? head : undefined };
  } catch (error) {
    if (error instanceof GitError || error instanceof DeadlineError) return { why: messageOf(error) };
    throw error;
  }
}

/** Brings one remote-tracking ref up to date, and touches no other ref. */
export function fetchBranch(git: Git, remote: string, branch: string): void {
  const only = ["--refmap=", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
  git.text(["fetch", "-q", ...only, "--", remote, `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`]);
}
