// Files that a session changed, and that somebody else has changed since. Git runs only for a file that differs.

import { Blame } from "../../ownership/blame.ts";
import { withoutLayout, withoutSpace } from "../../ownership/lines/text.ts";
import { type LineWork, workIn, workLost } from "../../ownership/lines/weave.ts";
import {
  authorsIn,
  type Change,
  changesIn,
  type HistoryEntry,
  versionAfter,
} from "../../ownership/timeline/history.ts";
import { topicOf } from "../../rules/evidence.ts";
import { isFirstMention, warningTopic } from "../../sessions/notices.ts";
import { noteOf } from "../../sessions/registry.ts";
import { isExact } from "../../store/records.ts";
import type { Version } from "../../store/version.ts";
import { blobsOfPaths } from "../../system/git/objects.ts";
import { recentHeads } from "../../system/git/reflog.ts";
import { gitIn } from "../../system/git/trees.ts";
import { shortHash } from "../../system/hash.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { isLeftToOthers } from "../check-changes.ts";
import { wasToldOf } from "../report-losses.ts";
import { type Actor, actsFor } from "./actors.ts";
import type { Lookout } from "./moves.ts";

export interface DriftedFile {
  readonly path: string;
  readonly by: readonly Actor[];
}

/** A file as the session last heard of it. */
interface Heard {
  /** The time of the session's own last change. A later one makes this record void. */
  readonly own: number;
  /** The number of the last record that it has heard of. */
  readonly n?: number;
  readonly version: Version | null;
}

/** What became of a file after the session last changed it or heard of it. */
interface LaterChanges {
  readonly file: string;
  readonly own: HistoryEntry;
  readonly known: Version | null;
  readonly changes: readonly Change[];
  readonly now: Version | null;
}

const isHeard = shapeOf<Heard>({ own: "number", version: "object" });

/** Each change is given once. The caller has just looked at the files. */
export function changedByOthers(lookout: Lookout, files: readonly string[]): DriftedFile[] {
  const { repo, sessions, session, tree } = lookout;
  const blame = new Blame(repo, sessions);
  const changed = files.flatMap((file) => {
    const later = takeLaterChanges(lookout, blame, file);
    const actors = later?.changes.flatMap<Actor>(({ author }) => (author.by.length > 0 ? author.by : [undefined]));
    const by = actors?.filter((actor) => !actsFor(sessions, session, actor)) ?? [];
    const isUntold = later?.changes.every((change) => !wasToldOf(repo, session.id, change));
    return later && by.length > 0 && isUntold && !isLayoutAlone(blame, later) ? [{ ...later, by }] : [];
  });
  if (changed.length === 0) return [];
  const git = gitIn(repo.runtime, tree);
  const committed = blobsOfPaths(
    git,
    recentHeads(git),
    changed.map(({ file }) => file),
  );
  const uncommitted = changed.filter(
    ({ file, own }) => !committed.get(file)?.includes(versionAfter(own)?.blob ?? null),
  );
  blame.prepareBases(
    tree,
    uncommitted.map(({ file }) => file),
  );
  return uncommitted.flatMap((later) => (touchesWork(lookout, blame, later) ? { path: later.file, by: later.by } : []));
}

function takeLaterChanges({ repo, session, tree }: Lookout, blame: Blame, file: string): LaterChanges | undefined {
  const sinceOwn = (history: readonly HistoryEntry[]): HistoryEntry[] | undefined => {
    const start = history.findLastIndex((entry) =>
      entry.type === "change" ? entry.author.by.includes(session.id) : entry.session === session.id,
    );
    return start < 0 ? undefined : history.slice(start);
  };
  const recent = blame.recent(tree, file);
  const mayBeOlder = recent.some((entry) => entry.type === "handed" && authorsIn(entry).includes(session.id));
  const [own, ...later] = sinceOwn(recent) ?? (mayBeOlder ? sinceOwn(blame.history(tree, file)) : undefined) ?? [];
  const last = later.at(-1);
  if (!own || !last || versionAfter(last)?.blob === versionAfter(own)?.blob) return undefined;
  const now = versionAfter(last);
  const note = noteOf(session.id, `heard/${shortHash(`${tree.root}\0${file}`)}.json`);
  const heard = repo.registry.readExpendable(note, isHeard);
  const { n = 0, version } = heard?.own === own.at ? heard : { version: versionAfter(own) };
  if (now?.blob === version?.blob) return undefined;
  repo.registry.write(note, { own: own.at, n: last.n, version: now } satisfies Heard);
  return { file, own, known: version, changes: changesIn(later).filter((change) => change.n > n), now };
}

function isLayoutAlone({ texts }: Blame, { known, changes, now }: LaterChanges): boolean {
  if (!known || !now) return false;
  const loosen = changes.every(({ author }) => isExact(author)) ? withoutSpace : withoutLayout;
  const essence = (version: Version): string => texts.lines(version).slice(1).map(loosen).join("");
  return essence(known) === essence(now);
}

/** Whether the session's work in the file is uncommitted, and no other notice covers the change. */
function touchesWork(
  { repo, session, tree }: Lookout,
  blame: Blame,
  { file, own, known, changes, now }: LaterChanges,
): boolean {
  const subject = { tree, path: file };
  if (!blame.isWork(subject)) return false;
  const isOwn = ({ mark }: LineWork): boolean => mark.by.includes(session.id);
  const history = blame.historyFrom(tree, file, own.n).entries.filter(({ n }) => n < (changes[0]?.n ?? 0));
  const weave = blame.weaveFor(subject, { history, content: known, base: blame.base(tree, file) });
  if (!workIn(weave).some(isOwn)) return false;
  if (workLost(weave, blame.texts.lines(now)).some(isOwn))
    return !changes.some((change) => isLeftToOthers(blame, change));
  // That other sessions write beside it in this file is news only once.
  const isBySessions = changes.every(({ author }) => isExact(author) && author.by.length > 0);
  return (
    !isBySessions ||
    isFirstMention(repo, session.id, warningTopic("same-file", topicOf({ what: { ...subject, layer: "file" } })))
  );
}
