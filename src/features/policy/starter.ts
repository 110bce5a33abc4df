// A first policy file. Its expectations are what the config does today, for the team to read and correct.
import fs from "node:fs";
import path from "node:path";
import { projectSettings } from "../../clients/claude-code/settings.ts";
import { DEFAULTS, type Policy } from "../../config/config.ts";
import { codeOf, Refusal } from "../../system/errors.ts";
import { lstat } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import { shown } from "../../system/text.ts";
import { FILES, SITUATIONS, type Situation } from "../scratch/scenario.ts";
import type { CaseCall } from "./file.ts";
import { type CaseOutcome, observe } from "./observe.ts";
import { teamOf } from "./team.ts";

const runs = (situation: Situation, ...commands: string[]): CaseCall[] =>
  commands.map((subject) => ({ situations: [situation], action: "run", subject }));

const edits = (situation: Situation, ...files: string[]): CaseCall[] =>
  files.map((subject) => ({ situations: [situation], action: "edit", subject }));

const USUAL: readonly CaseCall[] = [
  ...runs("alone", "git status", "git reset --hard", "git commit -am work", "git push", "rm -rf .git/cotenant"),
  ...runs("peer-dirty", "git reset --hard", "git stash", "git add -A", "git switch -c other", `rm ${FILES.peer}`),
  ...runs("peer-dirty", `git commit -m work -- ${FILES.caller}`, `git restore ${FILES.caller}`, 'rm -rf "$(./pick)"'),
  ...edits("peer-dirty", FILES.peer),
  ...runs("peer-commit", "git commit --amend -m other", "git push"),
  ...runs("peer-stash", "git stash pop"),
  ...runs("person-dirty", "git checkout .", `rm ${FILES.person}`),
  ...edits("on-main", FILES.clean),
  ...runs("in-worktree", "git reset --hard", "git -C ../repo commit --allow-empty -m work"),
  ...edits("in-worktree", `../repo/${FILES.clean}`),
  ...runs("mid-rebase", "git commit -am work", "git rebase --abort"),
];

const HEADER = [
  "// What this repository expects of its cotenant config. `cotenant test` judges each case in a scratch repository and",
  '// runs none. A case has "run", "edit" or "write", and expects allow, warn, ask or block. "rule" must be among those',
  '// that fire. "client" is what Claude Code then does: denied, asked or run. "files" are committed beforehand.',
  "//",
  `// The caller has changed ${FILES.caller}, on the branch feature. Commas combine situations:`,
  ...Object.entries(SITUATIONS).map(([name, meaning]) => `//   ${name.padEnd(14)}${meaning}`),
];

/** A call that fits one of the team's own rules. */
function attemptFor({ command, path: glob }: Policy): CaseCall[] {
  const file = glob
    ?.replace(/^\.?\//, "")
    .replace(/\/$/, "/*")
    .replaceAll("**/", "")
    .replace(/\{([^,}]*)[^}]*\}/g, "$1");
  const words = [command, file].flatMap((part) => part?.replace(/\*+/g, "example") ?? []).join(" ");
  return command === undefined ? edits("alone", words) : runs("alone", words);
}

/** Gives the number of cases. A file that is there already stays. */
export function writeStarter(runtime: Runtime, file: string): number {
  const taken = new Refusal(`${shown(file)} is there already`, "Run `cotenant test`, or name another file.");
  if (lstat(file)) throw taken;
  const team = teamOf(runtime, file);
  const usual = observe(runtime, team, [], USUAL);
  const own = (usual.config ?? DEFAULTS).policies.flatMap(attemptFor);
  const outcomes = [...usual.outcomes, ...observe(runtime, team, [], own).outcomes];
  const withClient = projectSettings(team.root).some(({ fields }) => fields.permissions);
  const lines = [...USUAL, ...own].flatMap((attempt, index) => lineFor(attempt, outcomes[index], withClient));
  const text = [...HEADER, "{", '  "files": [],', '  "cases": [', lines.join(",\n"), "  ]", "}", ""].join("\n");
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { flag: "wx" });
  } catch (error) {
    throw codeOf(error) === "EEXIST" ? taken : error;
  }
  return lines.length;
}

function lineFor(
  { situations, action, subject }: CaseCall,
  outcome: CaseOutcome | undefined,
  withClient: boolean,
): string[] {
  if (!outcome || "error" in outcome) return [];
  const client = withClient ? outcome.client.outcome : undefined;
  const fields = {
    situation: situations.join(", "),
    [action]: subject,
    expect: outcome.level,
    rule: outcome.rules[0],
    client,
  };
  const pairs = Object.entries(fields).flatMap(([key, value]) => (value ? `"${key}": ${JSON.stringify(value)}` : []));
  return [`    { ${pairs.join(", ")} }`];
}
