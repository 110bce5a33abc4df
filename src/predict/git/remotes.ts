// What is known of a remote. A remote in a folder is read directly. Any other is taken to be as last fetched.

import path from "node:path";
import { fileURLToPath } from "node:url";
import { cached, unique } from "../../system/collections.ts";
import { wordOf } from "../shell/words.ts";
import { followedBy, mapped, type Refspec, refspecOf } from "./refspecs.ts";
import type { GitRun } from "./run.ts";

export interface Remote {
  readonly name: string;
  /** The remote's refs, by the full names that they have on the remote. */
  readonly refs: Map<string, string>;
  /** `refs` was read from the remote just now, and not taken from the last fetch. */
  readonly seen: boolean;
  /** It is this very repository. */
  readonly self: boolean;
}

export function configuredRefspecs(git: GitRun, remote: string, way: "fetch" | "push"): Refspec[] {
  const settings = git.settings().filter(({ key }) => key === `remote.${remote}.${way}`);
  return settings.flatMap(({ value }) => (value && !value.startsWith("^") ? [refspecOf(value)] : []));
}

export const remoteNames = (git: GitRun): string[] =>
  unique(git.settings().flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []));

/** The local ref that follows a ref of a remote. */
export function trackingRef(git: GitRun, remote: string, ref: string): string | undefined {
  if (remote === ".") return ref;
  const targets = configuredRefspecs(git, remote, "fetch").map(
    ({ source, target }) => target && mapped(ref, source, target),
  );
  return targets.find(Boolean);
}

export function upstreamOf(
  git: GitRun,
  branch: string,
): { remote: string; ref: string; tracking?: string } | undefined {
  const remote = git.setting(`branch.${branch}.remote`);
  const ref = remote && git.setting(`branch.${branch}.merge`);
  return remote && ref ? { remote, ref, tracking: trackingRef(git, remote, ref) } : undefined;
}

/** Makes a branch follow the ref that it starts from, if that is a remote's or `always` is set. */
export function track(git: GitRun, branch: string, start: string | undefined, always = false): void {
  const [, remote, name] = /^refs\/remotes\/([^/]+)\/(.+)$/.exec(start ?? "") ?? [];
  if (remote) git.repository.setUpstream(branch, remote, `refs/heads/${name}`);
  else if (always && start) git.repository.setUpstream(branch, ".", start);
}

export function defaultRemote(git: GitRun, way: "fetch" | "push", branch = git.ownCheckout?.branch): string {
  const forPush =
    way === "push" ? (git.setting(`branch.${branch}.pushremote`) ?? git.setting("remote.pushdefault")) : undefined;
  const [only, ...others] = remoteNames(git);
  return forPush ?? git.setting(`branch.${branch}.remote`) ?? (only && others.length === 0 ? only : "origin");
}

/** The ref that `@{push}` names. */
export function pushTarget(git: GitRun, branch: string): string | undefined {
  if (/^(upstream|tracking)$/.test(git.setting("push.default") ?? "")) return upstreamOf(git, branch)?.tracking;
  return trackingRef(git, defaultRemote(git, "push", branch), `refs/heads/${branch}`);
}

/** The one remote-tracking branch of this name, from which git would make a local one. */
export function guessedBranch(git: GitRun, name: string): string | undefined {
  const on = (remote: string): string[] => {
    const ref = trackingRef(git, remote, `refs/heads/${name}`);
    return ref && git.repository.ref(ref) ? [ref] : [];
  };
  const found = remoteNames(git).flatMap(on);
  return found.length > 1 ? on(git.setting("checkout.defaultremote") ?? "")[0] : found[0];
}

export function remoteNamed(git: GitRun, name: string, way: "fetch" | "push"): Remote {
  const { repository } = git;
  const url = (way === "push" ? git.setting(`remote.${name}.pushurl`) : undefined) ?? git.setting(`remote.${name}.url`);
  const commonDir = name === "." ? repository.commonDir : repositoryAt(git, url ?? name, git.location?.root);
  if (commonDir === repository.commonDir) return { name, refs: repository.refs(), seen: true, self: true };
  if (!commonDir) git.refuseIf(!url && !/[:/\\]/.test(name), !git.setting(`remotes.${name}`));
  if (!commonDir) git.doubt();
  const refs = cached(repository.remoteRefs, commonDir ?? name, () =>
    commonDir ? readRemote(git, commonDir) : lastSeen(git, name),
  );
  return { name, refs, seen: commonDir !== undefined, self: false };
}

/** The repository that a URL names, if it is a folder on this disk. */
export function repositoryAt(git: GitRun, url: string, from = git.setup.cwd): string | undefined {
  const folder = /^file:\/\/\/[^%]*$/.test(url) ? fileURLToPath(url) : url;
  if (/^[^/\\]{2,}:|^[\\/]{2}/.test(folder)) return undefined;
  const { repos } = git.world;
  const locations = [folder, `${folder}.git`].map((name) => {
    const fullPath = git.setup.pathOf(wordOf(from ? path.resolve(from, name) : name));
    return fullPath ? (repos.rootedAt(fullPath) ?? repos.ofGitDir(fullPath)) : undefined;
  });
  return locations.find(Boolean)?.commonDir;
}

function readRemote(git: GitRun, commonDir: string): Map<string, string> {
  const remote = git.world.repos.repository(commonDir);
  if (remote.origin === "real") git.repository.borrowFrom(commonDir);
  const refs = [...remote.refs()];
  // Commits that the line makes in the remote have stand-in ids, which this repository cannot look up.
  if (remote.origin === "unknown" || refs.some(([, commit]) => remote.history.isMade(commit))) git.loseTrack();
  return new Map(refs.filter(([, commit]) => !remote.history.isMade(commit)));
}

function lastSeen(git: GitRun, name: string): Map<string, string> {
  const refspecs = configuredRefspecs(git, name, "fetch");
  const seen = [...git.repository.refs()].flatMap(([ref, commit]) => {
    const there = followedBy(ref, refspecs);
    return there ? [[there, commit] as const] : [];
  });
  return new Map(seen);
}
