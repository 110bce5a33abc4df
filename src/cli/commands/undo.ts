import { prepareUndo } from "../../features/undo/undo.ts";
import { restoreLine } from "../../store/restore-line.ts";
import { counted, listed, quoted, shown } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { confirm, endEmptyPlan } from "../confirm.ts";
import { enrolled, inTree } from "../context.ts";
import { diffPrinter, inDoubtTitle, PLAN_LINES, printChanges } from "../diffs.ts";
import { print, printJson } from "../output.ts";

export const undoCommand = new CliCommand("undo")
  .summary("take out one session's uncommitted changes")
  .description(
    "Shows the plan, asks, and takes out a session's uncommitted changes, keeping everybody else's, even in the same file. It is all or nothing, and can be taken back.",
  )
  .argument("<session>", "its name or id; it may have ended")
  .argument("[path...]", "only the changes in these")
  .option("--since <time>", "only the changes since a time, such as 10m")
  .option("-n, --dry-run", "only show the plan")
  .flags("yes", "json", "as")
  .examples("cotenant undo fix-login", "cotenant undo fix-login --since 10m src/")
  .action(undo);

async function undo(name: string, paths: string[], options: Flags & { readonly since?: string }): Promise<void> {
  const context = enrolled(inTree(options));
  const request = { session: name, since: options.since, paths };
  const { session, files, unstages, inDoubt, apply } = prepareUndo(context, context.tree, request);
  const plan = { session: session.id, name: session.name, files, unstages, inDoubt };
  const isEmpty = files.length + unstages.length === 0;
  if (options.json) {
    if (isEmpty || options.dryRun || !options.yes) printJson({ undone: false, ...plan });
  } else if (isEmpty) print(`Nothing to undo: ${quoted(session.name)} has no such uncommitted changes.`);
  else {
    print(`Without the changes of ${context.sessions.describe(session)}:`);
    printChanges(files, diffPrinter(PLAN_LINES), context.tree.root);
    if (unstages.length > 0) print(`Taken out of the index too: ${listed(unstages.map(shown))}`);
  }
  if (inDoubt.length > 0 && !options.json)
    print(`${inDoubtTitle(inDoubt)} \`cotenant adopt PATH\` settles whose it is.`);
  if (isEmpty) return endEmptyPlan(options);
  if (options.dryRun) return;
  await confirm("Take these changes out?", options);
  const id = apply();
  if (options.json) return printJson({ undone: true, id, ...plan });
  const staged = unstages.length > 0 ? ` && ${restoreLine(context.scope, id, { flags: ["--yes", "--staged"] })}` : "";
  print(
    `Undid its changes to ${counted(new Set([...files.map(({ path }) => path), ...unstages]).size, "file")}. To take it back: ${restoreLine(context.scope, id)}${staged}`,
  );
}
