import path from "node:path";
import { lstat, namesIn, readTextIfAny } from "../paths.ts";
import type { Runtime } from "../runtime.ts";
import type { Git } from "./run.ts";
import { gitOf, refValue, usesReftable } from "./trees.ts";

/** Every local branch's tip, by its short name. */
export function branchesOf(runtime: Runtime, commonDir: string): Map<string, string> {
  const rows = usesReftable(commonDir)
    ? gitOf(runtime, commonDir).text(["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads"])
    : [readTextIfAny(path.join(commonDir, "packed-refs")), ...looseRows(commonDir, "refs/heads")].join("\n");
  return new Map(
    [...rows.matchAll(/^([0-9a-f]{40,}) refs\/heads\/(.+)$/gm)].map(([, tip = "", name = ""]) => [name, tip]),
  );
}

function looseRows(commonDir: string, ref: string): string[] {
  const file = path.join(commonDir, ref);
  if (lstat(file)?.isDirectory()) return namesIn(file).flatMap((name) => looseRows(commonDir, `${ref}/${name}`));
  return ref.endsWith(".lock") ? [] : [`${readTextIfAny(file)?.trim()} ${ref}`];
}

export interface DefaultBranch {
  readonly name: string;
  /** The remote whose default it is. Absent when there is none to go by. */
  readonly remote?: string;
  /** The full refs that exist for it here: the remote-tracking one, then the local one. */
  readonly refs: readonly string[];
}

export const remotesIn = (commonDir: string): string[] =>
  [...(readTextIfAny(path.join(commonDir, "config")) ?? "").matchAll(/^\s*\[remote "(.+)"\]/gm)].map(
    ([, name = ""]) => name,
  );

/** `origin`, or else the first. */
export const mainRemote = (remotes: readonly string[]): string | undefined =>
  remotes.includes("origin") ? "origin" : remotes[0];

/** The default branch as last fetched. It asks no remote. */
export function defaultBranch(runtime: Runtime, commonDir: string): DefaultBranch | undefined {
  const remote = mainRemote(remotesIn(commonDir));
  const named = remote === undefined ? undefined : remoteHead(runtime, commonDir, remote);
  const firstOf = (names: readonly string[]): DefaultBranch | undefined =>
    names
      .map((name) => {
        const refs = [...(remote === undefined ? [] : [`refs/remotes/${remote}/${name}`]), `refs/heads/${name}`];
        return { name, remote, refs: refs.filter((ref) => refValue(runtime, commonDir, ref) !== undefined) };
      })
      .find(({ refs }) => refs.length > 0);
  return firstOf([...(named ? [named] : []), ...USUAL_NAMES]) ?? firstOf(foundingBranches(runtime, commonDir));
}

const USUAL_NAMES = ["main", "master", "trunk", "develop"];

/** The branch that the repository began on, for as long as its reflog goes back that far. */
const foundingBranches = (runtime: Runtime, commonDir: string): string[] =>
  [...branchesOf(runtime, commonDir).keys()].filter((name) =>
    /^.*\t(commit \(initial\)|clone):/.test(readTextIfAny(path.join(commonDir, "logs/refs/heads", name)) ?? ""),
  );

function remoteHead(runtime: Runtime, commonDir: string, remote: string): string | undefined {
  const prefix = `refs/remotes/${remote}/`;
  const target = usesReftable(commonDir)
    ? gitOf(runtime, commonDir).ask(["symbolic-ref", "-q", `${prefix}HEAD`])
    : readTextIfAny(path.join(commonDir, prefix, "HEAD"))
        ?.trim()
        .replace("ref: ", "");
  return target?.startsWith(prefix) ? target.slice(prefix.length) : undefined;
}

export interface RemoteBranch {
  readonly remote: string;
  readonly branch: string;
}

/** The branch of a remote that a local one pulls from. */
export function upstreamOf(git: Git, branch: string): RemoteBranch | undefined {
  const remote = git.ask(["config", `branch.${branch}.remote`]);
  const ref = remote && git.ask(["config", `branch.${branch}.merge`]);
  return remote && remote !== "." && ref ? { remote, branch: ref.replace(/^refs\/heads\//, "") } : undefined;
}

/** The parts of a name such as `origin/main`. A remote's own name may have a slash in it too. */
export function remoteBranchNamed(name: string, remotes: readonly string[]): RemoteBranch | undefined {
  const remote = remotes.findLast((each) => name.startsWith(`${each}/`));
  return remote === undefined ? undefined : { remote, branch: name.slice(remote.length + 1) };
}
