// What makes a script unsafe beside other sessions. Each check gives the steps at fault.

import { neverWrites } from "../../predict/programs/readers.ts";
import { sketchOf, type Word } from "../../predict/shell/words.ts";
import { uniqueBy } from "../../system/collections.ts";
import { isUnder } from "../../system/paths.ts";
import { shown } from "../../system/text.ts";
import type { TraceStep } from "./trace.ts";

interface Fault {
  readonly line: number;
  readonly message: string;
}

interface Check {
  /** `text` is the whole file. */
  readonly find: (steps: readonly TraceStep[], text: string) => Fault[];
  readonly fix: string;
}

const TEMPORARY = /^(?:-[\w-]+=)?(\/(?:var\/|private\/)?tmp\/+[^/\s]\S*)$/;
const LOOKS_LIKE_A_PATH = /^\.{1,2}(\/|$)|^:|\*|\/$|\.[a-z]{1,5}$/i;
const HANDLES_A_FILE = /file_?path|notebook_path/i;

const is = (step: TraceStep, ...verbs: string[]): boolean => verbs.includes(step.git?.verb ?? "");
const wordsAre = ({ program, words }: TraceStep, start: string): boolean =>
  `${[program, ...words.map(({ text }) => text)].join(" ")} `.startsWith(`${start} `);
const faults = (steps: readonly TraceStep[], message: string): Fault[] => steps.map(({ line }) => ({ line, message }));

/** The steps that are `first` and have a `then` somewhere after them. */
const followedBy = (
  steps: readonly TraceStep[],
  first: (step: TraceStep) => boolean,
  then: (later: TraceStep, step: TraceStep) => boolean,
): TraceStep[] =>
  steps.filter((step, index) => first(step) && steps.slice(index + 1).some((later) => then(later, step)));

const looksLikePath = (word: Word): boolean =>
  LOOKS_LIKE_A_PATH.test(sketchOf(word)) || (!word.known && /file|path/i.test(word.text));

function switchesBranch(step: TraceStep): boolean {
  if (!step.git?.changes) return wordsAre(step, "gh pr checkout");
  const { args } = step.git;
  if (is(step, "switch") || (is(step, "checkout") && args.has("b", "B", "orphan", "detach"))) return true;
  const [target, more] = args.operands;
  const restoresFiles = more || args.separator === 0 || args.has("patch", "ours", "theirs", "pathspec-from-file");
  return is(step, "checkout") && target !== undefined && !restoresFiles && !looksLikePath(target);
}

/** An entry that is named by its commit id is surely the script's own. */
const takesFromStash = (step: TraceStep): boolean =>
  is(step, "stash pop") || (is(step, "stash apply") && /^(stash@.*|\d*)$/.test(step.git?.args.operands[0]?.text ?? ""));

function branchMadeBy(step: TraceStep): Word | undefined {
  const args = step.git?.changes ? step.git.args : undefined;
  if (is(step, "branch"))
    return args?.has("delete", "D") ? undefined : args?.operands.at(args.has("move", "M") ? -1 : 0);
  if (!is(step, "checkout", "switch", "worktree add")) return undefined;
  return ["b", "B", "create", "force-create"].map((name) => args?.value(name)).find(Boolean);
}

const isSameName = (a: Word, b: Word | undefined): boolean =>
  b !== undefined &&
  sketchOf(a) === sketchOf(b) &&
  (sketchOf(a).length > 1 || a.text.replace(/\W/g, "") === b.text.replace(/\W/g, ""));

function forcedBranches(steps: readonly TraceStep[]): Fault[] {
  const deletes = (step: TraceStep): boolean =>
    is(step, "branch") &&
    Boolean(step.git?.args.has("D") || (step.git?.args.has("delete") && step.git.args.has("force")));
  const makesAgain = (later: TraceStep, { git }: TraceStep): boolean =>
    git?.args.operands.some((name) => isSameName(name, branchMadeBy(later))) === true;
  const overwrites = (step: TraceStep): boolean =>
    branchMadeBy(step) !== undefined &&
    Boolean(step.git?.args.has("B", "force-create") || (is(step, "branch") && step.git?.args.has("force")));
  return [
    ...faults(
      followedBy(steps, deletes, makesAgain),
      "force-deletes a branch to reuse its name, though it may be another session's",
    ),
    ...faults(steps.filter(overwrites), "overwrites a branch of the same name, though it may be another session's"),
  ];
}

/** Each path once, on the line that spells it. A lock has to have a fixed name. */
function fixedTemporaryPaths(steps: readonly TraceStep[], text: string): Fault[] {
  const uses = steps
    .filter(({ program, git }) =>
      git ? git.changes || git.verb === "clone" : program === ">" || !neverWrites(program),
    )
    .filter(({ program }) => program !== "mktemp")
    .flatMap(({ words, line }) =>
      words.flatMap((word) => {
        const file = word.known ? TEMPORARY.exec(word.text)?.[1]?.replace(/\/+$/, "") : undefined;
        return file === undefined || /\block\b/.test(file) ? [] : [{ file, line }];
      }),
    );
  const lines = text.split("\n");
  const lineSpelling = (file: string, used: number): number => {
    const assigned = lines.findIndex((row) => /^[^#]*=/.test(row) && row.includes(file));
    return assigned < 0 || lines[used - 1]?.includes(file) ? used : assigned + 1;
  };
  const outermost = uses.filter(({ file }) => !uses.some((other) => other.file !== file && isUnder(file, other.file)));
  return uniqueBy(outermost, ({ file }) => file).map(({ file, line }) => ({
    line: lineSpelling(file, line),
    message: `uses the fixed path ${shown(file)}, which two runs at once would share`,
  }));
}

function treesLeftBehind(steps: readonly TraceStep[], text: string): Fault[] {
  const adds = (step: TraceStep): boolean => is(step, "worktree add");
  const removes = (later: TraceStep): boolean =>
    is(later, "worktree remove", "worktree prune") || wordsAre(later, "cotenant worktree retire");
  const tidied = followedBy(steps, adds, removes).map(({ line }) => line);
  // A skill may tell the agent to clean up in a sentence, outside any code block.
  const isToldLater = ({ line }: TraceStep): boolean =>
    text
      .split("\n")
      .slice(line)
      .some((row) => /`(git worktree remove|cotenant worktree retire)\b/.test(row));
  const left = steps.filter((step) => adds(step) && !tidied.includes(step.line) && !isToldLater(step));
  return faults(left, "adds a worktree that nothing removes");
}

function readsBranch(step: TraceStep): boolean {
  const words = step.words.map(({ text }) => text);
  if (is(step, "rev-parse")) return words.includes("--abbrev-ref") && words.includes("HEAD");
  return is(step, "symbolic-ref")
    ? words.includes("HEAD") && !step.git?.changes
    : step.git?.args.has("show-current") === true;
}

function branchSwitches(steps: readonly TraceStep[]): Fault[] {
  const shared = steps.filter((step) => switchesBranch(step) && !step.directory.isolated);
  return faults(shared, "switches branch in the shared tree, under everybody who works there");
}

function stashBrackets(steps: readonly TraceStep[]): Fault[] {
  const stashes = (step: TraceStep): boolean => is(step, "stash push", "stash save");
  return faults(
    followedBy(steps, stashes, takesFromStash),
    "stashes and pops: the stash takes everybody's edits, and all trees share it, so the pop may take another's entry",
  );
}

function branchesOfCwd(steps: readonly TraceStep[], text: string): Fault[] {
  const reads = steps.filter(readsBranch);
  if (!HANDLES_A_FILE.test(text) || reads.some(({ directory }) => directory.computed)) return [];
  return faults(
    reads,
    "reads the branch of the current directory, though the file that it judges may be in another tree",
  );
}

export const CHECKS = {
  "branch-switch": {
    find: branchSwitches,
    fix: "Work in a tree of its own: `cotenant worktree run BRANCH -- COMMAND`.",
  },
  "stash-bracket": { find: stashBrackets, fix: "Do the work that needs a clean tree in a new worktree." },
  "force-delete-branch": {
    find: forcedBranches,
    fix: "Give each run's branch a name of its own, or stop if the name is taken.",
  },
  "fixed-temp-path": { find: fixedTemporaryPaths, fix: "Make the path with `mktemp`." },
  "worktree-cleanup": { find: treesLeftBehind, fix: "Remove it in a `trap … EXIT`, or use `cotenant worktree run`." },
  "cwd-branch": {
    find: branchesOfCwd,
    fix: 'Ask in the file\'s own folder: `git -C "$(dirname "$file")" branch --show-current`.',
  },
} as const satisfies Record<string, Check>;

export const changesGitState = (step: TraceStep): boolean => step.git?.changes ?? wordsAre(step, "gh pr checkout");

/** `worktree`, `fetch` and `branch` count as isolated, since a script needs them to make and remove its own tree. */
export const isIsolated = (step: TraceStep): boolean =>
  step.directory.isolated || /^(worktree .*|fetch|branch)$/.test(step.git?.verb ?? "");
