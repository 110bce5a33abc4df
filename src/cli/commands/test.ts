import path from "node:path";
import { POLICY_FILE } from "../../features/policy/file.ts";
import { type CaseResult, type PolicyReport, testPolicy } from "../../features/policy/run.ts";
import { writeStarter } from "../../features/policy/starter.ts";
import { defaultPolicyFile } from "../../features/policy/team.ts";
import { counted, printable, shown } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { commandRuntime, warnOfMistakes } from "../context.ts";
import { paint, print, printJson, table } from "../output.ts";

export const testCommand = new CliCommand("test")
  .summary("check that the config does what the team expects")
  .description(
    "Puts each case of a policy file to the hook, in scratch repositories with the team's config. No case's command is run. Exits 1 on a mismatch.",
  )
  .argument("[file]", `the policy file (default: ${POLICY_FILE}, beside the config)`)
  .option("--init", "write a starter that passes under today's config")
  .flags("json")
  .examples("cotenant test --init", "cotenant test")
  .action((named: string | undefined, { init, json }: Flags & { readonly init?: boolean }) => {
    const runtime = commandRuntime();
    const file = named === undefined ? defaultPolicyFile(runtime) : path.resolve(runtime.cwd, named);
    if (!init) return present(file, testPolicy(runtime, file), json);
    const cases = writeStarter(runtime, file);
    if (json) return printJson({ file, cases });
    print(
      `Wrote ${counted(cases, "case")} to ${brief(file)}. They say what the config does today: read them, and commit the file.`,
    );
  });

const brief = (file: string): string => shown(path.relative(commandRuntime().cwd, file));

function present(file: string, report: PolicyReport, json?: boolean): void {
  const { team, results, unfired } = report;
  const ok = results.every(({ passed }) => passed);
  warnOfMistakes(team);
  if (json) printJson({ ok, file, config: team.files, cases: results, unfired });
  else printReport(file, report);
  process.exitCode = ok ? 0 : 1;
}

function printReport(file: string, { team, results, unfired }: PolicyReport): void {
  const failed = results.filter(({ passed }) => !passed);
  const heading = ["", "situation", "case", "expected", "actual"].map((word) => paint("bold", word));
  print(table([heading, ...results.map(rowOf)]));
  for (const result of failed) print(`\n${brief(file)}:${result.line}: ${detailOf(result)}`);
  if (unfired.length > 0) print(`\nNo case fires these configured rules: ${unfired.join(", ")}`);
  const config = team.files.map(brief).join(" and ") || "the default config";
  print(`\n${results.length - failed.length} of ${counted(results.length, "case")} passed under ${config}.`);
}

const titleOf = ({ name, action, subject }: CaseResult): string =>
  printable(name ?? (action === "run" ? subject : `${action} ${subject}`), 60);

function rowOf(result: CaseResult): string[] {
  const { passed, situations, expect, rule, client, actual } = result;
  const verdict = (level?: string, rules?: string, outcome?: string): string =>
    [[level, rules && `(${rules})`].filter(Boolean).join(" "), outcome].filter(Boolean).join(", ");
  return [
    passed ? paint("green", "ok") : paint("red", "FAIL"),
    situations.join(", "),
    titleOf(result),
    verdict(expect, passed ? undefined : rule, client),
    "error" in actual
      ? "could not run"
      : verdict(actual.level, actual.rules.join(", "), client && actual.client.outcome),
  ];
}

function detailOf(result: CaseResult): string {
  const { actual, client } = result;
  if ("error" in actual) return `${titleOf(result)}\n  ${actual.error}`;
  const lines = (actual.message ?? "The hook has no objection.").split("\n");
  if (client) lines.push(`Claude Code: ${actual.client.outcome} (${printable(actual.client.by)})`);
  return [titleOf(result), ...lines].join("\n  ");
}
