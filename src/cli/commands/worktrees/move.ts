import { Option } from "commander";
import { type MovedFile, type MoveRequest, type MoveResult, moveToNewTree } from "../../../features/worktrees/move.ts";
import { listed, shellLine, shown } from "../../../system/text.ts";
import { CliCommand, type Flags } from "../../command.ts";
import { enrolled, inTree, warnIfUnhooked } from "../../context.ts";
import { inDoubtTitle } from "../../diffs.ts";
import { print, printJson, remark, warn } from "../../output.ts";
import { interruptibly, NO_SETUP_OPTION, newTreeJson, PATH_OPTION, reportNewTree } from "./new-tree.ts";

type Options = Flags & Pick<MoveRequest, "path" | "setup" | "partial" | "base" | "existing">;

export const moveCommand = new CliCommand("move")
  .arguments("<branch>")
  .summary("take your uncommitted changes to a new tree, and leave everybody else's")
  .description(
    "Makes a tree with a new branch that has this tree's commits but for peers' unpushed ones, and moves your uncommitted changes into it, by line where a file is shared. Everybody else's stay. The last line of output is the tree's path.",
  )
  .option("--base <commit>", "start the branch here")
  .addOption(new Option("--existing", "use a branch that exists, here or on the remote").conflicts("base"))
  .option("--partial", "go ahead even if some of your changes have to stay behind")
  .option(...PATH_OPTION)
  .option(...NO_SETUP_OPTION)
  .flags("json", "as")
  .examples(
    'tree=$(cotenant worktree move feature/cart) && cd "$tree"',
    "cotenant worktree move fix/total --base origin/main",
  )
  .action(moveOut);

async function moveOut(branch: string, options: Options): Promise<void> {
  const context = enrolled(inTree(options));
  warnIfUnhooked(context);
  await interruptibly(async (interruption) => {
    const move = await moveToNewTree(context, { ...options, branch, interruption });
    if (options.json)
      return printJson({ ...newTreeJson(move), moved: move.moved, stuck: move.stuck, inDoubt: move.inDoubt });
    reportNewTree(move);
    reportFiles(move);
    const { caller, scope } = context;
    remark(
      caller
        ? scope.runtime.clients.wayInto(caller.client, move.tree.root)
        : `Work there from now on: ${shellLine(["cd", move.tree.root])}`,
    );
    print(move.tree.root);
  });
}

function reportFiles({ moved, stuck, inDoubt }: MoveResult): void {
  const names = (files: readonly MovedFile[]): string =>
    listed(files.map(({ path, shared }) => shown(path) + (shared ? " (your lines)" : "")));
  const [sure, presumed] = [moved.filter((file) => !file.presumed), moved.filter((file) => file.presumed)];
  if (sure.length > 0) remark(`Moved ${names(sure)}.`);
  if (presumed.length > 0) remark(`Moved what changed while a command of yours ran: ${names(presumed)}.`);
  if (inDoubt.length > 0) remark(inDoubtTitle(inDoubt));
  if (moved.length + stuck.length + inDoubt.length === 0) remark("You had no uncommitted changes to move.");
  for (const { path, why } of stuck) warn(`${shown(path)} stays where it was, since ${why}`);
}
