import { prepareGift } from "../../features/adopt/adopt.ts";
import { UserError } from "../../system/errors.ts";
import { quoted } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { enrolled, inTree } from "../context.ts";
import { print, printJson } from "../output.ts";

export const giveCommand = new CliCommand("give")
  .summary("hand your work over")
  .usage("[options] <session>|--anyone [path...]")
  .description(
    "Makes your uncommitted changes, commits, stash entries and stopped operation another session's or, given paths, your changes to those. No file changes, and nobody is asked.",
  )
  .argument("[session|path...]")
  .option("--anyone", "let every session treat it as its own")
  .option("--dry-run", "only list what would be handed over")
  .flags("yes", "json", "as")
  .examples("cotenant give reviewer", "cotenant give --anyone PLAN.md")
  .action((words: string[], options: Flags & { readonly anyone?: boolean }) => {
    const context = enrolled(inTree(options));
    const [name, paths] = options.anyone ? [undefined, words] : [words[0], words.slice(1)];
    if (!options.anyone && name === undefined) throw new UserError("no session is named", "Name one, or add --anyone.");
    const { items, apply, taker } = prepareGift(context, context.tree, name, paths);
    const goesAhead = items.length > 0 && !options.dryRun;
    if (goesAhead) apply();
    if (options.json) return printJson({ given: goesAhead, to: taker?.id ?? null, items });
    for (const { title } of items) print(`  ${title}`);
    if (items.length === 0) print("Nothing to give: you have no work there.");
    else if (goesAhead)
      print(taker ? `It is the work of ${quoted(taker.name)} now.` : "Anyone may commit, change or discard it now.");
  });
