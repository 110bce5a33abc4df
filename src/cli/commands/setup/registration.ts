// What `install` and `uninstall` share: their options, and showing a plan before it is carried out.
import path from "node:path";
import type { Command } from "commander";
import { unique, uniqueBy } from "../../../base/collections.ts";
import { Refusal, UserError } from "../../../base/errors.ts";
import { canonical, homeFolder, isWithin, lstat } from "../../../base/paths.ts";
import { processRuntime } from "../../../base/runtime.ts";
import { printable, shown } from "../../../base/text.ts";
import { applyPlan } from "../../../clients/registration/apply.ts";
import type { FileProblem } from "../../../clients/registration/find.ts";
import { copyFolder } from "../../../clients/registration/places.ts";
import type { Change, Plan, Request } from "../../../clients/registration/plan.ts";
import { CLIENTS, type Client, clientNamed } from "../../../config/clients.ts";
import { treeAt } from "../../../git/trees.ts";
import { clientTitle } from "../../../sessions/session.ts";
import { confirm } from "../../confirm.ts";
import { JSON_OPTION, YES_OPTION } from "../../context.ts";
import { paint, print, printJson, remark, table, warn } from "../../output.ts";

export interface Options {
  readonly project?: boolean;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly json?: boolean;
}

interface Wording {
  readonly done: string;
  readonly nothingToDo: string;
  /** What the person must still do or know. */
  readonly notes: readonly string[];
}

export const withOptions = (command: Command): Command =>
  command
    .argument("[client...]", CLIENTS.map(({ id }) => id).join(", "))
    .option("--project", "in this tree's files, for the whole team, and not in your own")
    .option("--dry-run", "show the plan and change nothing")
    .option(...YES_OPTION)
    .option(...JSON_OPTION);

/** With no names, it is for the clients that `otherwise` gives. */
export function requestFor(
  names: readonly string[],
  { project }: Options,
  otherwise: () => readonly Client[],
): Request {
  const { cwd, env } = processRuntime();
  const treeRoot = project ? treeAt(canonical(cwd), env)?.root : undefined;
  if (project && !treeRoot)
    throw new UserError(
      `${shown(cwd)} is not in a git working tree`,
      "Run this inside the project, or leave out --project.",
    );
  const clients = names.length > 0 ? unique(names.map(clientNamed)) : otherwise();
  // This code runs from the bundle in dist/.
  return {
    clients,
    env,
    treeRoot,
    platform: process.platform,
    node: process.execPath,
    packageRoot: path.dirname(__dirname),
  };
}

export async function carryOut(plan: Plan, request: Request, options: Options, wording: Wording): Promise<void> {
  const steps = stepsOf(plan, request);
  const goesAhead = steps.length > 0 && !options.dryRun;
  // With --json, stdout is for the result alone.
  const say = options.json ? remark : print;
  if (steps.length > 0 && !(options.json && (options.yes || options.dryRun)))
    say(table(steps.map((step) => rowOf(step, request))));
  if (goesAhead) {
    await confirm("Make these changes?", options);
    applyPlan(plan, request.env);
  }
  const { problems, warnings } = plan;
  if (options.json) {
    const scope = request.treeRoot ? "project" : "user";
    printJson({
      scope,
      clients: request.clients.map(({ id }) => id),
      applied: goesAhead,
      changes: steps,
      problems,
      warnings,
      notes: wording.notes,
    });
  } else if (steps.length > 0) print(`\n${goesAhead ? wording.done : "Nothing was changed, since this is a dry run."}`);
  else if (problems.length === 0) print(wording.nothingToDo);
  if (!options.json && !options.dryRun) for (const note of wording.notes) print(`- ${note}`);
  for (const warning of warnings) warn(lineOf(warning));
  if (problems.length === 0) return;
  throw new Refusal(`left untouched: ${problems.map(lineOf).join("\n  and ")}`, "Mend that, and run this again.");
}

const lineOf = ({ file, line, message }: FileProblem): string =>
  `${printable(file, 400)}${line ? `:${line}` : ""}: ${message}`;

interface Step extends Pick<Change, "client" | "what" | "file"> {
  readonly action: "create" | "change" | "remove";
}

/** The files of the package's copy count as one. */
function stepsOf({ changes }: Plan, { env }: Request): Step[] {
  const steps = changes.map(({ client, what, file, before, after }): Step => {
    const action = before ? (after ? "change" : "remove") : "create";
    return { client, what, action, file: what === "package" ? copyFolder(env) : file };
  });
  return uniqueBy(steps, ({ file }) => file);
}

const COLOURS = { create: "green", change: "yellow", remove: "red" } as const;

function rowOf({ client, what, action, file }: Step, { env, treeRoot }: Request): string[] {
  const brief = (place: string): string => {
    if (treeRoot && isWithin(place, treeRoot)) return path.relative(treeRoot, place);
    return isWithin(place, homeFolder(env)) ? path.join("~", path.relative(homeFolder(env), place)) : place;
  };
  // A cloned project's folder may be a link to anywhere.
  const isLinked = treeRoot && isWithin(file, treeRoot) ? canonical(file) !== file : lstat(file)?.isSymbolicLink();
  const target = isLinked ? ` -> ${brief(canonical(file))}` : "";
  return [
    clientTitle(client ?? "cotenant"),
    what,
    paint(COLOURS[action], action),
    printable(brief(file) + target, 400),
  ];
}
