import {
  type ConflictReport,
  type ConflictSide,
  predictConflicts,
  type SideChanges,
} from "../../features/conflicts/conflicts.ts";
import { counted, listed, quoted, shown } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { inRepository } from "../context.ts";
import { paint, print, printJson, table } from "../output.ts";

export const conflictsCommand = new CliCommand("conflicts")
  .summary("predict which trees' work, committed or not, would conflict")
  .description(
    "Merges every tree with every other and with the default branch, uncommitted work included, and lists the files that would conflict with their owners. Nothing in the repository changes. Exits 1 if there is a conflict.",
  )
  .flags("json")
  .examples("cotenant conflicts", "cotenant conflicts --json")
  .action(({ json }: Flags) => {
    const { scope, sessions } = inRepository();
    const report = predictConflicts(scope, sessions);
    if (json) printJson(report);
    else show(report);
    if (report.conflicts.length > 0) process.exitCode = 1;
  });

function show({ compared, conflicts, unchecked }: ConflictReport): void {
  for (const { sides, files } of conflicts) {
    const [one, two] = sides.map((side) => paint("bold", sideName(side)));
    print(`${one} and ${two} conflict in ${counted(files.length, "file")}:`);
    const rows = files.map(({ path, shares }) => [shown(path), shareText(shares[0]), "against", shareText(shares[1])]);
    print(table(rows, "  "));
  }
  for (const { tree, why } of unchecked) print(`${paint("yellow", "unchecked:")} ${shown(tree)}: ${why}`);
  if (conflicts.length > 0) return;
  if (compared.length < 2) print("No conflicts: there is no other tree or branch to compare with.");
  else print(`No conflicts among ${listed(compared.map(sideName))}.`);
}

const sideName = ({ tree, branch }: ConflictSide): string =>
  tree === undefined ? `branch ${shown(branch ?? "")}` : `${shown(tree)} (${branch ? shown(branch) : "detached"})`;

function shareText({ owners, unowned, uncommitted }: SideChanges): string {
  const names = [...owners.map((name) => quoted(name)), ...(unowned ? ["unowned"] : [])];
  return `${uncommitted ? "uncommitted" : "committed"}${names.length > 0 ? ` (${listed(names)})` : ""}`;
}
