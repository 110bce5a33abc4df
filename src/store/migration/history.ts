// Turns one path's history of format 1 into its timeline. Each stored author becomes the evidence that gives that author.
import { groupBy, uniqueBy } from "../../system/collections.ts";
import { shapeOf } from "../../system/state/shape.ts";
import { FORMAT_VERSION } from "../../system/state/state.ts";
import { DAY } from "../../system/time.ts";
import type { Contents } from "../contents.ts";
import { ofType } from "../journal.ts";
import { END, MIDDLE } from "../open-calls.ts";
import { type Authorship, type Handed, type Intent, isExact, type Seen } from "../records.ts";
import { placed, readTimeline, record } from "../timelines.ts";
import { sameVersion, type Version } from "../version.ts";

type About = Pick<Seen, "at" | "tree" | "path" | "session">;

interface OldChange extends About, Authorship {
  readonly type: "change";
  readonly call: string;
  readonly since: number;
  readonly before: Version | null;
  readonly after: Version | null;
  /** It was recorded by another hook while its call still ran. */
  readonly provisional?: boolean;
  readonly rewrite?: boolean;
}

type OldEntry = About &
  (
    | OldChange
    | { readonly type: "carry"; readonly after: Version | null; readonly weave: string }
    | ({ readonly type: "stage"; readonly after: Version | null } & Authorship)
    | { readonly type: "saved"; readonly snapshot: string; readonly layer: string; readonly version: Version }
  );

interface OldWeave {
  readonly base?: Version | null;
  readonly lines: readonly {
    live: boolean;
    text: string;
    committed?: string;
    added?: Authorship;
    removed?: Authorship;
    restyled?: Authorship;
  }[];
}

const isOldEntry = shapeOf<OldEntry>({ type: "string", at: "number", tree: "string", path: "string" });

const identityOf = (record: Seen | Handed): string =>
  `${record.type} ${record.at} ${record.staged} ${record.version?.blob} ${"look" in record && record.look}`;

const MOST_TRIES = 3;

export function copyHistory(contents: Contents, name: string): void {
  const { state } = contents.repo;
  const entries = inOrder(state.readLog(name, isOldEntry));
  const [first] = entries;
  if (!first) return;
  const changes = entries.filter((entry) => entry.type === "change");
  const converted = entries.map((entry) => ({
    entry,
    record: entry.type === "change" ? convertChange(entry, changes) : convert(contents, entry),
  }));
  const copies = new Set(converted.map(({ record }) => identityOf(record)));
  // A hook may take a number first, so what was appended is read again.
  for (let attempt = 0; attempt < MOST_TRIES; attempt++) {
    const timeline = readTimeline(state, first.tree, first.path);
    const order = placed(timeline);
    const known = new Set([...order, ...ofType(timeline, "seen", "handed").filter(({ n }) => n === 0)].map(identityOf));
    const watched = ofType(order, "seen").filter((seen) => seen.during.length > 0 && !copies.has(identityOf(seen)));
    // A hook of this release saw that change too, and knew of more calls.
    const wasSeen = (entry: OldEntry): boolean =>
      entry.type === "change" &&
      watched.some(({ at, version }) => at >= entry.since && sameVersion(version, entry.after));
    let n = order.at(-1)?.n ?? 0;
    const fresh = converted
      .filter(({ entry, record }) => !known.has(identityOf(record)) && !wasSeen(entry))
      .map(({ record }) => (record.n > 0 ? { ...record, n: ++n } : record));
    if (fresh.length === 0) return;
    for (const ofOneDay of groupBy(fresh, ({ at }) => Math.floor(at / DAY)).values()) record(state, ofOneDay);
  }
}

/** A slow hook's entry goes before the one that went on from it, and a final entry replaces the provisional ones that it covers. */
function inOrder(entries: readonly OldEntry[]): OldEntry[] {
  let ordered: OldEntry[] = [];
  for (const entry of entries) {
    if (entry.type !== "change" || entry.provisional) {
      ordered.push(entry);
      continue;
    }
    const settled = ordered.findLastIndex(
      (other) => other.type === "carry" || (other.type === "change" && !other.provisional),
    );
    const fork = ordered.findIndex(
      (other, index) => index > settled && other.type === "change" && sameVersion(other.before, entry.before),
    );
    if (fork >= 0) ordered = ordered.filter((other, index) => index < fork || other.type !== "change");
    const next = ordered.findIndex(
      (other) =>
        other.type === "change" &&
        other.at > entry.at &&
        other.call !== entry.call &&
        sameVersion(other.before, entry.after),
    );
    ordered.splice(next < 0 ? ordered.length : next, 0, entry);
  }
  return ordered;
}

/** `n` is 1 for a record that is to get a place. */
function convert(contents: Contents, entry: Exclude<OldEntry, OldChange>): Seen | Handed {
  const { at, tree, path, session } = entry;
  const about = { at, tree, path };
  switch (entry.type) {
    case "saved":
      return {
        type: "seen",
        ...about,
        n: 0,
        staged: entry.layer === "staged" || undefined,
        look: entry.snapshot,
        version: entry.version,
        during: [],
      };
    case "stage":
      return {
        type: "handed",
        ...about,
        n: 0,
        staged: true,
        version: entry.after,
        owners: [{ by: entry.by, presumed: entry.presumed }],
      };
    case "carry":
      return { type: "handed", ...about, n: 1, session, version: entry.after, ...convertWeave(contents, entry.weave) };
  }
}

/**
 * A write that another overtook has two entries under one call: the result that was predicted for it, and the way from
 * there to what was found. If others recorded the file meanwhile, the prediction is evidence for their entries instead.
 */
function convertChange(change: OldChange, all: readonly OldChange[]): Seen {
  const { at, tree, path, call, by, provisional, rewrite } = change;
  const index = all.indexOf(change);
  const isPair = (first: number): boolean =>
    all[first] !== undefined && all[first].call === all[first + 1]?.call && isExact(all[first]);
  const isLate = (first: number): boolean =>
    isPair(first) &&
    (all[first - 1]?.at ?? 0) >= (all[first]?.since ?? 0) &&
    !sameVersion(all[first - 1]?.after, all[first]?.before);
  const predictions = all.flatMap((late, position): Intent[] =>
    position >= index - 1 && late.since <= at && isLate(position)
      ? [{ call: late.call, session: late.by[0], write: { edit: true, from: late.before, to: late.after } }]
      : [],
  );
  // Format 1 had no doubt, and what it presumed stays presumed.
  const scripts = by.map((session) => ({ call, session, opaque: true, unattended: true }));
  const own =
    rewrite || isExact(change)
      ? [{ call, session: by[0], write: {}, rewrite }]
      : by.length > 0
        ? scripts
        : [{ call, destructive: true }];
  return {
    type: "seen",
    at,
    tree,
    path,
    n: isLate(index) ? 0 : 1,
    look: provisional ? `${at}${call}` : call + (isPair(index) ? MIDDLE : END),
    was: isLate(index - 1) ? all[index - 2]?.after : change.before,
    version: change.after,
    during: [...predictions, ...own],
  };
}

function convertWeave(contents: Contents, blob: string): Pick<Handed, "weave" | "base" | "owners"> {
  const bytes = contents.read(blob);
  if (!bytes) return { owners: [] };
  const { base, lines }: OldWeave = JSON.parse(bytes.toString());
  const marks = lines.flatMap(({ live, committed, added, removed, restyled }) => {
    if (committed === undefined) return live ? (added ?? { by: [] }) : [];
    return live ? (restyled ?? []) : (removed ?? { by: [] });
  });
  return {
    base,
    weave: contents.put(
      Buffer.from(JSON.stringify({ v: FORMAT_VERSION, runs: lines.map((line) => ({ ...line, count: 1 })) })),
    ),
    owners: uniqueBy(marks, ({ by, presumed }) => `${by} ${Boolean(presumed)}`).map(({ by, presumed }) => ({
      by,
      presumed,
    })),
  };
}
