import { userConfigFile } from "../../../config/load.ts";
import { pathFrom } from "../../../config/merge.ts";
import { rememberClone } from "../../../config/remember-clone.ts";
import { findClone, isCloneOf } from "../../../features/worktrees/clones.ts";
import { UserError } from "../../../system/errors.ts";
import { canonical } from "../../../system/paths.ts";
import type { Runtime } from "../../../system/runtime.ts";
import { shown } from "../../../system/text.ts";
import { declined, hasTerminal } from "../../confirm.ts";
import { type Context, commandRuntime, enrolled, inRepository } from "../../context.ts";
import { warn } from "../../output.ts";
import type { StartOptions } from "./new-tree.ts";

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
