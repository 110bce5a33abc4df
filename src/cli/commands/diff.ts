import { diffSession } from "../../features/diff/diff.ts";
import { namesPath } from "../../features/shared/work.ts";
import { prepareUndo } from "../../features/undo/undo.ts";
import { Blame } from "../../ownership/blame.ts";
import { UserError } from "../../system/errors.ts";
import type { Tree } from "../../system/git/trees.ts";
import { quoted } from "../../system/text.ts";
import { asCount, CliCommand, type Flags } from "../command.ts";
import { type Context, inTree } from "../context.ts";
import { diffPrinter, printChanges } from "../diffs.ts";
import { print, printJson } from "../output.ts";

export const diffCommand = new CliCommand("diff")
  .summary("show one session's uncommitted changes")
  .description(
    "Shows a session's uncommitted changes against HEAD, without anybody else's. With no session, it shows your own.",
  )
  .argument("[session]", "its name or id")
  .argument("[path...]", "only the changes in these")
  .option("--turns <count>", "only the changes of its last turns", asCount)
  .option("--stat", "only list the files")
  .flags("json", "as")
  .examples("cotenant diff", "cotenant diff fix-login src/", "cotenant diff src/cart.ts")
  .action(diff);

function diff(
  first: string | undefined,
  rest: string[],
  options: Flags & { readonly stat?: boolean; readonly turns?: number },
): void {
  const context = inTree(options);
  const words = first === undefined ? [] : [first, ...rest];
  const [session, paths] = startsWithPath(context, words) ? [undefined, words] : [first, rest];
  const { turns } = options;
  const whose = session ?? context.caller?.id;
  if (turns !== undefined && whose === undefined)
    throw new UserError("--turns needs a session", "`cotenant log --turns` lists them.");
  const files =
    turns !== undefined && whose !== undefined
      ? prepareUndo(context, context.tree, { session: whose, turns, paths }).changes()
      : diffSession(context, context.tree, { session, paths });
  if (options.json) printJson({ files });
  else if (files.length > 0) printChanges(files, diffPrinter(options.stat ? 0 : undefined), context.tree.root);
  else if (session !== undefined) print(`${quoted(session)} has no uncommitted changes here.`);
  else print("You have no uncommitted changes here. `cotenant status` shows who has.");
}

function startsWithPath(context: Context & { readonly tree: Tree }, words: readonly string[]): boolean {
  const divider = process.argv.indexOf("--");
  if (divider >= 0 && process.argv.length - divider - 1 === words.length) return true;
  const [first] = words;
  return first !== undefined && namesPath(context, new Blame(context.scope, context.sessions), context.tree, first);
}
