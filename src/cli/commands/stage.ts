import { stageOwnWork } from "../../features/commit/stage.ts";
import { listed, shown } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { enrolled, inTree, warnIfUnhooked } from "../context.ts";
import { print, printJson } from "../output.ts";

export const stageCommand = new CliCommand("stage")
  .summary("stage your changes and nobody else's")
  .description("Stages what `cotenant commit` would take, by line where a file is shared.")
  .argument("[path...]", "stage only the changes in these")
  .flags("json", "as")
  .examples("cotenant stage && git diff --cached")
  .action((paths: string[], options: Flags) => {
    const context = enrolled(inTree(options));
    warnIfUnhooked(context);
    const staged = stageOwnWork(context, context.tree, { paths });
    if (options.json) printJson({ paths: staged });
    else print(`Staged your changes to ${listed(staged.map(shown))}.`);
  });
