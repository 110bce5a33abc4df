import { prepareAdoption } from "../../features/adopt/adopt.ts";
import { CliCommand, type Flags } from "../command.ts";
import { confirm, hasTerminal } from "../confirm.ts";
import { enrolled, inTree } from "../context.ts";
import { ownedTitle } from "../diffs.ts";
import { print, printJson } from "../output.ts";

export const adoptCommand = new CliCommand("adopt")
  .summary("take over somebody's work")
  .description(
    "Makes a session's uncommitted changes, commits, stash entries and stopped operation yours, or everybody's changes to some paths. No file changes, and the owners are told.",
  )
  .argument("<session|path...>", "with both, that session's changes to those paths")
  .option("--dry-run", "only list what would be taken over")
  .flags("yes", "json", "as")
  .examples("cotenant adopt fix-login", "cotenant adopt src/auth.ts")
  .action(adopt);

async function adopt(words: string[], options: Flags): Promise<void> {
  const context = enrolled(inTree(options));
  const { items, apply } = prepareAdoption(context, context.tree, words);
  const goesAhead = items.length > 0 && !options.dryRun;
  if (!options.json) for (const { title, owners } of items) print(`  ${ownedTitle(title, owners)}`);
  // For a session, the hook has asked the person already.
  if (goesAhead && !context.caller && hasTerminal()) await confirm("Take this over?", options);
  if (goesAhead) apply();
  if (options.json) printJson({ adopted: goesAhead, items });
  else if (items.length === 0) print("Nothing to adopt: nobody else has work there.");
  else if (goesAhead) print("It is yours now. `cotenant diff` shows the changes, and `cotenant commit` commits them.");
}
