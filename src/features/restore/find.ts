// From what was asked for to the versions, refs and trees that would answer it.

import { dirname, resolve } from "node:path";
import type { Blame } from "../../ownership/blame.ts";
import { END } from "../../store/open-calls.ts";
import type { Repository } from "../../store/repository.ts";
import { uniqueBy } from "../../system/collections.ts";
import { Refusal, UserError } from "../../system/errors.ts";
import { gitIn, gitOf, type Tree, treeAt } from "../../system/git/trees.ts";
import { canonical, isUnder, lstat, relativeTo, upwards } from "../../system/paths.ts";
import { quoted, shellOperand, shown } from "../../system/text.ts";
import { foundInCommit, foundInGit, missingFromDisk } from "../saved/in-git.ts";
import { Losses } from "../saved/losses.ts";
import { cleanBefore, heldAt, heldBy, type Moment, momentNamed, stagedBefore, writtenBy } from "../saved/moments.ts";
import { inNoTree, pathMeant } from "../saved/paths.ts";
import { deletedBranch, droppedStash, type LostRef, refsLostBy } from "../saved/refs.ts";
import { Saved, type SavedCall } from "../saved/saved.ts";
import { differs, onDisk, originIn, originInGit, type SavedVersion } from "../saved/saved-version.ts";
import { presentTrees, type RemovedTree, removedTreeAt, removedTrees } from "../saved/trees.ts";
import { absolutePath, inAnotherTree, treeHolding } from "../shared/requester.ts";

export interface RestoreRequest {
  /** Files, folders or removed trees. With none, all that the call in `from` lost. */
  readonly paths?: readonly string[];
  /** A snapshot's id, a time, or a commit. */
  readonly from?: string;
  /** The version that was staged, not the one on disk. */
  readonly staged?: boolean;
  /** The stash entry that was dropped last. */
  readonly stash?: boolean;
  readonly branch?: string;
}

export interface Restorable {
  readonly files?: readonly SavedVersion[];
  readonly refs?: readonly LostRef[];
  readonly trees?: readonly RemovedTree[];
  /** Other versions that git holds, where no snapshot had the file. */
  readonly alternatives?: readonly SavedVersion[];
}

export const asLosses = (files: readonly SavedVersion[]): SavedVersion[] =>
  files.map((file) => ({ ...file, isLoss: true }));

export class Finder {
  readonly saved: Saved;
  readonly losses: Losses;

  constructor(private readonly blame: Blame) {
    this.saved = new Saved(blame.contents);
    this.losses = new Losses(this.saved, blame);
  }

  find({ paths = [], from, staged = false, stash, branch }: RestoreRequest): Restorable[] {
    const { runtime, commonDir } = this.saved.repo;
    const here = treeAt(absolutePath(this.saved.repo, "."), runtime.env);
    const git = here ? gitIn(runtime, here) : gitOf(runtime, commonDir);
    const moment = from === undefined ? undefined : momentNamed(this.saved, git, from);
    const findings = paths.map((given) => this.forPath(given, moment, staged));
    if (stash) findings.push({ refs: [droppedStash(this.saved) ?? refuse("no dropped stash entry was found")] });
    if (branch !== undefined) {
      findings.push({
        refs: [deletedBranch(this.saved, branch) ?? refuse(`no deleted branch is called ${quoted(branch)}`)],
      });
    }
    if (findings.length > 0) return findings;
    if (moment && "call" in moment && moment.when === "before") return [this.lostBy(moment.call, staged)];
    throw new UserError("name the files to restore", "A folder will do, and . stands for all of this one.");
  }

  /** All that a call overwrote or dropped. Where its end was never reported, what has gone since counts. */
  lostBy(call: SavedCall, staged = false): Restorable {
    const trees = removedTrees(this.saved).filter(({ root }) =>
      [...call.snapshots, ...call.refs].some((entry) => entry.root === root),
    );
    const changed = new Set(call.changes.map(({ tree, path }) => `${tree}\0${path}`));
    const edited = new Set(call.snapshots.flatMap(({ files = [] }) => files.map(([path]) => path)));
    const hasRecord = changed.size + call.refs.length + trees.length > 0;
    const isLost = (found: SavedVersion): boolean =>
      hasRecord ? changed.has(`${found.tree.id}\0${found.path}`) : edited.has(found.path) || this.losses.isGone(found);
    const files = presentTrees(this.saved.repo).flatMap((tree) =>
      staged ? stagedBefore(this.saved, call, tree) : heldBy(this.saved, call, tree, { replaced: true }).filter(isLost),
    );
    const refs = refsLostBy(this.saved, call).filter(({ name }) => !trees.some((tree) => tree.branch === name));
    return { files: asLosses(files), refs, trees };
  }

  private forPath(given: string, moment: Moment | undefined, staged: boolean): Restorable {
    const { repo } = this.saved;
    const file = pathMeant(this.saved, given);
    const removed = removedTreeAt(this.saved, file);
    if (removed) return { trees: [removed] };
    const tree = treeHolding(repo, file);
    if (tree?.commonDir !== repo.commonDir) {
      refuseIfLinkedAway(repo, given);
      throw tree ? inAnotherTree(given, tree) : inNoTree(given);
    }
    const path = relativeTo(tree.root, file);
    const hint = `\`cotenant snapshots ${shellOperand(given)}\` lists what is kept.`;
    if (moment) {
      const held = this.at(moment, tree, path, staged).filter((found) => isUnder(found.path, path));
      const what = `${staged ? "staged " : ""}version of ${shown(given)}`;
      return {
        files: held.length > 0 ? uniqueBy(held, (found) => found.path) : refuse(`no ${what} is kept from then`, hint),
      };
    }
    const newest = this.newest(tree, path, staged);
    if (newest) return { files: [newest] };
    if (staged) refuse(`no other staged version of ${shown(given)} is kept`, hint);
    return (
      this.elsewhere(given, tree, path) ??
      refuse(`nothing is kept of ${shown(given)} that differs from what is there now`, hint)
    );
  }

  private newest(tree: Tree, path: string, staged: boolean): SavedVersion | undefined {
    const now = staged
      ? (this.blame.statuses.of(tree).dirty.get(path)?.index ?? this.blame.base(tree, path))
      : onDisk(this.blame.contents, { tree, path });
    const all = this.saved.sightings(tree.id, path).filter((sighting) => !staged || sighting.staged);
    const sighting = all.findLast(({ version, rewritten }) => (version || rewritten) && differs(version, now));
    if (!sighting) return undefined;
    const { version, call, when, at } = sighting;
    return { tree, path, version, origin: originIn(this.saved, call, when, at) };
  }

  /** The path may be a folder, a file that only git holds, or the name of a branch. */
  private elsewhere(given: string, tree: Tree, path: string): Restorable | undefined {
    const isThere = lstat(`${tree.root}/${path}`);
    const lost = asLosses(this.losses.under(tree, path)[0]?.files ?? []);
    const missing = isThere && lost.length > 0 ? [] : missingFromDisk(this.blame, tree, path);
    const files = uniqueBy([...lost, ...missing], (found) => found.path);
    if (files.some((found) => found.path !== path)) return { files };
    const [best, ...alternatives] = isThere?.isDirectory() ? [] : foundInGit(this.blame, tree, path);
    if (best) return { files: [best], alternatives };
    const branch = isThere ? undefined : deletedBranch(this.saved, given);
    return branch && { refs: [branch] };
  }

  private at(moment: Moment, tree: Tree, path: string, staged: boolean): SavedVersion[] {
    const { saved, blame } = this;
    if ("commit" in moment)
      return foundInCommit(gitIn(saved.repo.runtime, tree), tree, moment.commit, [path], "commit");
    if ("blob" in moment) {
      const version = { blob: moment.blob, mode: blame.base(tree, path)?.mode ?? "100644" };
      return [{ tree, path, version, origin: originInGit("dangling", moment.blob) }];
    }
    if ("time" in moment) {
      if (!staged) return heldAt(saved, blame, moment.time, tree, path);
      const call = saved
        .calls()
        .find(
          ({ at, snapshots }) =>
            at <= moment.time && snapshots.some((entry) => entry.manifest && entry.tree === tree.id),
        );
      return call ? stagedBefore(saved, call, tree) : [];
    }
    const { call, when } = moment;
    if (when === "during") return staged ? [] : writtenBy(saved, call, tree, when);
    if (when === "after") {
      const end = saved.call(call.id + END);
      return [
        ...(staged ? [] : writtenBy(saved, call, tree)),
        ...(end ? this.at({ call: end, when: "before" }, tree, path, staged) : []),
      ];
    }
    if (staged) return stagedBefore(saved, call, tree);
    const sources = [...call.snapshots, ...call.changes, ...call.seen].map((entry) => entry.tree);
    const source = sources.includes(tree.id) ? tree.id : sources[0];
    return [...heldBy(saved, call, tree, { source }), ...cleanBefore(saved, blame, call, tree, path)];
  }
}

/** A folder on the way may have been replaced by a symlink since the file was lost. */
function refuseIfLinkedAway({ runtime, commonDir }: Repository, given: string): void {
  const isLinkInTree = (folder: string): boolean =>
    Boolean(lstat(folder)?.isSymbolicLink()) &&
    treeAt(canonical(dirname(folder)), runtime.env)?.commonDir === commonDir;
  const link = [...upwards(dirname(resolve(runtime.cwd, given)))].find(isLinkInTree);
  if (link === undefined) return;
  refuse(`nothing was restored, since the symlink ${shown(link)} leads out of the tree`, "Move that away first.");
}

function refuse(message: string, hint?: string): never {
  throw new Refusal(message, hint);
}
