import path from "node:path";
import { clientTitle } from "../../clients/catalog.ts";
import { examine, examineAndFix } from "../../features/doctor/doctor.ts";
import type { Check, CheckStatus } from "../../system/check.ts";
import { groupBy, uniqueBy } from "../../system/collections.ts";
import { homeFolder } from "../../system/paths.ts";
import { counted } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { commandRuntime, runningSource } from "../context.ts";
import { paint, print, printJson, table } from "../output.ts";

const COLOURS = {
  ok: "green",
  fixed: "green",
  note: "cyan",
  warning: "yellow",
  "could-not-run": "yellow",
  problem: "red",
} as const;

export const doctorCommand = new CliCommand("doctor")
  .summary("prove that the guard is alive, and repair it")
  .description(
    "Runs each registered hook in a scratch repository, and checks the clients' settings, the config, git and the records. Exits 1 on a problem.",
  )
  .option("--fix", "apply the fixes that are safe")
  .flags("json")
  .examples("cotenant doctor", "cotenant doctor --fix")
  .action(({ fix, json }: Flags & { readonly fix?: boolean }) => {
    const found = (fix ? examineAndFix : examine)(commandRuntime(), runningSource());
    const checks = uniqueBy(found, ({ status, client, message }) => `${status} ${client} ${message}`);
    const ok = !checks.some(({ status }) => status === "problem");
    if (json) printJson({ ok, checks: checks.map(({ repair, ...check }) => ({ ...check, fixable: Boolean(repair) })) });
    else print(report(checks));
    process.exitCode = ok ? 0 : 1;
  });

function report(checks: readonly Check[]): string {
  const sections = [...groupBy(checks, ({ client }) => client)].sort(([a], [b]) => Number(!a) - Number(!b));
  const blocks = sections.map(
    ([client, own]) =>
      `${paint("bold", client ? clientTitle(client) : "General")}\n${table(own.flatMap(rowsOf), "  ")}`,
  );
  return [...blocks, summaryOf(checks)].join("\n\n");
}

function rowsOf({ status, message, fix, repair }: Check): string[][] {
  const brief = message.replaceAll(` ${homeFolder(process.env)}${path.sep}`, ` ~${path.sep}`);
  const label = paint(COLOURS[status], status.replaceAll("-", " ").padEnd("problem".length));
  return [[label, brief], ...(fix ? [["", paint("dim", `${fix}${repair ? " (--fix does this)" : ""}`)]] : [])];
}

function summaryOf(checks: readonly Check[]): string {
  const count = (wanted: CheckStatus): number => checks.filter(({ status }) => status === wanted).length;
  const parts = [
    count("problem") > 0 ? counted(count("problem"), "problem") : "No problem found",
    count("warning") > 0 && counted(count("warning"), "warning"),
    count("could-not-run") > 0 && `${counted(count("could-not-run"), "check")} could not run`,
    count("fixed") > 0 && `${count("fixed")} fixed`,
  ];
  const offer = checks.some(({ repair }) => repair) ? " `cotenant doctor --fix` applies the safe fixes." : "";
  return `${parts.filter(Boolean).join(", ")}.${offer}`;
}
