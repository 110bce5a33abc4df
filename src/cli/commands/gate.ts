import { awaitsTrust, checkTree, setExempt } from "../../coordination/gate.ts";
import { UserError } from "../../system/errors.ts";
import { quoted } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { enrolled, inScope, inTree } from "../context.ts";
import { print, printJson, remark } from "../output.ts";

const EXIT_STATUS = { passed: 0, failed: 1, unrun: 2 } as const;

const runCommand = new CliCommand("run")
  .summary("run the check in this tree")
  .description("Runs the check in this tree. Exits 1 if it fails, and 2 if it cannot run.")
  .flags("json")
  .examples("cotenant gate run --json")
  .action(runByHand);

const exemptCommand = new CliCommand("exempt")
  .summary("excuse a session from the gate")
  .description("Excuses a session from the gate for as long as the session lasts.")
  .argument("[session]", "by default, the session that runs this")
  .option("--revoke", "take the excuse back")
  .flags("as")
  .examples("cotenant gate exempt", "cotenant gate exempt fix-login --revoke")
  .action(exempt);

export const gateCommand = new CliCommand("gate")
  .summary("run the stop gate's check now, or excuse a session from it")
  .description(
    'The stop gate is the config\'s "gate": a check that runs when a session that changed files ends its turn.',
  )
  .examples("cotenant gate", "cotenant gate exempt")
  .addCommand(runCommand, { isDefault: true })
  .addCommand(exemptCommand);

function runByHand({ json }: Flags): void {
  const { scope, tree } = inTree();
  const { gate } = scope.config;
  if (awaitsTrust(scope)) throw new UserError("the gate's command is not trusted", "Review it with `cotenant trust`.");
  if (!gate) throw new UserError("no gate is configured", 'Put one in .cotenant.json: {"gate": "npm test"}');
  const check = checkTree(scope, gate, tree.root, !json);
  process.exitCode = EXIT_STATUS[check.outcome];
  if (json) printJson({ command: gate.command, tree: tree.root, ...check });
  else if (check.outcome === "passed") print("The gate passed.");
  else remark(`The gate ${check.outcome === "failed" ? "failed" : "could not run"}: ${check.detail}.`);
}

function exempt(named: string | undefined, options: Flags & { readonly revoke?: boolean }): void {
  const { scope, sessions, caller } = enrolled(inScope(options));
  const session = named === undefined ? caller : sessions.named(named);
  if (!session) {
    throw new UserError("this is not an agent's shell, so name the session to excuse", "`cotenant status` lists them.");
  }
  setExempt(scope, session, !options.revoke, caller);
  print(`${quoted(session.name)} is ${options.revoke ? "no longer " : ""}excused from the gate.`);
}
