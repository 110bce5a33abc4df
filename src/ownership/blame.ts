import path from "node:path";
import type { Sessions } from "../sessions/registry.ts";
import { Contents } from "../store/contents.ts";
import { type OpenCall, openCalls } from "../store/open-calls.ts";
import type { Handed, Intent, MadeRecord, Seen, TimelineRecord } from "../store/records.ts";
import type { Repository } from "../store/repository.ts";
import { placed, readEnd, timelineFile } from "../store/timelines.ts";
import { sameVersion, type Version } from "../store/version.ts";
import { cached, groupBy, lazy, unique } from "../system/collections.ts";
import { ignoredAs } from "../system/git/ignored.ts";
import { ignoredIn } from "../system/git/status.ts";
import { Statuses } from "../system/git/statuses.ts";
import { gitIn, type Tree } from "../system/git/trees.ts";
import { lstat } from "../system/paths.ts";
import { type FileFacts, intentFinder, isRunning } from "./calls.ts";
import { Committed, keyOf } from "./committed.ts";
import { CrowdMakers } from "./crowds.ts";
import { hasGeneratedName } from "./generated.ts";
import { isIgnoredWork } from "./ignored-work.ts";
import { align } from "./lines/align.ts";
import { isText, withoutCarriageReturn } from "./lines/text.ts";
import { type LineWork, type Mark, owningMarks, type Weave, workIn, workLost } from "./lines/weave.ts";
import { factsOf } from "./observe.ts";
import { textsOf } from "./texts.ts";
import { type Chain, chainFor, FURTHEST_BACK, type Question, soleMark } from "./timeline/chain.ts";
import { type History, type HistoryEntry, historyOf, stagedBy, versionAfter } from "./timeline/history.ts";
import type { Texts } from "./timeline/prediction.ts";
import { replay } from "./timeline/replay.ts";

/** A file's content on disk or in the index, as it is now. */
export interface Subject {
  readonly tree: Tree;
  readonly path: string;
  readonly layer: "file" | "staged";
}

export type TreePath = Pick<Subject, "tree" | "path">;

/** Who wrote the uncommitted content of a repository. It remembers what it has read, so it describes one moment. */
export class Blame {
  readonly contents: Contents;
  readonly texts: Texts;
  /** The open calls that may still write. */
  readonly running: () => OpenCall[];
  readonly committed: Committed;
  private readonly crowds: CrowdMakers;
  private readonly unfollowed = new Map<string, MadeRecord | undefined>();
  private readonly ends = new Map<string, { records: TimelineRecord[]; isWhole: boolean }>();
  private readonly histories = new Map<readonly TimelineRecord[], History>();
  private readonly intents = new Map<string, (file: FileFacts) => Intent[]>();
  private readonly questions = new Map<string, Question>();
  private readonly weaves = new Map<string, Weave>();

  constructor(
    readonly repo: Repository,
    sessions: Sessions,
    readonly statuses: Statuses = new Statuses(repo.runtime),
  ) {
    this.contents = new Contents(repo);
    this.texts = textsOf(this.contents);
    this.committed = new Committed(this.contents, statuses);
    this.crowds = new CrowdMakers(repo);
    this.running = lazy(() => openCalls(repo).filter((call) => isRunning(sessions, call)));
  }

  /**
   * The end of a path's timeline, back to a checkpoint before record `n` and over `depth` records at least. A file that
   * is often committed may have no checkpoint, and then a clean version far enough back will do.
   */
  records(tree: Tree, file: string, n = Number.POSITIVE_INFINITY, depth = 0): TimelineRecord[] {
    const isEnough = (order: readonly (Seen | Handed)[]): boolean => {
      const earlier = order.filter((record) => record.n < n);
      const isStart = (record: Seen | Handed): boolean =>
        record.type === "handed" || (earlier.length > FURTHEST_BACK && Boolean(record.clean || record.wasClean));
      return earlier.length >= depth && earlier.some(isStart);
    };
    // A call records what it sees and then closes. Read in this order, a write is always in the one or the other.
    this.running();
    const known = this.ends.get(keyOf(tree, file));
    if (known && (known.isWhole || isEnough(placed(known.records).slice(1)))) return known.records;
    const records = readEnd(this.repo.state, tree.id, file, isEnough);
    this.ends.set(keyOf(tree, file), { records, isWhole: !isEnough(placed(records).slice(1)) });
    return records;
  }

  /** The end of a path's history, which is all that a hook needs for the file as it is now. */
  recent(tree: Tree, file: string): readonly HistoryEntry[] {
    return this.derived(this.records(tree, file)).entries;
  }

  history(tree: Tree, file: string): readonly HistoryEntry[] {
    return this.historyFrom(tree, file, 0).entries;
  }

  /** As much of a path's history as explains the record with this number, and all later ones. */
  historyFrom(tree: Tree, file: string, n: number): History {
    return this.derived(this.records(tree, file, n));
  }

  /** What the running calls that may have changed the file were to do there. */
  intentsOn(tree: Tree, file: string): Intent[] {
    const { facts } = factsOf(this.repo.runtime, tree, file, this.statuses.peek(tree));
    return cached(this.intents, tree.root, () => intentFinder(this.running(), tree))(facts);
  }

  /** Looks up many subjects with a few git processes in all. Asking one by one gives the same answers, slowly. */
  prepare(all: readonly Subject[]): void {
    for (const group of groupBy(all, ({ tree }) => tree.root).values()) {
      const paths = unique(group.map((subject) => subject.path));
      this.prepareBases(group[0].tree, paths);
      if (paths.length > 1) this.committed.loadAttributes(group[0].tree, paths);
    }
    const subjects = all.filter((subject) => !this.filledBy(subject));
    const chains = subjects.map((subject) => chainFor(this.question(subject)));
    this.contents.prefetch(chains.filter((chain) => !soleMark(chain)).flatMap(blobsOf));
  }

  /** The marks that make it somebody's work. None for a clean file. It does not ask whether the file counts as work. */
  marks(subject: Subject): Mark[] {
    const made = this.filledBy(subject);
    if (made) return subject.layer === "file" ? [{ by: made.by, presumed: true, at: made.at }] : [];
    const question = this.question(subject);
    const { content, base } = question;
    if (sameVersion(content, base)) return [];
    const sole = soleMark(chainFor(question));
    const isListed = this.statuses.peek(subject.tree)?.dirty.has(subject.path);
    if (sole && (!base || sole.by.length > 0 || isListed)) return [sole];
    // Without a status, line ends or a filter may be all that sets a clean file apart from its blob.
    const weave = this.weave(subject);
    const isAsCommitted = ({ index }: LineWork): boolean => {
      const { text = "", committed, live } = weave[index] ?? {};
      return live === true && withoutCarriageReturn(text) === committed;
    };
    const work = workIn(weave);
    return !isListed && work.every(isAsCommitted) ? [] : owningMarks(work);
  }

  /** For a file of a crowd that is as a call left it, and is not followed. Its content need not be read. */
  filledBy({ tree, path: file }: TreePath): MadeRecord | undefined {
    if (!this.statuses.peek(tree)?.dirty.get(file)?.untracked) return undefined;
    return cached(this.unfollowed, keyOf(tree, file), () => {
      const made = this.crowds.of(tree, file);
      return made && !this.repo.state.has(timelineFile(tree.id, file)) ? made : undefined;
    });
  }

  /** Its lines, compared with HEAD. */
  weave(subject: Subject): Weave {
    return cached(this.weaves, subjectKey(subject), () => this.weaveFor(subject, this.question(subject)));
  }

  /** The weave for any content and base of a path, such as a stash entry's or a commit's. */
  weaveFor(subject: TreePath, question: Question): Weave {
    const chain = this.chainFor(subject, question);
    this.contents.prefetch(blobsOf(chain));
    return replay(chain, this.texts, this.repo.runtime.deadline === undefined ? Number.POSITIVE_INFINITY : undefined);
  }

  chainFor({ tree, path: file }: TreePath, question: Question): Chain {
    return chainFor({ ...question, base: this.committed.onDisk(tree, file, question) });
  }

  /** How many lines it differs from HEAD by. */
  size(subject: Subject): { added: number; removed: number } {
    const question = this.question(subject);
    const textOf = (version: Version | null): string[] =>
      this.texts.lines(version).filter(isText).map(withoutCarriageReturn);
    const [before, after] = [
      textOf(this.committed.onDisk(subject.tree, subject.path, question)),
      textOf(question.content),
    ];
    const kept = align(before, after).length;
    return { added: after.length - kept, removed: before.length - kept };
  }

  /** The work that would be gone if `replacement` took its place. */
  lostTo(subject: Subject, replacement: Version): LineWork[] {
    return workLost(this.weave(subject), this.texts.lines(replacement));
  }

  /** Generated files, and ignored ones that can be built again, belong to nobody. */
  isWork({ tree, path: file }: TreePath): boolean {
    if (hasGeneratedName(file, this.repo.config) || this.committed.isMarkedGenerated(tree, file)) return false;
    const top = lstat(tree.root) ? this.ignored(tree, file) : undefined;
    return top === undefined || isIgnoredWork(tree, file, top);
  }

  /** The outermost path that git ignores on the way to a file. */
  ignored(tree: Tree, file: string): string | undefined {
    const status = this.statuses.peek(tree);
    if (status) return ignoredIn(status, file);
    return this.base(tree, file) ? undefined : ignoredAs(gitIn(this.repo.runtime, tree), file);
  }

  /** The history, the present content and HEAD's. */
  question(subject: Subject): Question {
    return cached(this.questions, subjectKey(subject), () => {
      const { tree, path: file, layer } = subject;
      const dirty = layer === "staged" ? this.statuses.of(tree).dirty.get(file) : undefined;
      // Staged content that equals the file is judged as the file, whose bytes the history knows unfiltered.
      if (dirty?.staged && !dirty.unstaged) return this.question({ ...subject, layer: "file" });
      if (layer === "file")
        return this.questionAbout(tree, file, this.contents.lookOnceWritten(path.join(tree.root, file)));
      const base = this.base(tree, file);
      if (!dirty?.staged) return { history: [], base, content: base };
      const content = dirty.index ?? null;
      const tail = this.stagedBy(tree, file, content);
      return { history: this.history(tree, file), base, content, tail };
    });
  }

  stagedBy(tree: Tree, file: string, content: Version | null): Mark | undefined {
    return stagedBy(this.records(tree, file, 0), content, this.texts);
  }

  /** For the file holding `content` now. A change that no look has recorded yet gets the author that one would give it. */
  questionAbout(tree: Tree, file: string, content: Version | null, { whole = false } = {}): Question {
    const base = this.base(tree, file);
    const recent = this.recent(tree, file);
    const handed = recent.findLast((entry) => entry.type === "handed");
    const hasBase = (): boolean => recent.some((entry) => sameVersion(versionAfter(entry), base));
    const hasMoved = handed?.checkpoint && !sameVersion(handed.base, base) && !hasBase();
    const records = this.records(tree, file, whole ? 0 : undefined, hasMoved ? FURTHEST_BACK : 0);
    const last = placed(records).at(-1);
    if (last && sameVersion(last.version, content)) return { history: this.derived(records).entries, base, content };
    const about = { type: "seen", at: this.repo.runtime.now(), look: "", tree: tree.id, path: file } as const;
    const { listing } = factsOf(this.repo.runtime, tree, file, this.statuses.peek(tree));
    const versions = { n: (last?.n ?? 0) + 1, was: last?.version, version: content, ...listing };
    const filling = !last && content ? this.crowds.intentsOn(tree, file) : [];
    const unrecorded: Seen = {
      ...about,
      ...versions,
      during: filling.length > 0 ? filling : this.intentsOn(tree, file),
    };
    return { history: historyOf([...records, unrecorded], this.texts).entries, base, content };
  }

  /** The file in HEAD. */
  base(tree: Tree, file: string): Version | null {
    return this.committed.version(tree, file);
  }

  /** Looks up many files in HEAD at once. */
  prepareBases(tree: Tree, files: readonly string[]): void {
    this.committed.load(tree, files);
  }

  private derived(records: readonly TimelineRecord[]): History {
    return cached(this.histories, records, () => historyOf(records, this.texts));
  }
}

const subjectKey = ({ tree, path: file, layer }: Subject): string => `${keyOf(tree, file)}\0${layer}`;

/** A checkpoint's weave spells out the committed lines, so the base is read only if a step needs it. */
const blobsOf = ({ start, steps, base }: Chain): string[] =>
  [start.handed?.weave ?? base?.blob, ...[start, ...steps].map(({ version }) => version?.blob)].flatMap(
    (id) => id ?? [],
  );
