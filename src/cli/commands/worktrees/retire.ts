import { treeNamed } from "../../../features/worktrees/names.ts";
import { losesBranch, type Retirement, type RetireOptions, retireTree } from "../../../features/worktrees/retire.ts";
import { type Reason, TreeJudge, type TreeVerdict } from "../../../features/worktrees/verdict.ts";
import { restoreLine } from "../../../store/restore-line.ts";
import { uniqueBy } from "../../../system/collections.ts";
import { messageOf } from "../../../system/errors.ts";
import { treesOf } from "../../../system/git/trees.ts";
import { counted, listed, printable, shown } from "../../../system/text.ts";
import { duration } from "../../../system/time.ts";
import { asAge, CliCommand, type Flags } from "../../command.ts";
import { confirm, endEmptyPlan } from "../../confirm.ts";
import { type Context, enrolled, inRepository } from "../../context.ts";
import { paint, print, printJson, table } from "../../output.ts";
import { branchOf, folderOf, verdictJson, verdictText } from "./list.ts";

type Options = Flags & RetireOptions;

const HINTS: Partial<Record<Reason["code"], string>> = {
  unused: "A tree that never had a commit goes when you name it, or with --abandoned AGE.",
  ignored: "To let ignored files go unsaved, add --drop-ignored.",
  kept: "To end a hold, run: cotenant worktree keep --lift TREE",
};

export const retireCommand = new CliCommand("retire")
  .arguments("[trees...]")
  .summary("remove the trees whose work has landed, and their branches")
  .description(
    "Shows each linked tree, or those named by path or branch, with `retire` or the reason that it stays, and asks before it removes any. Ignored files such as .env are saved first, and `cotenant restore` brings a tree back.",
  )
  .option("--abandoned <age>", "also retire trees that never had a commit and have lain untouched this long", asAge)
  .option("--keep-branch", "delete no branch")
  .option("--drop-ignored", "go ahead where ignored files are too large or too many to save")
  .option("-n, --dry-run", "only show the plan")
  .flags("yes", "json", "as")
  .examples(
    "cotenant worktree retire",
    "cotenant worktree retire feature/cart --yes",
    "cotenant worktree retire --abandoned 14d --yes",
  )
  .action(retire);

async function retire(words: readonly string[], given: Options): Promise<void> {
  const context = enrolled(inRepository(given));
  const { scope, sessions, caller } = context;
  const options = { ...given, named: words.length > 0 };
  const trees = options.named ? words.map((word) => treeNamed(scope, word)) : treesOf(scope.commonDir);
  const judge = new TreeJudge(scope, sessions, caller);
  const linked = uniqueBy(trees, ({ id }) => id).filter((tree) => tree.linked);
  const verdicts = linked.map((tree) => judge.judge(tree, options));
  const going = verdicts.filter(({ reasons }) => reasons.length === 0);
  const outcomes = new Map<TreeVerdict, Retirement>();
  if (!options.json) showPlan(verdicts, judge, options, scope.runtime.cwd);
  try {
    if (going.length > 0 && !options.dryRun) {
      await confirm(`Retire ${counted(going.length, "tree")}?`, options);
      for (const verdict of going) outcomes.set(verdict, attempt(context, verdict, options));
    }
  } finally {
    if (options.json) printJson({ trees: verdicts.map((verdict) => asJson(verdict, outcomes.get(verdict))) });
    else showOutcomes(context, outcomes);
  }
  if (going.length === 0) endEmptyPlan(options);
  const hasFailed = [...outcomes.values()].some(({ retired }) => !retired);
  if (hasFailed || (options.named && going.length < verdicts.length)) process.exitCode = 1;
}

/** A failure on one tree must not stop the others from being retired and reported. */
function attempt({ scope, caller }: Context, verdict: TreeVerdict, options: Options): Retirement {
  try {
    return retireTree(scope, caller, verdict, options);
  } catch (error) {
    return { retired: false, reasons: [{ code: "unknown", text: printable(messageOf(error), 400) }] };
  }
}

function showPlan(verdicts: readonly TreeVerdict[], judge: TreeJudge, options: Options, cwd: string): void {
  const details = (verdict: TreeVerdict): string[] => {
    const { reasons, ignored, branch } = verdict;
    if (reasons.length > 0) return reasons.slice(1).map(({ text }) => `and ${text}`);
    const unsaved = [
      ...(ignored?.rebuildable ?? []).map((folder) => shown(`${folder}/`)),
      ...(ignored?.unsavable ?? []),
    ];
    return [
      ...(ignored?.toSave.length ? [`saved first: ${listed(ignored.toSave.map(shown))}`] : []),
      ...(unsaved.length > 0 ? [`not saved: ${listed(unsaved)}`] : []),
      ...(branch === undefined || losesBranch(judge, verdict, options) ? [] : ["its branch is not deleted"]),
    ];
  };
  const rows = verdicts.flatMap((verdict) => [
    [folderOf(verdict, cwd), branchOf(verdict), verdictText(verdict)],
    ...details(verdict).map((text) => ["", "", paint("dim", `  ${text}`)]),
  ]);
  print(rows.length > 0 ? table(rows) : "There are no linked trees.");
  for (const [code, way] of Object.entries(HINTS)) {
    if (verdicts.some(({ reasons }) => reasons.length === 1 && reasons[0]?.code === code)) print(paint("dim", way));
  }
}

function showOutcomes({ scope }: Context, outcomes: ReadonlyMap<TreeVerdict, Retirement>): void {
  for (const [verdict, outcome] of outcomes) {
    const folder = folderOf(verdict, scope.runtime.cwd);
    if (outcome.retired) {
      const way = restoreLine(scope, outcome.snapshot, { tree: verdict.tree.root });
      print(`Retired ${folder}${outcome.branchDeleted ? " and its branch" : ""}.`);
      print(paint("dim", `  For ${duration(scope.config.snapshots.keep)} this brings it back: ${way}`));
    } else print(`${folder} stays after all: ${outcome.reasons.map(({ text }) => text).join("; ")}`);
  }
}

function asJson(verdict: TreeVerdict, outcome: Retirement | undefined): object {
  const latest = outcome?.retired === false ? { ...verdict, reasons: outcome.reasons } : verdict;
  return { ...verdictJson(latest), retired: false, ...outcome };
}
