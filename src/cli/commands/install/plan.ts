// What `install` and `uninstall` share: their options, and showing a plan before it is carried out.

import path from "node:path";
import { CLIENTS, clientNamed, clientTitle } from "../../../clients/catalog.ts";
import { applyPlan } from "../../../clients/registration/apply.ts";
import type { FileProblem } from "../../../clients/registration/find.ts";
import { copyFolder } from "../../../clients/registration/own-files.ts";
import type { InstallPlan, InstallRequest, PlannedChange } from "../../../clients/registration/plan.ts";
import type { Client } from "../../../clients/registration/setup.ts";
import { unique, uniqueBy } from "../../../system/collections.ts";
import { Refusal, UserError } from "../../../system/errors.ts";
import { currentTree } from "../../../system/git/trees.ts";
import { canonical, isWithin, lstat } from "../../../system/paths.ts";
import { printable, shown } from "../../../system/text.ts";
import type { CliCommand, Flags } from "../../command.ts";
import { confirm, endEmptyPlan } from "../../confirm.ts";
import { commandRuntime, runningSource } from "../../context.ts";
import { fromHome, paint, print, printJson, remark, table, warn } from "../../output.ts";

export interface InstallOptions extends Flags {
  readonly project?: boolean;
}

interface Wording {
  readonly done: string;
  readonly nothingToDo: string;
  /** What the person must still do or know. */
  readonly notes: readonly string[];
}

export const withOptions = (command: CliCommand): CliCommand =>
  command
    .argument("[client...]", CLIENTS.map(({ id }) => id).join(", "))
    .option("--project", "in this tree's files, for the whole team, and not in your own")
    .option("--dry-run", "only show the plan")
    .flags("yes", "json");

/** With no names, it is for the clients that `otherwise` gives. */
export function requestFor(
  names: readonly string[],
  { project }: InstallOptions,
  otherwise: () => readonly Client[],
): InstallRequest {
  const { cwd, env } = commandRuntime();
  const treeRoot = project ? currentTree({ cwd, env })?.root : undefined;
  if (project && !treeRoot)
    throw new UserError(
      `${shown(cwd)} is not in a git working tree`,
      "Run this inside the project, or leave out --project.",
    );
  const clients = names.length > 0 ? unique(names.map(clientNamed)) : otherwise();
  return { ...runningSource(), clients, env, treeRoot };
}

export async function carryOut(
  plan: InstallPlan,
  request: InstallRequest,
  options: InstallOptions,
  wording: Wording,
): Promise<void> {
  const { problems, warnings } = plan;
  const steps = stepsOf(plan, request);
  const goesAhead = steps.length > 0 && !options.dryRun;
  // With --json, stdout is for the result alone, and the plan is shown only to be asked about.
  const showsPlan = steps.length > 0 && !(options.json && (options.yes || options.dryRun));
  if (showsPlan) (options.json ? remark : print)(table(steps.map((step) => rowOf(step, request))));
  let applied = false;
  try {
    if (goesAhead) {
      await confirm("Make these changes?", options);
      applyPlan(plan, request.env);
      applied = true;
    }
  } finally {
    const scope = request.treeRoot ? "project" : "user";
    const clients = request.clients.map(({ id }) => id);
    if (options.json) printJson({ scope, clients, applied, changes: steps, problems, warnings, notes: wording.notes });
  }
  if (!options.json) printOutcome(plan, options, wording);
  for (const warning of warnings) warn(lineOf(warning));
  if (problems.length > 0)
    throw new Refusal(`left untouched: ${problems.map(lineOf).join("\n  and ")}`, "Mend that, and run this again.");
  if (steps.length === 0) endEmptyPlan(options);
}

function printOutcome(
  { changes, problems }: InstallPlan,
  { dryRun }: InstallOptions,
  { done, nothingToDo, notes }: Wording,
): void {
  if (changes.length > 0) print(`\n${dryRun ? "Nothing was changed, since this is a dry run." : done}`);
  else if (problems.length === 0) print(nothingToDo);
  if (!dryRun) for (const note of notes) print(`- ${note}`);
}

const lineOf = ({ file, line, message }: FileProblem): string =>
  `${printable(file, 400)}${line ? `:${line}` : ""}: ${message}`;

interface RegistrationStep extends Pick<PlannedChange, "client" | "what" | "file"> {
  readonly action: "create" | "change" | "remove";
}

function actionOf({ before, after }: PlannedChange): RegistrationStep["action"] {
  if (!before) return "create";
  return after ? "change" : "remove";
}

/** The files of the package's copy count as one. */
function stepsOf({ changes }: InstallPlan, { env }: InstallRequest): RegistrationStep[] {
  const steps = changes.map((change): RegistrationStep => {
    const { client, what, file } = change;
    return { client, what, action: actionOf(change), file: what === "package" ? copyFolder(env) : file };
  });
  return uniqueBy(steps, ({ file }) => file);
}

const COLOURS = { create: "green", change: "yellow", remove: "red" } as const;

function rowOf({ client, what, action, file }: RegistrationStep, { env, treeRoot }: InstallRequest): string[] {
  const brief = (target: string): string =>
    treeRoot && isWithin(target, treeRoot) ? path.relative(treeRoot, target) : fromHome(target, env);
  // A cloned project's folder may be a link to anywhere.
  const isLinked = treeRoot && isWithin(file, treeRoot) ? canonical(file) !== file : lstat(file)?.isSymbolicLink();
  const link = isLinked ? ` -> ${brief(canonical(file))}` : "";
  return [clientTitle(client ?? "cotenant"), what, paint(COLOURS[action], action), printable(brief(file) + link, 400)];
}
