// What `new`, `move` and `run` have in common: their options, finding the clone, signals and the report.

import { Option } from "commander";
import { userConfigFile } from "../../../config/load.ts";
import { pathFrom } from "../../../config/merge.ts";
import { findClone, isCloneOf, rememberClone } from "../../../features/worktrees/clones.ts";
import { Interrupted } from "../../../features/worktrees/command.ts";
import type { NewTree } from "../../../features/worktrees/create.ts";
import { UserError } from "../../../system/errors.ts";
import { shortId } from "../../../system/git/log.ts";
import { canonical } from "../../../system/paths.ts";
import { exitStatus } from "../../../system/platform/program.ts";
import type { Runtime } from "../../../system/runtime.ts";
import { listed, shown } from "../../../system/text.ts";
import type { CliCommand, Flags } from "../../command.ts";
import { declined, hasTerminal } from "../../confirm.ts";
import { type Context, commandRuntime, enrolled, inRepository } from "../../context.ts";
import { reportFailure } from "../../failure.ts";
import { remark, warn } from "../../output.ts";

export interface StartOptions extends Flags {
  readonly base?: string;
  readonly existing?: boolean;
  readonly repo?: string;
  readonly setup: boolean;
}

export const NO_SETUP_OPTION = ["--no-setup", "leave out the config's links, copies and set-up command"] as const;
export const PATH_OPTION = ["--path <folder>", "where to put it; by default beside the checkout"] as const;

export const withStartOptions = (command: CliCommand): CliCommand =>
  command
    .option("--base <commit>", "start here, not at the remote's default branch")
    .addOption(new Option("--existing", "use a branch that exists, here or on the remote").conflicts("base"))
    .option("--repo <owner/name>", "find the clone of this repository, wherever the command runs")
    .option(...NO_SETUP_OPTION);

export function reportNewTree({ branch, start, linked, copied, notes }: NewTree): void {
  notes.forEach(warn);
  const commit = shortId(start.commit);
  const from = start.from === start.commit || start.attach ? `at ${commit}` : `from ${shown(start.from)} (${commit})`;
  remark(`Made a tree for ${shown(branch)} ${from}.`);
  if (linked.length > 0) remark(`Linked ${listed(linked.map(shown))}.`);
  if (copied.length > 0) remark(`Copied ${listed(copied.map(shown))}.`);
}

export const newTreeJson = ({ tree, branch, start, linked, copied, notes }: NewTree): object => ({
  path: tree.root,
  branch,
  commit: start.commit,
  from: start.from,
  linked,
  copied,
  notes,
});

/** With `--repo`, changes to that repository's clone, and asks for the clone's folder if none is found. */
export async function inClone(options: StartOptions): Promise<Context> {
  if (options.repo === undefined) return enrolled(inRepository(options));
  const runtime = commandRuntime();
  const { folder, notes } = findClone(runtime, options.repo);
  notes.forEach(warn);
  process.chdir(folder ?? (await askForClone(runtime, options.repo)));
  return enrolled(inRepository(options));
}

async function askForClone(runtime: Runtime, repository: string): Promise<string> {
  const notFound = new UserError(
    `no clone of ${repository} was found`,
    `Clone it, or name its folder in ${shown(userConfigFile(runtime))}: {"clones": {"${repository}": "FOLDER"}}`,
  );
  if (!hasTerminal()) throw notFound;
  const prompts = await import("@clack/prompts");
  const folderOf = (typed = ""): string => canonical(pathFrom(runtime.cwd, typed.trim(), runtime.env));
  const typed = await prompts.text({
    message: `Where is your clone of ${repository}?`,
    validate: (text) => (isCloneOf(runtime, folderOf(text), repository) ? undefined : "No remote there says so."),
  });
  if (prompts.isCancel(typed)) throw declined();
  const remember = await prompts.confirm({ message: `Remember it in ${shown(userConfigFile(runtime))}?` });
  if (prompts.isCancel(remember)) throw declined();
  if (remember) rememberClone(runtime, repository, folderOf(typed));
  return folderOf(typed);
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A signal does not end the process while `work` runs, so that `work` can clear up first. */
export async function interruptibly<T>(work: (interruption: AbortSignal) => Promise<T>): Promise<T | undefined> {
  const controller = new AbortController();
  const abort = (signal: NodeJS.Signals): void => {
    // A second signal is passed on to the running command too.
    if (controller.signal.aborted) controller.signal.dispatchEvent(new Event("abort"));
    else controller.abort(signal);
  };
  for (const signal of SIGNALS) process.on(signal, abort);
  try {
    return await work(controller.signal);
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    reportFailure(error);
    process.exitCode = exitStatus({ signal: error.signal });
    return undefined;
  } finally {
    for (const signal of SIGNALS) process.off(signal, abort);
  }
}
