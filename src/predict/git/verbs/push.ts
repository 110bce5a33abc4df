import { cached, unique } from "../../../system/collections.ts";
import { wordOf } from "../../shell/words.ts";
import { isCheckedOut, moveRef, realCommits } from "../refs.ts";
import { fullName, mapped, type Refspec, refspecOf } from "../refspecs.ts";
import { configuredRefspecs, defaultRemote, type Remote, remoteNamed, trackingRef, upstreamOf } from "../remotes.ts";
import { refNamed, resolve } from "../revisions.ts";
import type { GitRun, Verb } from "../run.ts";
import { clearStash, storeStash } from "./stash.ts";

interface Update {
  readonly force: boolean;
  /** The local ref that is pushed, if it is one. */
  readonly source?: string;
  readonly target: string;
  /** Absent for a deletion. */
  readonly commit?: string;
}

export const push: Verb = {
  options: `f,force force-with-lease? force-if-includes d,delete v,verbose q,quiet repo= all branches mirror tags
    n,dry-run porcelain recurse-submodules= thin receive-pack= exec= u,set-upstream progress prune no-verify
    follow-tags signed? atomic o,push-option= 4,ipv4 6,ipv6`,
  reach: ["commits"],
  readOnly: (args) => args.has("dry-run"),
  run(git) {
    const { args } = git;
    const [word = args.value("repo"), ...words] = args.operands;
    const unknown = args.operands.find((each) => !each.known);
    const forces =
      args.has("force", "force-with-lease", "delete", "mirror", "prune") ||
      words.some(({ text }) => /^"?[+:]/.test(text));
    if (unknown && forces) git.stopAt(unknown);
    const remote = remoteNamed(git, word?.known ? word.text : defaultRemote(git, "push"), "push");
    const refspecs = words.map((each) =>
      refspecOf(!each.known ? "HEAD" : args.has("delete") ? `:${each.text}` : each.text),
    );
    const updates = planned(git, remote, refspecs);
    const accepted = updates.filter((update) => isAccepted(git, remote, update));
    if (unknown) git.doubt();
    if (!remote.seen || (!args.has("no-verify") && git.hooks("pre-push").length > 0)) git.mayBeRejected();
    if (accepted.length < updates.length) git.fail();
    if (accepted.length < updates.length && args.has("atomic")) git.refuse();

    if (remote.self) for (const update of accepted) storeLocally(git, update);
    else publish(git, remote, accepted);
  },
};

function publish(git: GitRun, remote: Remote, accepted: readonly Update[]): void {
  const { repository, world } = git;
  const tips = accepted.flatMap(({ commit }) => commit ?? []);
  const published = cached(repository.published, remote.name, () => new Set<string>());
  for (const tip of remote.refs.values()) published.add(tip);
  const commits = realCommits(git, tips, [...published]);
  const changing = accepted.filter(({ target, commit }) => remote.refs.get(target) !== commit);
  if (changing.length > 0) world.note({ kind: "push", commonDir: repository.commonDir, remote: remote.name, commits });
  const before = new Map(remote.refs);
  for (const update of accepted) store(git, remote, update);
  for (const update of changing) noteLeaving(git, remote, update, before.get(update.target));
}

function planned(git: GitRun, remote: Remote, given: readonly Refspec[]): Update[] {
  const { args } = git;
  const mirror = args.has("mirror") || (given.length === 0 && git.enabled(`remote.${remote.name}.mirror`) === true);
  const implied = [
    mirror && "+refs/*",
    args.has("all", "branches") && "refs/heads/*",
    args.has("tags") && "refs/tags/*",
  ];
  const asked = [...given, ...implied.flatMap((text) => (text ? [refspecOf(text)] : []))];
  const refspecs = asked.length > 0 ? asked : usualRefspecs(git, remote);
  const updates = refspecs.flatMap((refspec) => expand(git, remote, refspec));
  const isStale = (ref: string): boolean =>
    refspecs.some(({ source, target = source }) => source.includes("*") && mapped(ref, target, source)) &&
    !updates.some(({ target }) => target === ref);
  const pruned = mirror || args.has("prune") ? [...remote.refs.keys()].filter(isStale) : [];
  return [...updates, ...pruned.map((target) => ({ force: true, target }))];
}

function usualRefspecs(git: GitRun, remote: Remote): Refspec[] {
  const configured = configuredRefspecs(git, remote.name, "push");
  const mode = git.setting("push.default") ?? "simple";
  if (configured.length > 0) return configured;
  if (mode === "matching") return [refspecOf(":")];
  const branch = git.ownCheckout?.branch;
  if (mode === "nothing" || !branch) return git.refuse();
  const own = `refs/heads/${branch}`;
  const upstream = upstreamOf(git, branch);
  const elsewhere = remote.name !== defaultRemote(git, "fetch");
  if (mode === "current" || (mode === "simple" && elsewhere) || (!upstream && git.enabled("push.autosetupremote")))
    return [refspecOf(own)];
  if (!upstream || elsewhere || (mode === "simple" && upstream.ref !== own)) return git.refuse();
  return [refspecOf(`${own}:${upstream.ref}`)];
}

function expand(git: GitRun, remote: Remote, { force, source, target }: Refspec): Update[] {
  const { repository } = git;
  if (source.includes("*") || (source === "" && target === "")) {
    return [...repository.refs(source ? "refs/" : "refs/heads/")].flatMap(([ref, commit]) => {
      const there = source ? mapped(ref, source, target ?? source) : remote.refs.has(ref) && ref;
      return there ? [{ force, source: ref, target: there, commit }] : [];
    });
  }
  const branch = git.ownCheckout?.branch;
  const ref = source === "HEAD" || source === "@" ? branch && `refs/heads/${branch}` : refNamed(git, source);
  const commit = source === "" ? undefined : resolve(git, source);
  if (source !== "" && !commit) {
    git.refuseIf(true);
    if (force || git.args.has("force", "force-with-lease")) git.unresolved(wordOf(source));
    return [];
  }
  const followsUpstream =
    !target && /^(upstream|tracking)$/.test(git.setting("push.default") ?? "") && source !== "HEAD";
  const name = target || (followsUpstream && upstreamOf(git, source)?.ref) || ref || git.refuse();
  const existing = fullName(name, (each) => remote.refs.has(each));
  const folder = ref ? /^refs\/(heads|tags)\//.exec(ref)?.[0] : undefined;
  if (!existing && !name.startsWith("refs/") && !folder) git.refuseIf(true, remote.seen);
  const made = name.startsWith("refs/") ? name : (folder ?? "refs/heads/") + name;
  return [{ force, source: ref, target: existing ?? made, commit }];
}

function isAccepted(git: GitRun, remote: Remote, { force, target, commit }: Update): boolean {
  const { args, history, repository } = git;
  const old = remote.refs.get(target);
  if (old === commit) return true;
  const guardsCheckouts = /^(refuse|true)$/.test(git.setting("receive.denycurrentbranch") ?? "refuse");
  if (remote.self && guardsCheckouts && isCheckedOut(git, target)) return false;
  if (force || args.has("force")) return true;
  const leases = args.values("force-with-lease").map(({ text }) => text.split(":"));
  const lease = leases.find(([name]) => target === name || target.endsWith(`/${name}`));
  if (lease || args.count("force-with-lease") > leases.length) {
    const tracking = trackingRef(git, remote.name, target);
    const expected =
      lease?.[1] === undefined ? tracking && repository.ref(tracking) : lease[1] && (resolve(git, lease[1]) ?? old);
    return (expected || undefined) === old || !git.sure;
  }
  return !old || !commit || (!target.startsWith("refs/tags/") && history.reaches(commit, old));
}

/** A push to `.` moves the repository's own refs. */
function storeLocally(git: GitRun, { target, commit }: Update): void {
  if (target !== "refs/stash") moveRef(git, target, commit);
  else if (commit) storeStash(git, commit);
  else clearStash(git);
}

function store(git: GitRun, remote: Remote, { source, target, commit }: Update): void {
  if (commit) remote.refs.set(target, commit);
  else remote.refs.delete(target);
  const tracking = trackingRef(git, remote.name, target);
  if (tracking) git.repository.setRef(tracking, commit);
  if (git.args.has("set-upstream") && source?.startsWith("refs/heads/"))
    git.repository.setUpstream(source.slice("refs/heads/".length), remote.name, target);
}

function noteLeaving(git: GitRun, remote: Remote, { target, commit }: Update, old: string | undefined): void {
  if (!old) return;
  const orphaned = realCommits(git, [old], unique(remote.refs.values()));
  const commits = commit ? realCommits(git, [old], [commit]) : orphaned;
  git.repository.noteDropped(target, commits, { remote: remote.name, orphaned });
}
