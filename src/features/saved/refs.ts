// Stash entries and branches that are gone, and how they come back. No branch is ever moved.

import { canComeBack, fillIn, withoutReplacements } from "../../store/commits.ts";
import type { DroppedRef } from "../../store/records.ts";
import type { Repository } from "../../store/repository.ts";
import { fetchFormerRemotes } from "../../store/unpushed.ts";
import { uniqueBy } from "../../system/collections.ts";
import { Refusal } from "../../system/errors.ts";
import { branchesOf } from "../../system/git/branches.ts";
import { danglingObjects, isAncestor, isStashCommit, shortId, summariesOf } from "../../system/git/log.ts";
import { lastSeenTip } from "../../system/git/reflog.ts";
import { gitOf, stashOf } from "../../system/git/trees.ts";
import { isUnder } from "../../system/paths.ts";
import { quoted, shown } from "../../system/text.ts";
import type { Saved, SavedCall } from "./saved.ts";
import { type Origin, originIn, originInGit } from "./saved-version.ts";

export interface LostRef {
  readonly kind: "stash" | "branch";
  /** The stash entry's message, or the branch to make. Where the old name is taken, it is a new one. */
  readonly name: string;
  readonly tip: string;
  readonly origin: Origin;
}

const STASH = "refs/stash";

export const refTitle = ({ kind, name, tip }: LostRef): string =>
  kind === "stash" ? `stash entry ${quoted(name)}` : `branch ${shown(name)} at ${shortId(tip)}`;

/** Those that the call dropped and that have not come back. A removed tree's HEAD comes back with the tree. */
export const refsLostBy = (saved: Saved, call: SavedCall): LostRef[] =>
  uniqueBy(call.refs, ({ ref, tip }) => `${ref} ${tip}`).flatMap((dropped) =>
    dropped.root ? [] : (stillLost(saved.repo, dropped, originIn(saved, call.id)) ?? []),
  );

/** The stash entry that was dropped last. */
export function droppedStash(saved: Saved): LostRef | undefined {
  const { runtime, commonDir } = saved.repo;
  const git = gitOf(runtime, commonDir);
  const seen = lastSeen(saved, STASH, ({ tip }) => canComeBack(saved.repo, tip));
  const dangling = seen ? undefined : summariesOf(git, danglingObjects(git).commits).find(isStashCommit);
  if (!dangling) return seen;
  const { id: commit, subject, at } = dangling;
  return { kind: "stash", name: subject, tip: commit, origin: { ...originInGit("dangling", commit), at } };
}

export function deletedBranch(saved: Saved, name: string): LostRef | undefined {
  const { runtime, commonDir } = saved.repo;
  const taken = [...branchesOf(runtime, commonDir).keys()];
  if (taken.includes(name)) return undefined;
  const seen = lastSeen(saved, `refs/heads/${name}`, () => true);
  const git = gitOf(runtime, commonDir);
  const tip = lastSeenTip(git, name);
  // The person may have committed on it after the last snapshot.
  const isNewer = tip && (!seen || (tip !== seen.tip && isAncestor(git, seen.tip, tip)));
  if (!isNewer) return seen;
  const origin = originInGit("reflog", tip);
  return { kind: "branch", name: isFreeName(name, taken) ? name : spareName(name, tip, taken), tip, origin };
}

/** Puts the commits back into the repository, should `git gc` have taken them. */
export function unpack(repo: Repository, tip: string): void {
  const git = gitOf(repo.runtime, repo.commonDir);
  if (!fillIn(repo, git, tip) && !(fetchFormerRemotes(repo) && fillIn(repo, git, tip))) {
    throw new Refusal(`commit ${tip.slice(0, 12)} is no longer kept, by git or by cotenant`);
  }
}

export function bringBack(repo: Repository, { kind, name, tip }: LostRef): void {
  const git = gitOf(repo.runtime, repo.commonDir);
  if (kind === "branch") git.bytes(["update-ref", "-m", "cotenant restore", `refs/heads/${name}`, tip, ""]);
  else git.bytes(["update-ref", "--create-reflog", "-m", name, STASH, tip]);
}

/** From what calls were about to drop, and from the refs that each snapshot lists. */
function lastSeen(saved: Saved, ref: string, isKept: (lost: LostRef) => boolean): LostRef | undefined {
  const tried = new Set<string>();
  for (const call of saved.calls()) {
    const listed = call.snapshots.flatMap((snapshot) => {
      const manifest = saved.manifest(snapshot);
      return (ref === STASH ? manifest?.stash : manifest?.branches.get(ref.replace("refs/heads/", ""))) ?? [];
    });
    for (const dropped of [...call.refs.filter((entry) => entry.ref === ref), ...listed.map((tip) => ({ ref, tip }))]) {
      if (tried.has(dropped.tip)) continue;
      tried.add(dropped.tip);
      const lost = stillLost(saved.repo, dropped, originIn(saved, call.id));
      if (lost && isKept(lost)) return lost;
    }
  }
  return undefined;
}

function stillLost(
  { runtime, commonDir }: Repository,
  { ref, tip, message }: DroppedRef,
  origin: Origin,
): LostRef | undefined {
  const git = gitOf(runtime, commonDir);
  if (ref === STASH) {
    if (stashOf(runtime, commonDir).some(({ commit }) => commit === tip)) return undefined;
    return { kind: "stash", name: message || (summariesOf(git, [tip])[0]?.subject ?? "restored"), tip, origin };
  }
  const branch = /^refs\/heads\/(.+)/.exec(ref)?.[1];
  const taken = [...branchesOf(runtime, commonDir).keys()];
  if (branch && isFreeName(branch, taken)) return { kind: "branch", name: branch, tip, origin };
  if (withoutReplacements(git).ask(["for-each-ref", "--count=1", `--contains=${tip}`, "refs/heads"])) return undefined;
  return { kind: "branch", name: spareName(branch, tip, taken), tip, origin };
}

/** Git keeps `a` and `a/b` as a file and a folder, so they rule each other out. */
const isFreeName = (name: string, taken: readonly string[]): boolean =>
  !taken.some((other) => isUnder(name, other) || isUnder(other, name));

function spareName(branch: string | undefined, tip: string, taken: readonly string[]): string {
  const name = `${branch ? `${branch}-` : ""}restored-${shortId(tip)}`;
  return isFreeName(name, taken) ? name : name.replaceAll("/", "-");
}
