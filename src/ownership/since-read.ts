// What has become of a file since a session saw it.
import type { Read } from "../sessions/reads.ts";
import { ofType } from "../store/journal.ts";
import { isExact } from "../store/records.ts";
import { sameVersion, type Version } from "../store/version.ts";
import { entriesAt } from "../system/git/objects.ts";
import { gitIn } from "../system/git/trees.ts";
import type { Blame, TreePath } from "./blame.ts";
import { isText, isWorded, withoutLayout } from "./lines/text.ts";
import { type Change, changesIn, isRewrite } from "./timeline/history.ts";

export interface SinceRead {
  /** Absent if that version was never saved. */
  readonly seen?: Version;
  /** A change that only git made, from one commit to another, may be missing. */
  readonly changes: readonly Change[];
}

const MOST_CHANGES = 64;

export function sinceRead(blame: Blame, { tree, path }: TreePath, read: Read): SinceRead {
  const records = ofType(blame.records(tree, path, undefined, MOST_CHANGES), "seen").filter(({ staged }) => !staged);
  const last = records.findLast(({ changedAt, at }) => (changedAt ?? at) <= read.changedAt);
  const first = records.find(({ n }) => n > (last?.n ?? 0));
  const changes = first
    ? changesIn(blame.historyFrom(tree, path, first.n).entries).filter(({ n }) => n >= first.n)
    : [];
  if (last?.version && last.changedAt === read.changedAt) return { seen: last.version, changes };
  const committed = entriesAt(gitIn(blame.repo.runtime, tree), read.head, [path]).get(path);
  const fits = (version: Version | null | undefined): version is Version => {
    const lines = version ? blame.texts.lines(version).filter(isText) : [];
    const size = lines.join("").length;
    // A checkout may add a carriage return to each line.
    return Boolean(version) && [size, size + lines.filter((line) => line.endsWith("\n")).length].includes(read.size);
  };
  return { seen: [committed, last?.version, first?.was].find(fits), changes };
}

/** The session typed or generated the change, and so knows its lines. */
const isWrittenBy = (change: Change, isOwn: (id: string) => boolean): boolean =>
  change.author.by.some(isOwn) && !isRewrite(change) && !change.calls.some(({ write }) => write?.byGit);

/** A session that has written a file without reading it knows the file as it left it. */
export function sinceWritten(blame: Blame, { tree, path }: TreePath, isOwn: (id: string) => boolean): SinceRead {
  const all = changesIn(blame.recent(tree, path));
  const index = all.findLastIndex((change) => isWrittenBy(change, isOwn) && isExact(change.author));
  return { seen: all[index]?.after ?? undefined, changes: all.slice(index + 1) };
}

/** The lines of `now` that the session has neither seen nor written, and that `next` lacks. Layout does not count. */
export function unseenLinesDropped(
  { texts }: Blame,
  { seen, changes }: SinceRead,
  [now, next]: readonly [Version | null, Version],
  isOwn: (id: string) => boolean,
): string[] {
  if (!seen || sameVersion(seen, now)) return [];
  const linesOf = (version?: Version | null): string[] => texts.lines(version ?? null).filter(isText);
  const written = changes.flatMap((change) => {
    if (!isWrittenBy(change, isOwn)) return [];
    const before = new Set(linesOf(change.before));
    return linesOf(change.after).filter((line) => !before.has(line));
  });
  const known = [linesOf(seen), written, linesOf(next)];
  const exact = new Set(known.flat());
  const loose = known.map((lines) => lines.map(withoutLayout).join("")).join("\n");
  return linesOf(now).filter((line) => !exact.has(line) && isWorded(line) && !loose.includes(withoutLayout(line)));
}
