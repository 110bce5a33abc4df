import { Option } from "commander";
import { type Synced, type SyncRequest, sync } from "../../features/sync/sync.ts";
import { shortId } from "../../system/git/log.ts";
import { counted, listed, quoted, shown } from "../../system/text.ts";
import { CliCommand, type Flags } from "../command.ts";
import { enrolled, inTree } from "../context.ts";
import { print, printJson, remark } from "../output.ts";

type Options = Flags & SyncRequest;

export const syncCommand = new CliCommand("sync")
  .summary("bring this branch up to date under everybody's uncommitted work")
  .description(
    "Fetches, replays the branch's own commits on its upstream, and moves the branch and the files there. Staged and unstaged work stays in place and keeps its owners. On a conflict nothing changes.",
  )
  .option("--onto <commit>", "go there, not to the upstream; a remote's branch is fetched first")
  .addOption(new Option("--undo", "take the last sync back").conflicts("onto"))
  .option("--dry-run", "only say what would happen")
  .flags("yes", "json", "as")
  .examples("cotenant sync", "cotenant sync --onto origin/main")
  .action((options: Options) => {
    const context = enrolled(inTree(options));
    const synced = sync(context, context.tree, {
      ...options,
      onWait: () => remark("Waiting for a commit in this tree."),
    });
    if (options.json) printJson(synced);
    else report(synced, options);
  });

function report(
  { branch, onto, from, to, gained, replayed, skipped, merged }: Synced,
  { dryRun, undo }: Options,
): void {
  const name = shown(branch ?? "HEAD");
  if (from === to) {
    print(`${name} is up to date with ${shown(onto)}.`);
    return;
  }
  const counts = [
    gained > 0 && `${counted(gained, "new commit")} from ${shown(onto)}`,
    replayed.length > 0 && `${replayed.length} replayed`,
  ];
  const details = counts.filter(Boolean).join(", ");
  print(
    `${dryRun ? "Would move" : "Moved"} ${name} from ${shortId(from)} to ${shortId(to)}${details && `: ${details}`}.`,
  );
  if (skipped.length > 0)
    print(
      `Left out, since ${shown(onto)} has or once had them: ${listed(skipped.map(({ commit, subject }) => `${shortId(commit)} ${quoted(subject)}`))}`,
    );
  if (merged.length > 0) print(`Merged with uncommitted work: ${listed(merged.map(shown))}`);
  if (!dryRun && !undo) print("To take it back: `cotenant sync --undo`");
}
