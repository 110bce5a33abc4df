// What `new`, `move` and `run` have in common.

import path from "node:path";
import { type Command, Option } from "commander";
import { UserError } from "../../../base/errors.ts";
import { canonical, homeFolder } from "../../../base/paths.ts";
import { processRuntime, type Runtime } from "../../../base/runtime.ts";
import { listed, shown } from "../../../base/text.ts";
import { userConfigFile } from "../../../config/load.ts";
import { rememberClone } from "../../../config/remember-clone.ts";
import { shortId } from "../../../git/log.ts";
import { findClone, isCloneOf } from "../../../worktrees/clones.ts";
import { Interrupted } from "../../../worktrees/command.ts";
import type { NewTree } from "../../../worktrees/create.ts";
import { declined, hasTerminal } from "../../confirm.ts";
import { type AsOption, type Context, enrolled, inRepository } from "../../context.ts";
import { reportFailure } from "../../failure.ts";
import { remark, warn } from "../../output.ts";

export interface StartOptions extends AsOption {
  readonly base?: string;
  readonly existing?: boolean;
  readonly repo?: string;
  readonly setup: boolean;
}

export const NO_SETUP_OPTION = ["--no-setup", "leave out the config's links, copies and set-up command"] as const;
export const PATH_OPTION = ["--path <folder>", "where to put it; by default beside the checkout"] as const;

export const withStartOptions = (command: Command): Command =>
  command
    .option("--base <commit>", "start here, not at the remote's default branch")
    .addOption(new Option("--existing", "use a branch that exists, here or on the remote").conflicts("base"))
    .option("--repo <owner/name>", "find the clone of this repository, wherever the command runs")
    .option(...NO_SETUP_OPTION);

export async function inClone(options: StartOptions): Promise<Context> {
  if (options.repo === undefined) return enrolled(inRepository(options));
  const runtime = processRuntime();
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
  const placeOf = (typed = ""): string =>
    canonical(path.resolve(typed.trim().replace(/^~(?=$|[\\/])/, () => homeFolder(runtime.env))));
  const typed = await prompts.text({
    message: `Where is your clone of ${repository}?`,
    validate: (text) => (isCloneOf(runtime, placeOf(text), repository) ? undefined : "No remote there says so."),
  });
  if (prompts.isCancel(typed)) throw declined();
  const remember = await prompts.confirm({ message: `Remember it in ${shown(userConfigFile(runtime))}?` });
  if (prompts.isCancel(remember)) throw declined();
  if (remember) rememberClone(runtime, repository, placeOf(typed));
  return placeOf(typed);
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A signal does not end the process while `work` runs, so that it can clear up first. */
export async function interruptibly<T>(work: (interruption: AbortSignal) => Promise<T>): Promise<T | undefined> {
  const controller = new AbortController();
  const abort = (signal: NodeJS.Signals): void => {
    // Asked a second time, the command is sent the signal again.
    if (controller.signal.aborted) controller.signal.dispatchEvent(new Event("abort"));
    else controller.abort(signal);
  };
  for (const signal of SIGNALS) process.on(signal, abort);
  try {
    return await work(controller.signal);
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    reportFailure(error);
    process.exitCode = error.status;
    return undefined;
  } finally {
    for (const signal of SIGNALS) process.off(signal, abort);
  }
}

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
