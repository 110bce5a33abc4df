import path from "node:path";
import { createTree } from "../../../features/worktrees/create.ts";
import { CliCommand } from "../../command.ts";
import { print, printJson } from "../../output.ts";
import {
  inClone,
  interruptibly,
  newTreeJson,
  PATH_OPTION,
  reportNewTree,
  type StartOptions,
  withStartOptions,
} from "./new-tree.ts";

interface Options extends StartOptions {
  readonly path?: string;
}

export const newCommand = withStartOptions(new CliCommand("new").arguments("<branch>"))
  .summary("make a tree and branch off the remote's default branch")
  .description(
    "Makes a tree with a new branch, off the remote's default branch as it is now. A name that exists here or on the remote is refused. The last line of output is the tree's path.",
  )
  .option(...PATH_OPTION)
  .flags("json", "as")
  .examples('cd "$(cotenant worktree new feature/cart)"', "cotenant worktree new --existing bug/login")
  .action(makeTree);

async function makeTree(branch: string, options: Options): Promise<void> {
  // Resolved first, since --repo changes the working directory.
  const folder = options.path === undefined ? undefined : path.resolve(options.path);
  const context = await inClone(options);
  await interruptibly(async (interruption) => {
    const made = await createTree(context, { ...options, branch, path: folder, interruption });
    if (options.json) return printJson(newTreeJson(made));
    reportNewTree(made);
    print(made.tree.root);
  });
}
