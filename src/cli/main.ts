import { Command } from "commander";
import { version } from "../../package.json";
import { codeOf } from "../system/errors.ts";
import { checkupCommands } from "./commands/checks/index.ts";
import { coordinationCommands } from "./commands/coordination/index.ts";
import { freshnessCommands } from "./commands/freshness/index.ts";
import { guardCommands } from "./commands/guard/index.ts";
import { recoveryCommands } from "./commands/recovery/index.ts";
import { setupCommands } from "./commands/setup/index.ts";
import { worktreeCommands } from "./commands/worktrees/index.ts";
import { reportFailure, reportMisuse } from "./failure.ts";
import { clearProgress, examples } from "./output.ts";

const GROUPS = {
  "Set up:": setupCommands,
  "See what goes on:": guardCommands,
  "Share a tree, and get work back:": recoveryCommands,
  "Work apart:": worktreeCommands,
  "Take turns:": coordinationCommands,
  "Check what has moved:": freshnessCommands,
  "Check the guard:": checkupCommands,
};

function buildProgram(): Command {
  const program = new Command("cotenant")
    .description("Lets several coding agents and a person share one git repository without losing each other's work.")
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: reportMisuse })
    .showHelpAfterError("Add --help to see how it is used.")
    .addHelpText("after", examples("cotenant demo", "cotenant install", "cotenant status --watch"));
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program);
  }
  return program;
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 2));

process.on("exit", clearProgress);

buildProgram()
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = reportFailure(error);
  });
