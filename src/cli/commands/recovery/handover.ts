import type { Command } from "commander";
import { quoted } from "../../../base/text.ts";
import { prepareAdoption } from "../../../recovery/adopt.ts";
import { tell } from "../../../recovery/tell.ts";
import { confirm, hasTerminal } from "../../confirm.ts";
import { AS_OPTION, enrolled, inRepository, inTree, JSON_OPTION, YES_OPTION } from "../../context.ts";
import { examples, print, printJson } from "../../output.ts";
import { ownedTitle, type PlanFlags } from "./show.ts";

export function addAdopt(program: Command): void {
  program
    .command("adopt")
    .summary("take over somebody's work")
    .description(
      "Makes a session's uncommitted changes, commits, stash entries and stopped operation yours, or everybody's changes to some paths. No file changes, and the owners are told.",
    )
    .argument("<session|path...>", "with both, that session's changes to those paths")
    .option("--dry-run", "only list what would be taken over")
    .option(...YES_OPTION)
    .option(...JSON_OPTION)
    .option(...AS_OPTION)
    .addHelpText("after", examples("cotenant adopt fix-login", "cotenant adopt src/auth.ts"))
    .action(adopt);
}

async function adopt(words: string[], options: PlanFlags): Promise<void> {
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

export function addTell(program: Command): void {
  program
    .command("tell")
    .summary("leave a session a message")
    .description("Leaves a session a message, which it gets once, with its next tool call or prompt.")
    .argument("<session>", "its name or id")
    .argument("<text...>", "the message")
    // A message may begin with a dash.
    .allowUnknownOption()
    .option(...JSON_OPTION)
    .option(...AS_OPTION)
    .addHelpText("after", examples('cotenant tell fix-login "Please commit src/auth.ts: I need to rebase."'))
    .action((name: string, words: string[], options: PlanFlags) => {
      const told = tell(enrolled(inRepository(options)), name, words.join(" "));
      if (options.json) printJson(told);
      else if (told.state === "live") print(`${quoted(told.name)} gets it with its next call.`);
      else print(`${quoted(told.name)} is not working now (${told.state}), and gets it if it comes back.`);
    });
}
