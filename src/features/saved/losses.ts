// What has been lost: uncommitted content that a call, or somebody outside any call, took off the disk for good.

import type { Blame } from "../../ownership/blame.ts";
import { changesInStash, type FileChange } from "../../ownership/commits.ts";
import { linesOf } from "../../ownership/lines/lines.ts";
import { withoutSpace } from "../../ownership/lines/text.ts";
import { startWeave, workLost } from "../../ownership/lines/weave.ts";
import { type Change, changesIn, isRewrite } from "../../ownership/timeline/history.ts";
import { sameVersion, type Version } from "../../store/version.ts";
import { cached, groupBy } from "../../system/collections.ts";
import { versionsCommittedSince } from "../../system/git/log.ts";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import { isUnder } from "../../system/paths.ts";
import type { Saved, SavedCall } from "./saved.ts";
import { onDisk, originIn, type SavedVersion } from "./saved-version.ts";

export interface FileLoss {
  readonly at: number;
  /** Absent when no hook saw it happen. */
  readonly call?: SavedCall;
  readonly files: readonly SavedVersion[];
}

/** Older calls are still reached by their id. */
const CALLS_SEARCHED = 300;

const liesIn = (entry: Pick<Change, "tree" | "path">, tree: Tree, folder: string): boolean =>
  entry.tree === tree.id && isUnder(entry.path, folder);

export class Losses {
  private readonly committed = new Map<string, Set<string>>();

  constructor(
    private readonly saved: Saved,
    private readonly blame: Blame,
  ) {}

  /** Newest first. */
  under(tree: Tree, folder: string): FileLoss[] {
    this.blame.prepare(this.saved.pathsUnder(tree.id, folder).map((path) => ({ tree, path, layer: "file" })));
    const byCalls = this.saved
      .calls()
      .filter(({ changes }) => changes.some((entry) => liesIn(entry, tree, folder)))
      .slice(0, CALLS_SEARCHED)
      .map((call) => ({ at: call.at, call, files: this.lostBy(call, tree, folder) }));
    const unseen = this.lostUnseen(tree, folder);
    const at = unseen.reduce((latest, { origin }) => Math.max(latest, origin.at ?? 0), 0);
    return [{ at, files: unseen }, ...byCalls].filter(({ files }) => files.length > 0).sort((a, b) => b.at - a.at);
  }

  /** Whether the file has been deleted or reverted since it held this version, which no commit has. */
  isGone({ tree, path, version }: SavedVersion): boolean {
    const now = onDisk(this.blame.contents, { tree, path });
    if (!version || sameVersion(version, now) || this.isCommitted({ tree, path }, version)) return false;
    return !now || (!this.blame.statuses.of(tree).dirty.has(path) && this.dropsWork({ tree, path }, version, now));
  }

  isCommitted({ tree, path }: Pick<SavedVersion, "tree" | "path">, { blob }: Version): boolean {
    const read = (): Set<string> =>
      versionsCommittedSince(gitIn(this.saved.repo.runtime, tree), this.saved.calls().at(-1)?.at ?? 0);
    return cached(this.committed, tree.id, read).has(`${this.blame.committed.asStored(tree, path, blob)} ${path}`);
  }

  /** Whether the call that dropped a stash entry put all of its changes into the files, as a pop does. */
  wasApplied(stash: string, call: SavedCall): boolean {
    const written = new Map(call.changes.map(({ path, after }) => [path, after]));
    const stashed = written.size > 0 ? changesInStash(this.blame, stash) : [];
    const isWritten = ({ path, before }: FileChange): boolean =>
      written.has(path) && !sameVersion(written.get(path), before);
    return stashed.length > 0 && stashed.every(isWritten);
  }

  private lostBy(call: SavedCall, tree: Tree, folder: string): SavedVersion[] {
    const all = call.changes;
    const arrived = new Set(all.map(({ after }) => after?.blob));
    const changes = all.filter((change) => liesIn(change, tree, folder));
    const lost = [...groupBy(changes, ({ path }) => path)].flatMap(([path, [{ before, after, author }]]) => {
      // What turns up under another name in the same call was only moved.
      if (!before || arrived.has(before.blob)) return [];
      const file = { tree, path };
      const now = onDisk(this.blame.contents, file);
      const isDeleted = !after && !now && this.blame.base(tree, path) !== null;
      const isDropped = (): boolean =>
        !this.isCommitted(file, before) &&
        [after, now].every((left) => this.dropsWork(file, before, left, author.fixers));
      return isDeleted || isDropped() ? [{ ...file, version: before, origin: originIn(this.saved, call.id) }] : [];
    });
    return [...lost, ...this.inTheWay(call, tree, lost)];
  }

  /** An undo or a restore can turn a folder into a file, or the reverse. What it put there goes, if still as it was. */
  private inTheWay(call: SavedCall, tree: Tree, lost: readonly SavedVersion[]): SavedVersion[] {
    return call.changes
      .filter((change) => isRewrite(change) && change.tree === tree.id && !change.before)
      .filter(({ path }) => lost.some((file) => isUnder(file.path, path) || isUnder(path, file.path)))
      .filter(({ path, after }) => sameVersion(after, onDisk(this.blame.contents, { tree, path })))
      .map(({ path }) => ({ tree, path, version: null, origin: originIn(this.saved, call.id) }));
  }

  private lostUnseen(tree: Tree, folder: string): SavedVersion[] {
    return this.saved.pathsUnder(tree.id, folder).flatMap((path) => {
      const change = changesIn(this.blame.recent(tree, path)).at(-1);
      // A look may have recorded the loss itself, as a change that no call made.
      const lost = change?.suspects.length === 0 && !change.wasClean ? change.before : undefined;
      const sightings = this.saved.sightings(tree.id, path).filter(({ staged }) => !staged);
      const now = onDisk(this.blame.contents, { tree, path });
      const last = sightings.findLast(
        ({ version }) => !lost || !sameVersion(change?.after, now) || sameVersion(version, lost),
      );
      if (!last) return [];
      const found = { tree, path, version: last.version, origin: originIn(this.saved, last.call, last.when, last.at) };
      return this.isGone(found) ? [found] : [];
    });
  }

  /** Whether `left` lacks most of what `version` has beyond HEAD. An ordinary edit does not, nor does a fix. */
  private dropsWork(
    { tree, path }: Pick<SavedVersion, "tree" | "path">,
    version: Version,
    left: Version | null,
    fixers?: readonly string[],
  ): boolean {
    const linesIn = (of: Version | null): string[] => linesOf(this.blame.contents, of).map(withoutSpace);
    const question = this.blame.question({ tree, path, layer: "file" });
    const committed = new Set(linesIn(this.blame.committed.onDisk(tree, path, question)));
    const kept = new Set(linesIn(left));
    const work = linesIn(version).filter((line, index) => !committed.has(line) && (index > 0 || !left));
    if (work.filter((line) => !kept.has(line)).length * 2 <= work.length) return false;
    const { lines } = this.blame.texts;
    return !fixers || workLost(startWeave(lines(version)), lines(left), true, fixers).length > 0;
  }
}
