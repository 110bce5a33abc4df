import { version } from "../../package.json";
import { codeOf } from "../system/errors.ts";
import { CliCommand } from "./command.ts";
import { adoptCommand } from "./commands/adopt.ts";
import { allowCommand } from "./commands/allow.ts";
import { auditCommand } from "./commands/audit.ts";
import { claimCommand, releaseCommand } from "./commands/claim.ts";
import { commitCommand } from "./commands/commit.ts";
import { completeWordCommand, completionCommand } from "./commands/completion.ts";
import { conflictsCommand } from "./commands/conflicts.ts";
import { demoCommand } from "./commands/demo.ts";
import { diffCommand } from "./commands/diff.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { explainCommand } from "./commands/explain.ts";
import { hookCommand, keepLeasesCommand, mcpCommand, pollUpstreamCommand } from "./commands/for-programs.ts";
import { gateCommand } from "./commands/gate.ts";
import { gcCommand } from "./commands/gc.ts";
import { giveCommand } from "./commands/give.ts";
import { installCommand, uninstallCommand } from "./commands/install/install.ts";
import { landCommand } from "./commands/land.ts";
import { logCommand } from "./commands/log.ts";
import { portCommand } from "./commands/port.ts";
import { restoreCommand } from "./commands/restore.ts";
import { slotCommand } from "./commands/slot.ts";
import { snapshotsCommand } from "./commands/snapshots.ts";
import { stageCommand } from "./commands/stage.ts";
import { statusCommand } from "./commands/status/status.ts";
import { syncCommand } from "./commands/sync.ts";
import { tellCommand } from "./commands/tell.ts";
import { testCommand } from "./commands/test.ts";
import { trustCommand } from "./commands/trust.ts";
import { undoCommand } from "./commands/undo.ts";
import { verifyCommand } from "./commands/verify.ts";
import { worktreeCommand } from "./commands/worktrees/worktree.ts";
import { reportFailure } from "./failure.ts";
import { clearProgress } from "./output.ts";

const GROUPS = {
  "Set up:": [demoCommand, installCommand, uninstallCommand, hookCommand, trustCommand, mcpCommand, completionCommand],
  "See what goes on:": [statusCommand, explainCommand, logCommand, allowCommand],
  "Share a tree, and get work back:": [
    commitCommand,
    stageCommand,
    syncCommand,
    diffCommand,
    undoCommand,
    giveCommand,
    adoptCommand,
    tellCommand,
    restoreCommand,
    snapshotsCommand,
    gcCommand,
  ],
  "Work apart:": [worktreeCommand, landCommand, portCommand],
  "Take turns:": [claimCommand, releaseCommand, slotCommand, gateCommand],
  "Check what has moved:": [verifyCommand, conflictsCommand],
  "Check the guard:": [doctorCommand, testCommand, auditCommand],
};
const HIDDEN = [completeWordCommand, keepLeasesCommand, pollUpstreamCommand];

const program = new CliCommand("cotenant")
  .description("Lets several coding agents and a person share one git repository without losing each other's work.")
  .version(version)
  .examples("cotenant demo", "cotenant install", "cotenant status --watch");
for (const [heading, commands] of Object.entries(GROUPS)) {
  for (const command of commands) program.commandsGroup(heading).addCommand(command);
}
for (const command of HIDDEN) program.addCommand(command, { hidden: true });

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 2));

process.on("exit", clearProgress);

program.parseAsync().catch((error: unknown) => {
  process.exitCode = reportFailure(error);
});
