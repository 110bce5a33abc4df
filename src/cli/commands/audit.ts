import { type AuditedFile, type AuditReport, audit } from "../../features/audit/audit.ts";
import { counted, listed, printable, shown } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { commandRuntime } from "../context.ts";
import { paint, print, printJson, table } from "../output.ts";

export const auditCommand = new CliCommand("audit")
  .summary("find skills, hooks and scripts that change git state unisolated")
  .description(
    "Reads the project's skills, commands, agents, hooks and scripts, and says of each whether it changes git state, and whether in a worktree of its own. Nothing is run. Exits 1 on a finding. A file can state `cotenant-audit: exempt REASON` in a comment.",
  )
  .argument("[path...]", "files or folders (default: where agents' files and scripts usually are)")
  .flags("json")
  .examples("cotenant audit", "cotenant audit .claude/skills scripts/release.sh")
  .action((paths: readonly string[], { json }: Flags) => {
    const report = audit(commandRuntime(), paths);
    if (json) printJson(report);
    else show(report);
    if (report.findings.length > 0) process.exitCode = 1;
  });

function show({ files, findings }: AuditReport): void {
  if (files.length === 0) {
    print("Nothing was audited: no skill, command, agent, hook or script was found.");
    return;
  }
  const header = ["file", "kind", "changes git state", "isolated", "exempt"].map((title) => paint("bold", title));
  print(`${table([header, ...files.map(row)])}\n`);
  for (const { file, line, check, message, fix } of findings)
    print(`${shown(file)}:${line}: ${paint("red", check)}: ${message}\n  ${fix}`);
  const gaps = files.flatMap(({ file, unchecked }) => unchecked.map((gap) => ({ file, ...gap })));
  for (const { file, line, why } of gaps)
    print(`${shown(file)}:${line}: ${paint("yellow", "unchecked")}: cotenant cannot tell ${printable(why)}`);
  const rest = gaps.length > 0 ? `, and ${counted(gaps.length, "part")} unchecked` : "";
  print(`${counted(findings.length, "finding")} in ${counted(files.length, "file")}${rest}.`);
}

const yesOrNo = (holds: boolean): string => (holds ? "yes" : "no");

const row = ({ file, kind, changes, isolated, exempt, unchecked }: AuditedFile): string[] => [
  shown(file),
  kind,
  listed(changes.map((verb) => printable(verb, 30))) || (unchecked.length > 0 ? "unknown" : "no"),
  isolated === undefined ? "-" : yesOrNo(isolated),
  printable(exempt ?? "-", 80),
];
