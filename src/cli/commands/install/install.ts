import path from "node:path";
import { Option } from "commander";
import { CLIENTS } from "../../../clients/catalog.ts";
import { isOnMachine } from "../../../clients/registration/find.ts";
import { launcherFile } from "../../../clients/registration/own-files.ts";
import {
  type InstallPlan,
  type InstallRequest,
  planInstall,
  planUninstall,
} from "../../../clients/registration/plan.ts";
import type { Client } from "../../../clients/registration/setup.ts";
import { checkVersion } from "../../../clients/registration/version.ts";
import { UserError } from "../../../system/errors.ts";
import { findProgram } from "../../../system/platform/find-program.ts";
import { listed, shown } from "../../../system/text.ts";
import { CliCommand } from "../../command.ts";
import { hasTerminal, isAgreed } from "../../confirm.ts";
import { print } from "../../output.ts";
import { carryOut, type InstallOptions, requestFor, withOptions } from "./plan.ts";

export const installCommand = withOptions(new CliCommand("install"))
  .addOption(
    new Option("--hook <way>", "have the watcher answer the hooks, or start Node for each")
      .choices(["resident", "spawned"])
      .conflicts("project"),
  )
  .option("--allow-commands", "for Claude Code: let agents run cotenant's harmless commands with no prompt")
  .summary("register with the coding agents on this machine")
  .description("Registers with the clients named, or with all that are found. It shows its plan and asks first.")
  .examples("cotenant install", "cotenant install claude-code codex --project --yes")
  .action(async (names: string[], options: InstallOptions & Pick<InstallRequest, "hook" | "allowCommands">) => {
    const request = { ...requestFor(names, options, foundClients), hook: options.hook };
    const plain = planInstall(request);
    const allowCommands = options.allowCommands ?? (await offerRules(plain, options));
    const plan = allowCommands ? planInstall({ ...request, allowCommands }) : plain;
    await carryOut(plan, request, options, {
      done: "Installed.",
      nothingToDo: "Already installed.",
      notes: notesOn(plan, request),
    });
  });

/** `--yes` is no answer to this, since it widens what an agent may do unasked. */
async function offerRules(
  { offered = [], changes }: InstallPlan,
  { yes, dryRun, json }: InstallOptions,
): Promise<boolean> {
  if (offered.length === 0 || changes.length === 0 || yes || dryRun || json || !hasTerminal()) return false;
  print(`Claude Code prompts before each cotenant command, unless it has these rules:\n  ${offered.join("\n  ")}`);
  return isAgreed("Add them?");
}

function foundClients(): Client[] {
  const clients = CLIENTS.filter((client) => isOnMachine(client, process.env));
  if (clients.length > 0) return clients;
  throw new UserError(
    "no coding agent was found on this machine",
    `Name the ones to register with: ${CLIENTS.map(({ id }) => id).join(", ")}.`,
  );
}

function notesOn(
  { changes, problems, offered = [] }: InstallPlan,
  { clients, env, treeRoot, platform }: InstallRequest,
): string[] {
  const changed = clients.filter(({ id }) => changes.some(({ client }) => client === id));
  const notes = changed.map(({ title, setup }) =>
    [
      `${title}:`,
      setup().afterwards,
      treeRoot && setup().afterwardsInProject,
      setup().unguarded && `It is not guarded ${setup().unguarded}.`,
    ]
      .filter(Boolean)
      .join(" "),
  );
  notes.push(...clients.flatMap((client) => checkVersion(client, env)).map(({ message, fix }) => `${message}. ${fix}`));
  if (offered.length > 0 && changed.length > 0)
    notes.push(
      `So that cotenant's harmless commands do not prompt, \`cotenant install --allow-commands\` adds permission rules such as ${offered[0]}.`,
    );
  if (treeRoot && changed.length > 0) {
    const folders = changed.map((client) => client.projectFolder).join(", ");
    notes.push(`Commit the changes in ${folders}, so that every worktree and teammate has them.`);
    if (platform === "win32")
      notes.push("PowerShell cannot run some of a project's hooks. Also run `cotenant install` for yourself.");
  }
  if (problems.length < clients.length && !findProgram("cotenant", env)) {
    const bin = shown(path.dirname(launcherFile(env)));
    notes.push(
      `\`cotenant\` is not on the PATH, and refusals advise agents to run it. Install it globally, or add ${bin} to the PATH.`,
    );
  }
  return notes;
}

export const uninstallCommand = withOptions(new CliCommand("uninstall"))
  .summary("take the registration out again")
  .description("Takes cotenant out of the clients named, or of all. Snapshots stay in each repository's .git/cotenant.")
  .examples("cotenant uninstall", "cotenant uninstall codex --project")
  .action(async (names: string[], options: InstallOptions) => {
    const request = requestFor(names, options, () => CLIENTS);
    const plan = planUninstall(request);
    const rest = Object.keys(plan.registered).map(shown);
    await carryOut(plan, request, options, {
      done: "Uninstalled. Restart running sessions.",
      nothingToDo: `Nothing is registered ${request.treeRoot ? "in this project" : "for this user"}.`,
      notes: rest.length > 0 ? [`Still registered in ${listed(rest)}.`] : [],
    });
  });
