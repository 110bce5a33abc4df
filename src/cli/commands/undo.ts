import { Option } from "commander";
import { prepareUndo, type UndoRequest } from "../../features/undo/undo.ts";
import { restoreLine } from "../../store/restore-line.ts";
import { unique } from "../../system/collections.ts";
import { UserError } from "../../system/errors.ts";
import { counted, listed, quoted, shown } from "../../system/text.ts";
import { asCount, CliCommand, type Flags } from "../command.ts";
import { confirm, endEmptyPlan } from "../confirm.ts";
import { type Context, enrolled, inTree } from "../context.ts";
import { diffPrinter, inDoubtTitle, PLAN_LINES, printChanges } from "../diffs.ts";
import { print, printJson } from "../output.ts";
import { pickTurn } from "../turns.ts";

export const undoCommand = new CliCommand("undo")
  .summary("take back a turn, or all of one session's uncommitted changes")
  .description(
    "Shows the plan, asks, and takes out a session's uncommitted changes, keeping everybody else's, even in the same file. It is all or nothing, and can be taken back. With no session and no number of turns, it lets you pick a turn.",
  )
  .argument("[session]", "its name or id; it may have ended. With --turns an agent may leave out its own")
  .argument("[path...]", "only the changes in these")
  .option("--since <time>", "only the changes since a time, such as 10m")
  .addOption(new Option("--turns [count]", "only the changes of its last turns").argParser(asCount).conflicts("since"))
  .option("-n, --dry-run", "only show the plan")
  .flags("yes", "json", "as")
  .examples("cotenant undo", "cotenant undo fix-login --turns 1", "cotenant undo fix-login --since 10m src/")
  .action(undo);

interface Options extends Flags {
  readonly since?: string;
  readonly turns?: number | true;
}

async function whatToUndo(context: Context, name: string | undefined, { turns, since }: Options): Promise<UndoRequest> {
  const own = turns === undefined ? undefined : context.caller?.id;
  const session = name ?? own;
  if (session !== undefined && turns !== true) return { session, turns, since };
  if (typeof turns === "number" || since !== undefined)
    throw new UserError(
      "no session is named",
      "`cotenant status` lists them, and `cotenant undo` alone lets you pick.",
    );
  const picked = await pickTurn(context, session === undefined ? undefined : context.sessions.named(session));
  return { session: picked.session, turns: picked.back };
}

async function undo(name: string | undefined, paths: string[], options: Options): Promise<void> {
  const context = enrolled(inTree(options));
  const request = { ...(await whatToUndo(context, name, options)), paths };
  const { session, files, unstages, inDoubt, turns, apply } = prepareUndo(context, context.tree, request);
  const plan = { session: session.id, name: session.name, files, unstages, inDoubt, turns };
  const isEmpty = files.length + unstages.length === 0;
  if (options.json) {
    if (isEmpty || options.dryRun || !options.yes) printJson({ undone: false, ...plan });
  } else if (isEmpty) print(`Nothing to undo: ${quoted(session.name)} has no such uncommitted changes.`);
  else {
    const which = turns
      ? `${turns.length > 1 ? "turns" : "turn"} ${listed(turns.map(({ turn }) => String(turn)).reverse())}`
      : "the changes";
    print(`Without ${which} of ${context.sessions.describe(session)}:`);
    printChanges(files, diffPrinter(PLAN_LINES), context.tree.root);
    if (unstages.length > 0) print(`Taken out of the index too: ${listed(unstages.map(shown))}`);
  }
  const kept = unique(turns?.flatMap((turn) => turn.paths) ?? []).filter(
    (path) => !files.some((file) => file.path === path) && !inDoubt.includes(path),
  );
  if (kept.length > 0 && paths.length === 0 && !options.json)
    print(`Left as they are, since those changes are committed or gone: ${listed(kept.map(shown))}`);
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
