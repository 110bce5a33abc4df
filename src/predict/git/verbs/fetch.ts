import { type Word, wordOf } from "../../shell/words.ts";
import { isCheckedOut, moveHead, moveRef } from "../refs.ts";
import { followedBy, fullName, mapped, type Refspec, refspecOf } from "../refspecs.ts";
import { configuredRefspecs, defaultRemote, type Remote, remoteNamed, remoteNames, upstreamOf } from "../remotes.ts";
import { resolve } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";

export const FETCHING = `all a,append upload-pack= f,force t,tags p,prune recurse-submodules? dry-run k,keep depth=
  shallow-since= shallow-exclude= deepen= unshallow update-shallow refmap= o,server-option= 4,ipv4 6,ipv6
  negotiation-tip= negotiation-restrict= negotiation-include= show-forced-updates set-upstream`;

export const fetch: Verb = {
  options: `${FETCHING} v,verbose q,quiet atomic m,multiple n j,jobs= prefetch P,prune-tags write-fetch-head
    u,update-head-ok progress refetch submodule-prefix= recurse-submodules-default= negotiate-only filter=
    auto-maintenance auto-gc write-commit-graph stdin porcelain`,
  run(git) {
    const { args } = git;
    if (args.has("dry-run", "negotiate-only", "prefetch")) git.doubt();
    else if (args.has("all")) fetchAll(git);
    else if (args.has("multiple")) for (const remote of args.operands) fetchFrom(git, [remote]);
    // With no remote at all there is nothing to fetch, which git does not count as a failure.
    else if (args.operands.length === 0 && remoteNames(git).length === 0) git.doubt();
    else fetchFrom(git, args.operands);
  },
};

export function fetchAll(git: GitRun): void {
  for (const name of remoteNames(git)) fetchFrom(git, [wordOf(name)]);
}

/** Returns the commits that a pull would merge. */
export function fetchFrom(git: GitRun, [word, ...words]: readonly Word[]): { commits: string[]; seen: boolean } {
  const { repository, ownCheckout } = git;
  const unknown = words.find((each) => !each.known && /[:+]/.test(each.text));
  if (unknown) git.unresolved(unknown, ["commits"]);
  if (word?.known === false || words.some((each) => !each.known)) {
    repository.fetchedUnseen.add(word?.text ?? "");
    git.doubt();
    return { commits: [], seen: false };
  }
  const remote = remoteNamed(git, word?.text ?? defaultRemote(git, "fetch"), "fetch");
  if (!remote.seen) repository.fetchedUnseen.add(remote.name);
  const usual = configuredRefspecs(git, remote.name, "fetch");
  const given = words
    .filter(({ text }, index) => !text.startsWith("^") && text !== "tag" && words[index - 1]?.text !== "tag")
    .map(({ text }) => refspecOf(text));
  const updates = (given.length > 0 ? given : usual).flatMap((refspec) => expand(git, remote, refspec));
  const sources = new Set(updates.map(({ source }) => source));
  const alongside =
    given.length > 0
      ? usual.flatMap((refspec) => (refspec.source.includes("*") ? expand(git, remote, refspec) : []))
      : [];
  const mayMoveHead = git.args.has("update-head-ok") || git.use.verb === "pull";
  if (!mayMoveHead) git.refuseIf(updates.some(({ target }) => target && isCheckedOut(git, target)));
  for (const update of [...updates, ...alongside.filter(({ source }) => sources.has(source))])
    store(git, remote, update);
  if (git.args.has("prune")) prune(git, remote, given.length > 0 ? given : usual);

  const upstream = ownCheckout?.branch ? upstreamOf(git, ownCheckout.branch) : undefined;
  const merged = upstream?.remote === remote.name ? remote.refs.get(upstream.ref) : undefined;
  const tips = given.length > 0 ? updates.map(({ commit }) => commit) : [merged];
  const commits = tips.filter((commit) => commit !== undefined);
  ownCheckout?.pseudoRefs.set("FETCH_HEAD", commits[0]);
  return { commits, seen: remote.seen };
}

interface Update extends Refspec {
  readonly commit: string | undefined;
}

function expand(git: GitRun, remote: Remote, { force, source, target }: Refspec): Update[] {
  if (source.includes("*")) {
    return [...remote.refs].flatMap(([ref, commit]) => {
      const local = mapped(ref, source, target ?? "");
      return local ? [{ force, source: ref, target: local, commit }] : [];
    });
  }
  const ref = fullName(source, (name) => remote.refs.has(name));
  const commit = ref ? remote.refs.get(ref) : remote.self ? resolve(git, source || "HEAD") : undefined;
  if (!commit) git.refuseIf(true, remote.seen && !/^(HEAD|[0-9a-f]{40,}|)$/.test(source));
  return [{ force, source: ref ?? source, target: target && localName(target), commit }];
}

function localName(target: string): string {
  if (target.startsWith("refs/")) return target;
  return /^(heads|tags|remotes)\//.test(target) ? `refs/${target}` : `refs/heads/${target}`;
}

function store(git: GitRun, remote: Remote, { force, target, commit }: Update): void {
  const { repository, history } = git;
  if (!target) return;
  const old = repository.ref(target);
  const forced = force || git.args.has("force");
  if (commit && commit === old) return;
  if (target.startsWith("refs/remotes/")) repository.setRef(target, commit);
  else if (!commit) {
    if (forced && old) git.unresolved(`what ${remote.name} holds for ${target}`, ["commits"]);
  } else if (old && !forced && (target.startsWith("refs/tags/") || !history.reaches(commit, old))) git.fail();
  else if (target === `refs/heads/${git.ownCheckout?.branch}`) moveHead(git, commit, "reset");
  else moveRef(git, target, commit);
}

function prune(git: GitRun, remote: Remote, refspecs: readonly Refspec[]): void {
  for (const ref of remote.seen ? git.repository.refs().keys() : []) {
    const there = followedBy(ref, refspecs);
    if (!there?.startsWith("refs/") || remote.refs.has(there)) continue;
    if (ref.startsWith("refs/remotes/")) git.repository.setRef(ref, undefined);
    else moveRef(git, ref, undefined);
  }
}
