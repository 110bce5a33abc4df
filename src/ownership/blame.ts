import path from "node:path";
import type { Sessions } from "../sessions/registry.ts";
import { SMALL_IGNORED_FILE } from "../store/capture.ts";
import { Contents, sameVersion, type Version } from "../store/contents.ts";
import { historyOf, type PathEntry } from "../store/history.ts";
import type { Repository } from "../store/repository.ts";
import { cached, groupBy, lazy, unique } from "../system/collections.ts";
import { attributesOf } from "../system/git/attributes.ts";
import { gitIn, gitOf, headOf } from "../system/git/head.ts";
import { ignoredAs } from "../system/git/ignored.ts";
import { type Revision, revisionsOf } from "../system/git/log.ts";
import { entriesAt } from "../system/git/objects.ts";
import { Statuses } from "../system/git/status.ts";
import type { Tree } from "../system/git/trees.ts";
import { isUnder, lstat } from "../system/paths.ts";
import { checkDeadline } from "../system/runtime.ts";
import { hasGeneratedName } from "./generated.ts";
import { align } from "./lines/align.ts";
import { isText, linesOf, withoutCarriageReturn } from "./lines/lines.ts";
import { type LineWork, type Mark, owningMarks, type Weave, workIn, workLost } from "./lines/weave.ts";
import { presumedOf, type RunningCall, runningCalls, suspectsFor, watchedIn } from "./open-call.ts";
import { blobsOf, type Chain, chainFor, type Question, replay, soleMark } from "./replay.ts";
import { shortened } from "./shorten.ts";

/** A file's content on disk or in the index, as it is now. */
export interface Subject {
  readonly tree: Tree;
  readonly path: string;
  readonly layer: "file" | "staged";
}

const FILTERS = ["filter", "ident", "working-tree-encoding"];
const GENERATED = "linguist-generated";

/** Who wrote the uncommitted content of a repository. It remembers what it has read, so it describes one moment. */
export class Blame {
  readonly repo: Repository;
  readonly contents: Contents;
  readonly statuses: Statuses;
  /** The open calls of sessions that are still there. */
  readonly running: () => RunningCall[];
  private readonly histories = new Map<string, PathEntry[]>();
  private readonly bases = new Map<string, Version | null>();
  private readonly attributes = new Map<string, ReadonlyMap<string, string>>();
  private readonly revisions = new Map<string, Revision[]>();
  private readonly questions = new Map<string, Question>();
  private readonly chains = new Map<Question, Chain>();
  private readonly weaves = new Map<string, Weave>();

  constructor(repo: Repository, sessions: Sessions, statuses: Statuses = new Statuses(repo.runtime)) {
    this.repo = repo;
    this.contents = new Contents(repo);
    this.statuses = statuses;
    this.running = lazy(() =>
      runningCalls(repo).filter((call) => {
        const session = sessions.find(call.session);
        return session !== undefined && sessions.isActive(session);
      }),
    );
  }

  history(tree: Tree, file: string): PathEntry[] {
    // A call records its changes and then closes. Read in this order, it is always seen in the one or the other.
    this.running();
    return cached(this.histories, keyOf(tree, file), () => historyOf(this.repo, tree.id, file));
  }

  /** Looks up many subjects with a few git processes in all. Asking one by one gives the same answers, slowly. */
  prepare(subjects: readonly Subject[]): void {
    for (const group of groupBy(subjects, ({ tree }) => tree.root).values()) {
      const paths = unique(group.map((subject) => subject.path));
      this.prepareBases(group[0].tree, paths);
      if (paths.length > 1) this.loadAttributes(group[0].tree, paths);
    }
    const chains = subjects.map((subject) => this.chain(subject, this.question(subject)));
    this.contents.prefetch(chains.filter((chain) => chain.steps.length > 0 && !soleMark(chain)).flatMap(blobsOf));
  }

  /** The marks that make it somebody's work. None for a clean file. It does not ask whether the file counts as work. */
  marks(subject: Subject): Mark[] {
    const question = this.question(subject);
    const { content, base } = question;
    if (sameVersion(content, base)) return [];
    const sole = soleMark(this.chain(subject, question));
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

  /** Its lines, compared with HEAD. */
  weave(subject: Subject): Weave {
    return cached(this.weaves, subjectKey(subject), () => this.weaveFor(subject, this.question(subject)));
  }

  /** The weave for any content and base of a path, such as a stash entry's or a commit's. */
  weaveFor(place: Pick<Subject, "tree" | "path">, question: Question): Weave {
    checkDeadline(this.repo.runtime, "working out who wrote what");
    const base = this.unfiltered(place.tree, place.path, question);
    return replay(this.contents, this.chain(place, base === question.base ? question : { ...question, base }));
  }

  /** How many lines it differs from HEAD by. */
  size(subject: Subject): { added: number; removed: number } {
    const question = this.question(subject);
    const textOf = (version: Version | null): string[] =>
      linesOf(this.contents, version).filter(isText).map(withoutCarriageReturn);
    const [before, after] = [textOf(this.unfiltered(subject.tree, subject.path, question)), textOf(question.content)];
    const kept = align(before, after).length;
    return { added: after.length - kept, removed: before.length - kept };
  }

  /** The work that would be gone if `replacement` took its place. */
  lostTo(subject: Subject, replacement: Version): LineWork[] {
    return workLost(this.weave(subject), linesOf(this.contents, replacement));
  }

  /** Generated files, and ignored ones but for the likes of `.env`, belong to nobody. */
  isWork({ tree, path: file }: Pick<Subject, "tree" | "path">): boolean {
    if (hasGeneratedName(file, this.repo.config) || this.attributesOf(tree, file).has(GENERATED)) return false;
    const ignored = lstat(tree.root) ? this.ignored(tree, file) : undefined;
    return !ignored || (ignored === "file" && (lstat(path.join(tree.root, file))?.size ?? 0) <= SMALL_IGNORED_FILE);
  }

  ignored(tree: Tree, file: string): "file" | "folder" | undefined {
    const status = this.statuses.peek(tree);
    if (!status) return this.base(tree, file) ? undefined : ignoredAs(gitIn(this.repo.runtime, tree), file);
    if (status.dirty.has(file)) return undefined;
    if (status.ignoredFiles.includes(file)) return "file";
    return status.ignoredFolders.some((folder) => isUnder(file, folder)) ? "folder" : undefined;
  }

  /** The history, the present content and HEAD's. */
  question(subject: Subject): Question {
    return cached(this.questions, subjectKey(subject), () => {
      const { tree, path: file, layer } = subject;
      const dirty = layer === "staged" ? this.statuses.of(tree).dirty.get(file) : undefined;
      // Staged content that equals the file is judged as the file, whose bytes the history knows unfiltered.
      if (dirty?.staged && !dirty.unstaged) return this.question({ ...subject, layer: "file" });
      const [history, base] = [this.history(tree, file), this.base(tree, file)];
      if (layer === "file") {
        const content = this.contents.look(path.join(tree.root, file));
        return { history, base, content, tail: this.inFlight(tree, file, content) };
      }
      const content = dirty?.staged ? (dirty.index ?? null) : base;
      const staging = history.findLast((entry) => entry.type === "stage");
      return { history, base, content, tail: staging && sameVersion(staging.after, content) ? staging : undefined };
    });
  }

  /** The authors of a change that no entry records yet, because their calls are still running. */
  inFlight(tree: Tree, file: string, content: Version | null): Mark | undefined {
    const calls = suspectsFor(this.runningSinceBefore(tree, file), tree, file, content);
    return calls.length > 0 ? { ...presumedOf(calls), at: this.repo.runtime.now() } : undefined;
  }

  /** The calls in a tree that began before a file last changed. */
  runningSinceBefore(tree: Tree, file: string): RunningCall[] {
    const changedAt = lazy(() => changeTime(path.join(tree.root, file)));
    return this.running().filter((call) => watchedIn(call, tree) && call.clock <= changedAt());
  }

  /** The file in HEAD. */
  base(tree: Tree, file: string): Version | null {
    this.prepareBases(tree, [file]);
    return this.bases.get(keyOf(tree, file)) ?? null;
  }

  private chain({ tree, path: file }: Pick<Subject, "tree" | "path">, question: Question): Chain {
    const revisionsSince = (since: number): Revision[] =>
      cached(this.revisions, `${keyOf(tree, file)}\0${since}`, () =>
        revisionsOf(gitIn(this.repo.runtime, tree), file, since),
      );
    return cached(this.chains, question, () => shortened(chainFor(question), revisionsSince));
  }

  /** Looks up many files in HEAD at once. */
  prepareBases(tree: Tree, files: readonly string[]): void {
    const { runtime } = this.repo;
    const dirty = this.statuses.peek(tree)?.dirty;
    const missing = files.filter((file) => !this.bases.has(keyOf(tree, file)));
    const asked = missing.filter((file) => !dirty?.has(file));
    const entries =
      asked.length > 0 ? entriesAt(gitOf(runtime, tree.commonDir), headOf(runtime, tree).commit, asked) : undefined;
    for (const file of missing) this.bases.set(keyOf(tree, file), dirty?.get(file)?.head ?? entries?.get(file) ?? null);
  }

  private attributesOf(tree: Tree, file: string): ReadonlyMap<string, string> {
    this.loadAttributes(tree, [file]);
    return this.attributes.get(keyOf(tree, file)) ?? new Map();
  }

  private loadAttributes(tree: Tree, files: readonly string[]): void {
    const missing = files.filter((file) => !this.attributes.has(keyOf(tree, file)));
    const asked = missing.filter((file) => mayHaveAttributes(tree, file));
    const found = attributesOf(gitIn(this.repo.runtime, tree), asked, [...FILTERS, GENERATED]);
    for (const file of missing) this.attributes.set(keyOf(tree, file), found.get(file) ?? new Map());
  }

  /** Under a filter such as LFS the disk never equals the blob, so the base is whichever version git would store as that blob. */
  private unfiltered(tree: Tree, file: string, { history, content, base }: Question): Version | null {
    if (!base || !FILTERS.some((name) => this.attributesOf(tree, file).has(name))) return base;
    const known = history.flatMap((entry) => (entry.type === "change" ? [entry.before, entry.after] : []));
    const candidates = unique(
      [content, ...known.slice(-4).reverse(), known[0]].flatMap((version) => version?.blob ?? []),
    );
    const git = gitIn(this.repo.runtime, tree);
    const blob = candidates.find((candidate) => {
      const input = this.contents.read(candidate);
      return input && git.ask(["hash-object", "--stdin", `--path=${file}`], { input }) === base.blob;
    });
    return blob ? { ...base, blob } : base;
  }
}

const keyOf = (tree: Tree, file: string): string => `${tree.root}\0${file}`;

const subjectKey = ({ tree, path: file, layer }: Subject): string => `${keyOf(tree, file)}\0${layer}`;

/** When a file last changed or, if it is gone, when the nearest folder above it did. */
export function changeTime(place: string): number {
  return lstat(place)?.ctimeMs ?? (place === path.dirname(place) ? 0 : changeTime(path.dirname(place)));
}

/** Most repositories set no attributes, and then git need not be asked. */
function mayHaveAttributes(tree: Tree, file: string): boolean {
  const folders = file
    .split("/")
    .map((_, index, parts) => path.join(tree.root, ...parts.slice(0, index), ".gitattributes"));
  return [...folders, path.join(tree.commonDir, "info/attributes")].some((candidate) => lstat(candidate));
}
