import { GateFailure } from "../../features/land/gate.ts";
import { followLanding, type LandPlan, type LandRequest, land, planLanding } from "../../features/land/land.ts";
import { treeOnBranch } from "../../features/worktrees/names.ts";
import { type Retirement, retireTree } from "../../features/worktrees/retire.ts";
import { TreeJudge } from "../../features/worktrees/verdict.ts";
import { Sessions } from "../../sessions/registry.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { shortId } from "../../system/git/log.ts";
import { currentTree, primaryTree } from "../../system/git/trees.ts";
import { isWithin } from "../../system/paths.ts";
import { counted, printable, shown } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { confirm } from "../confirm.ts";
import { type Context, enrolled, inRepository } from "../context.ts";
import { print, printJson, remark, warn } from "../output.ts";
import { interruptibly } from "./worktrees/new-tree.ts";

type Options = Flags & Pick<LandRequest, "squash" | "keep" | "message">;

export const landCommand = new CliCommand("land")
  .summary("bring a tree's commits onto the default branch, and retire it")
  .description(
    "Replays a tree's commits on the local default branch, runs the gate on the result, and advances that branch under everybody's uncommitted work. A conflict or a failed gate changes nothing. It shows its plan and asks, and never pushes.",
  )
  .argument("[tree]", "its path, branch or folder's name; by default this one")
  .option("--squash", "make one commit of them")
  .option("-m, --message <text>", "the message of that commit")
  .option("--keep", "keep the tree and its branch")
  .option("--dry-run", "only show the plan")
  .flags("yes", "json", "as")
  .examples("cotenant land", "cotenant land feature/cart --squash --yes")
  .action(landTree);

async function landTree(name: string | undefined, options: Options): Promise<void> {
  if (options.message !== undefined && !options.squash) throw new UserError("-m needs --squash");
  const context = enrolled(inRepository(options));
  const { scope } = context;
  const request = {
    ...options,
    name,
    here: currentTree(scope.runtime),
    onWait: () => remark("Waiting for another landing."),
  };
  const plan = planLanding(context, request);
  const retires = plan.tree?.linked === true && !options.keep;
  if (!options.json) showPlan(plan, context, options, retires);
  if (options.dryRun) return options.json ? printJson(asJson(plan, false)) : undefined;
  await confirm("Land it?", options);
  const landed = await interruptibly((interruption) =>
    land(context, request, plan.source, interruption).catch((error: unknown) => {
      if (error instanceof GateFailure) for (const line of error.output) remark(`  | ${line}`);
      throw error;
    }),
  );
  if (!landed) return;
  const { trunk, tip, from } = landed;
  if (!options.json)
    print(
      tip === from
        ? `${shown(trunk)} has all of that already.`
        : `Landed. ${shown(trunk)} is at ${shortId(tip)}, and nothing was pushed.`,
    );
  const outcome = retires ? retire(context, landed, options) : undefined;
  try {
    if (!outcome?.retired) followLanding(context, landed);
  } catch (error) {
    warn(`the tree stays on its old commits: ${printable(messageOf(error), 400)}`);
  }
  if (options.json) printJson({ ...asJson(landed, true), ...outcome });
}

function showPlan(
  { commits, tree, trunk, branch }: LandPlan,
  { scope }: Context,
  { squash }: Options,
  retires: boolean,
): void {
  print(
    `${counted(commits.length, "commit")} of ${shown(branch ?? tree?.root ?? "")} onto ${shown(trunk)}${squash ? ", as one" : ""}:`,
  );
  for (const { id, subject } of commits) print(`  ${shortId(id)} ${printable(subject)}`);
  if (scope.config.gate) print("The gate runs on the result first.");
  if (retires && tree) print(`Then ${shown(tree.root)} is retired.`);
}

/** The command may run inside the tree, and the shell that started it may stand there. */
function retire({ scope, caller }: Context, { tree, trunk }: LandPlan, { json }: Options): Retirement | undefined {
  if (!tree) return undefined;
  const cwd = (treeOnBranch(scope, trunk) ?? primaryTree(scope.commonDir))?.root ?? scope.commonDir;
  process.chdir(cwd);
  const repo = { ...scope, runtime: { ...scope.runtime, cwd } };
  const criteria = { named: true, leaving: true };
  const verdict = new TreeJudge(repo, new Sessions(repo), caller).judge(tree, criteria);
  const { reasons } = verdict;
  const outcome: Retirement =
    reasons.length > 0 ? { retired: false, reasons } : retireTree(repo, caller, verdict, criteria);
  if (json) return outcome;
  if (!outcome.retired) print(`${shown(tree.root)} stays: ${outcome.reasons.map(({ text }) => text).join("; ")}`);
  else print(`Retired ${shown(tree.root)}.${isWithin(scope.runtime.cwd, tree.root) ? ` Go on in ${shown(cwd)}.` : ""}`);
  return outcome;
}

const asJson = ({ tree, branch, trunk, from, tip, commits }: LandPlan, landed: boolean): object => ({
  landed,
  tree: tree?.root ?? null,
  branch: branch ?? null,
  onto: trunk,
  from,
  to: tip,
  commits: commits.map(({ id, now, subject }) => ({ from: id, to: now, subject })),
  retired: false,
});
