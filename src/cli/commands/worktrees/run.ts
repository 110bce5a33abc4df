import { Option } from "commander";
import { type RunRequest, runInTree } from "../../../features/worktrees/run.ts";
import { CliCommand } from "../../command.ts";
import { print, remark, warn } from "../../output.ts";
import { endLike, passThrough } from "../../pass-through.ts";
import { inClone, interruptibly, reportNewTree, type StartOptions, withStartOptions } from "./new-tree.ts";

type Options = StartOptions & Pick<RunRequest, "push"> & RunRequest["pr"] & { readonly pr?: boolean };

const forPull = (flags: string, description: string): Option => new Option(flags, description).implies({ pr: true });

export const runCommand = withStartOptions(new CliCommand("run").arguments("<branch> <command...>"))
  .usage("[options] <branch> -- <command...>")
  .summary("run a command in a temporary tree")
  .description(
    "Runs a command in a temporary tree with a new branch, and exits as the command did. The tree is removed however it ends. Uncommitted leftovers are saved first, and a branch with commits is kept.",
  )
  .option("--push", "push the branch if the command succeeds")
  .option("--pr", "push, then open a pull request with gh")
  .addOption(forPull("--title <text>", "the pull request's title; by default from the commits"))
  .addOption(forPull("--body <text>", "the pull request's text"))
  .addOption(forPull("--draft", "open it as a draft"))
  .flags("as")
  .examples(
    "cotenant worktree run chore/check -- npm test",
    "cotenant worktree run chore/deps --repo acme/shop --pr -- sh -c 'npm update && git commit -am Update'",
  )
  .action(run);

async function run(branch: string, command: [string, ...string[]], options: Options): Promise<void> {
  const context = await inClone(options);
  const execute: RunRequest["execute"] = (root, env) => {
    process.chdir(root);
    return passThrough(command, env, () => undefined).finally(() => process.chdir(context.scope.commonDir));
  };
  const request = { ...options, branch, command, execute, pr: options.pr ? options : undefined };
  const listener = { made: reportNewTree, note: remark, warn, pullRequest: print };
  const ending = await interruptibly((interruption) => runInTree(context, { ...request, interruption }, listener));
  if (ending) endLike(ending);
}
