import fs from "node:fs";
import { NAME_IT } from "../../features/commit/checks.ts";
import { type CommitPreview, commitOwnWork, previewCommit } from "../../features/commit/commit.ts";
import type { CommitRequest } from "../../features/commit/selection.ts";
import { isInDoubt } from "../../ownership/owner.ts";
import { messageOf, UserError } from "../../system/errors.ts";
import { shortId } from "../../system/git/log.ts";
import { decodeText, listed, printable, shown } from "../../system/text.ts";
import { asList, CliCommand, type Flags } from "../command.ts";
import { confirm, hasTerminal } from "../confirm.ts";
import { enrolled, inTree, warnIfUnhooked } from "../context.ts";
import { diffPrinter, inDoubtTitle, ownedTitle, printChanges } from "../diffs.ts";
import { print, printJson, remark } from "../output.ts";

interface Options extends Flags, Omit<CommitRequest, "paths"> {
  readonly message?: readonly string[];
  readonly file?: string;
  readonly verify: boolean;
}

export const commitCommand = new CliCommand("commit")
  .summary("commit your changes and nobody else's")
  .description(
    "Commits the caller's changes, staged or not, by line where a file is shared. Hooks and signing apply. Everybody else's staged and unstaged work stays as it is.",
  )
  .argument("[path...]", "commit only the changes in these")
  .option("-m, --message <text>", "the message; each further one is a paragraph", asList)
  .option("-F, --file <file>", "read the message from a file, or with - from stdin")
  .option("--amend", "make your last commit anew, with the changes; with no message it keeps the old one")
  .option("--no-edit", "as for git; no editor is ever opened")
  .option("--with <session>", "commit that session's lines too, in the files that you share", asList)
  .option("--all", "commit everybody's changes, and tell them")
  .option("--kin", "commit those of your parent and subagents too")
  .option("--no-verify", "skip the pre-commit and commit-msg hooks")
  .option("--dry-run", "only show the diff")
  .flags("yes", "json", "as")
  .examples(
    'cotenant commit -m "Fix the login redirect"',
    "cotenant commit --dry-run",
    'cotenant commit -m "Add tests" test/',
  )
  .action(commit);

async function commit(paths: string[], options: Options): Promise<void> {
  const context = enrolled(inTree(options));
  const { tree } = context;
  warnIfUnhooked(context);
  const request = { ...options, paths };
  if (options.dryRun) {
    const preview = previewCommit(context, tree, request);
    return options.json ? printJson(preview) : printPreview(preview, tree.root, Number.POSITIVE_INFINITY);
  }
  const message = messageFrom(options);
  // For a session, the hook has asked the person already.
  if (options.all && !context.caller && hasTerminal() && !options.yes) {
    const { takes } = previewCommit(context, tree, request);
    for (const { path, owners } of takes) remark(`  ${ownedTitle(shown(path), owners)}`);
    if (takes.length > 0) await confirm("Commit their changes too?", options);
  }
  const committed = commitOwnWork(context, tree, {
    ...request,
    message,
    onHookOutput: (text) => process.stderr.write(text),
    onWait: () => remark("Waiting for another commit in this tree."),
  });
  if (options.json) return printJson(committed);
  print(`[${shown(committed.branch ?? "HEAD")} ${shortId(committed.commit)}] ${printable(committed.subject)}`);
  printPreview(committed, tree.root, 0);
  const added = committed.paths.filter((path) => !committed.files.some((file) => file.path === path));
  if (added.length > 0) print(`Added by a hook: ${listed(added.map(shown))}`);
  if (committed.leftOut.length > 0)
    print(
      `Left out, although a hook staged it, since it may be somebody else's: changes to ${listed(committed.leftOut.map(shown))}`,
    );
}

function messageFrom({ message, file, amend }: Options): string | undefined {
  if (message && file !== undefined) throw new UserError("-m and -F cannot be used together");
  if (message) return message.join("\n\n");
  if (file === undefined && amend) return undefined;
  if (file === undefined)
    throw new UserError("a commit needs a message", 'Give one with -m "…", or see the diff with --dry-run.');
  try {
    return decodeText(fs.readFileSync(file === "-" ? 0 : file));
  } catch (error) {
    throw new UserError(`cannot read the message from ${shown(file)}: ${printable(messageOf(error))}`);
  }
}

function printPreview({ files, takes, left }: CommitPreview, root: string, lines: number): void {
  printChanges(files, diffPrinter(lines), root);
  const titles = (all: CommitPreview["left"]): string =>
    listed(all.map(({ path, owners }) => ownedTitle(shown(path), owners)));
  if (takes.length > 0) print(`Others' work in it: ${titles(takes)}`);
  if (left.length > 0) print(`Left uncommitted: ${titles(left)}`);
  const doubtful = [...left, ...files.map(({ path, sharedWith }) => ({ path, owners: sharedWith }))].filter(
    ({ owners }) => owners.some(isInDoubt),
  );
  if (doubtful.length > 0) print(`${inDoubtTitle(doubtful.map(({ path }) => path))} ${NAME_IT}`);
}
