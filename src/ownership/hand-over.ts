// Writes `handed` records: lines that are moved or given to somebody, and checkpoints.
import { join } from "node:path";
import type { Contents } from "../store/contents.ts";
import type { Authorship, Handed } from "../store/records.ts";
import { placed, readLast, record } from "../store/timelines.ts";
import { sameVersion, type Version } from "../store/version.ts";
import { uniqueBy } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { timeLeft } from "../system/runtime.ts";
import { SECOND } from "../system/time.ts";
import type { Blame } from "./blame.ts";
import { linesOf } from "./lines/lines.ts";
import { encodeWeave } from "./lines/stored-weave.ts";
import { type Line, NOBODY, type Weave, weaveIn, workIn } from "./lines/weave.ts";
import { textsOf } from "./texts.ts";
import { soleMark } from "./timeline/chain.ts";
import { changesIn, historyOf, versionAfter } from "./timeline/history.ts";

export interface HandOver {
  readonly path: string;
  readonly version: Version | null;
  /** The lines of `version`, with their owners. */
  readonly weave: Weave;
  /** What `weave` has been compared with, if that is known. */
  readonly base?: Version | null;
}

const MOST_TRIES = 4;

/** Says that the file's lines have these owners from now on. The caller has looked at the file since it got `version`. */
export function handOver(contents: Contents, tree: Tree, given: HandOver, session: string | undefined): void {
  const { state, runtime } = contents.repo;
  for (let attempt = 0; attempt < MOST_TRIES; attempt++) {
    const records = readLast(state, tree.id, given.path);
    const { n = 0, version = given.version } = placed(records).at(-1) ?? {};
    const { entries } = historyOf(records, textsOf(contents));
    const held = entries.findLastIndex((entry) => sameVersion(versionAfter(entry), given.version));
    // Others may have gone on from that version already.
    const weave = changesIn(sameVersion(version, given.version) ? [] : entries.slice(held)).reduce(
      (lines, { after, author, at }) => weaveIn(lines, linesOf(contents, after), { ...author, at }),
      given.weave,
    );
    const about = { at: runtime.now(), session, tree: tree.id, path: given.path, n: n + 1 };
    const handed = { ...about, ...handedWeave(contents, tree, { ...given, version, weave }) };
    record(state, [handed]);
    const winner = placed(readLast(state, tree.id, given.path)).find((other) => other.n === handed.n);
    if (!winner || (winner.type === "handed" && winner.weave === handed.weave)) return;
  }
}

/** Says whose an index entry is, since the file may never have held its content. */
export function handOverStaged(
  { repo }: Contents,
  tree: Tree,
  entries: readonly { readonly path: string; readonly version: Version | null; readonly by: readonly string[] }[],
): void {
  const about = { type: "handed", at: repo.runtime.now(), tree: tree.id, staged: true, n: 0 } as const;
  record(
    repo.state,
    entries.map(({ path, version, by }) => ({ ...about, path, version, owners: [{ by }] })),
  );
}

const authorshipOf = ({ by, presumed, doubt }: Authorship): Authorship => ({ by, presumed, doubt });

/** The fields of a `handed` record that describe the lines. */
export function handedWeave(
  contents: Contents,
  tree: Tree,
  { path, version, weave, base }: HandOver,
): Pick<Handed, "type" | "version" | "weave" | "base" | "owners"> {
  // Marked, the person's lines can be told from those that only a move of HEAD has made uncommitted.
  const marked = weave.map((line) => (line.added || line.committed !== undefined ? line : { ...line, added: NOBODY }));
  const owners = workIn(marked).map(({ mark }) => authorshipOf(mark));
  return {
    type: "handed",
    version,
    base,
    weave: contents.put(encodeWeave(marked, linesOf(contents, version)), join(tree.root, path)),
    owners: uniqueBy(owners, (owner) => JSON.stringify(owner)),
  };
}

const STEPS_BETWEEN_CHECKPOINTS = 8;
/** A call that waits for an answer may yet change who wrote what, but is not waited for longer than this. */
const MOST_STEPS_BETWEEN = 32;
const MOST_REMOVED_LINES = 1000;
const TIME_TO_FINISH = 3 * SECOND;

/** Keeps the cost of a verdict independent of a file's earlier edits. A checkpoint that loses a race is merely void. */
export function checkpoint(blame: Blame, tree: Tree, paths: readonly string[], closed?: string): void {
  const { contents, repo } = blame;
  const due = paths.filter((path) => {
    const history = blame.recent(tree, path);
    const steps = history.length - 1 - history.findLastIndex(({ type }) => type === "handed");
    const isAwaited = (): boolean => blame.intentsOn(tree, path).some(({ write, call }) => write && call !== closed);
    return steps >= MOST_STEPS_BETWEEN || (steps >= STEPS_BETWEEN_CHECKPOINTS && !isAwaited());
  });
  for (const path of due) {
    if (timeLeft(repo.runtime) < TIME_TO_FINISH) return;
    blame.prepareBases(tree, due);
    const last = placed(blame.records(tree, path)).at(-1);
    const question = last && blame.questionAbout(tree, path, last.version);
    if (!last || !question || sameVersion(last.version, question.base)) continue;
    const { version } = last;
    const chain = blame.chainFor({ tree, path }, question);
    const [sole, { base }] = [soleMark(chain), chain];
    const lines = sole
      ? ({ type: "handed", version, base, owners: [authorshipOf(sole)] } as const)
      : handedWeave(contents, tree, {
          path,
          version,
          base,
          weave: withoutOldest(blame.weaveFor({ tree, path }, question)),
        });
    record(repo.state, [{ at: repo.runtime.now(), tree: tree.id, path, n: last.n + 1, checkpoint: true, ...lines }]);
  }
}

/** A file that is rewritten over and over piles up removed lines. `undo` needs them all, and reads past checkpoints. */
function withoutOldest(weave: Weave): Weave {
  const isGone = ({ live, committed }: Line): boolean => !live && committed === undefined;
  const newestFirst = weave.filter(isGone).sort((a, b) => (b.removed?.at ?? 0) - (a.removed?.at ?? 0));
  const dropped = new Set(newestFirst.slice(MOST_REMOVED_LINES));
  return weave.filter((line) => !dropped.has(line));
}
