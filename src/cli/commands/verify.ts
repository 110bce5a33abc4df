import { readNote, type Verified, verify } from "../../features/verify/verify.ts";
import { UserError } from "../../system/errors.ts";
import { shown } from "../../system/text.ts";
import { asList, CliCommand, type Flags } from "../command.ts";
import { inTree } from "../context.ts";
import { paint, print, printJson, table } from "../output.ts";

interface Options extends Flags {
  readonly file?: readonly string[];
}

const COLOURS = { ok: "green", drift: "red", unchecked: "yellow" } as const;

export const verifyCommand = new CliCommand("verify")
  .summary("check that PRs, branches, files and tickets are still as a note says")
  .description(
    "Checks references, and what is said of them, against git, GitHub (through gh) and the configured ticket look-ups. Exits 1 on drift, and 2 if there is none but something could not be checked.",
  )
  .argument("[ref...]", "a PR, issue, branch, commit, path or ticket id, or a sentence about some")
  .option(
    "-f, --file <notes>",
    "check the references in a memory or hand-off file (- for stdin); can be repeated",
    asList,
  )
  .flags("json")
  .examples('cotenant verify "PR #23 is open" "branch fix-login" src/auth.ts', "cotenant verify --file HANDOFF.md")
  .action(run);

function run(references: readonly string[], { file: files = [], json }: Options): void {
  if (references.length + files.length === 0)
    throw new UserError(
      "there is nothing to verify",
      'Name a reference, in quotes if it has a #: "PR #23". Or give --file NOTES.',
    );
  const { scope, tree } = inTree();
  const notes = files.map((file) => (file === "-" ? readNote("stdin", 0) : readNote(file, file)));
  const results = verify(scope, tree, { references, notes });
  const count = (wanted: Verified["status"]): number => results.filter(({ status }) => status === wanted).length;
  if (json) printJson({ results, drift: count("drift"), unchecked: count("unchecked") });
  else if (results.length === 0)
    print("Nothing was checked: no PR, issue, branch, commit, file or ticket is named there.");
  else print(table(results.map(row)));
  if (count("drift") > 0) process.exitCode = 1;
  else if (count("unchecked") > 0) process.exitCode = 2;
}

const row = ({ status, message, file, line }: Verified): string[] => [
  paint(COLOURS[status], status),
  file === undefined ? message : `${message} ${paint("dim", `(${shown(file)}:${line})`)}`,
];
