import { setPriority } from "node:os";
import { Option } from "commander";
import { type Collection, collect } from "../../features/gc/collect.ts";
import type { Forgotten } from "../../features/gc/forget.ts";
import { pathsIn } from "../../features/shared/requester.ts";
import { writeJournal } from "../../store/journal.ts";
import { isRepository } from "../../store/repository.ts";
import { messageOf, orUndefined, Refusal } from "../../system/errors.ts";
import { counted, listed, printable, shown, sized } from "../../system/text.ts";
import { MINUTE } from "../../system/time.ts";
import { CliCommand, type Flags } from "../command.ts";
import { inScope, inTree } from "../context.ts";
import { print, printJson, warn } from "../output.ts";

interface Options extends Flags {
  readonly forget?: readonly string[];
  readonly auto?: boolean;
}

const PATIENCE = 2 * MINUTE;
const BACKGROUND_PRIORITY = 15;

export const gcCommand = new CliCommand("gc")
  .summary("collect old snapshots and records, or purge a secret")
  .description(
    "Drops snapshots that are too old or over the size budget, with ended sessions, logs, stale claims and temporary files, and packs the rest. Whatever uncommitted work still needs is spared. It also runs by itself now and then.",
  )
  .option("--forget <path...>", "purge every saved version of a file or folder, in all trees")
  .flags("json")
  .addOption(new Option("--auto").hideHelp().conflicts("forget"))
  .examples("cotenant gc", "cotenant gc --forget .env")
  .action((options: Options) => (options.auto ? collectQuietly() : collectAndReport(options)));

/** Nobody sees its output, so a failure goes to the journal, where `log` and `doctor` show it. */
function collectQuietly(): void {
  const { scope } = inScope();
  try {
    // Standing in a tree would keep it from being retired.
    if (scope.registry.has("")) process.chdir(scope.registry.root);
    // The priority may be lower already, or a sandbox may forbid the change.
    orUndefined(() => setPriority(BACKGROUND_PRIORITY));
    collect(scope);
  } catch (error) {
    if (error instanceof Refusal) return;
    const [doing, message] = ["collecting old records", printable(messageOf(error), 400)];
    const entry = { at: scope.runtime.now(), doing, message, summary: `${doing} failed: ${message}` };
    writeJournal(isRepository(scope) ? scope.state : scope.registry, { type: "error", ...entry });
    process.exitCode = 2;
  }
}

function collectAndReport({ forget, json }: Options): void {
  const context = forget && inTree();
  const paths = context && pathsIn(context.scope, context.tree, forget);
  const collection = collect((context ?? inScope()).scope, { forget: paths, patience: PATIENCE });
  if (json) printJson(collection);
  else {
    if (collection.forgotten) reportPurge(collection.forgotten, forget ?? []);
    report(collection);
  }
}

function report(collection: Collection): void {
  const { snapshots, sessions, calls, claims, temporaryFiles, sizeBefore, sizeAfter, excess } = collection;
  const counts = [
    [snapshots.expired, "expired snapshot"],
    [snapshots.overBudget, "snapshot over the size budget", "snapshots over the size budget"],
    [sessions, "ended session"],
    [calls, "unfinished call"],
    [claims, "stale claim"],
    [temporaryFiles, "temporary file"],
  ] as const;
  const removed = counts.flatMap(([count, noun, plural]) => (count > 0 ? counted(count, noun, plural) : []));
  print(removed.length > 0 ? `Removed ${removed.join(", ")}.` : "Nothing has expired.");
  const [before, after] = [sized(sizeBefore), sized(sizeAfter)];
  print(`cotenant's state takes ${after}${before === after ? "" : `; it took ${before}`}.`);
  if (excess > 0) warn(`work that still stands keeps the store ${sized(excess)} over snapshots.maxStoreSize`);
}

function reportPurge({ files, versions, copies, commits, onDisk, inGit }: Forgotten, asked: readonly string[]): void {
  const names = (paths: readonly string[]): string => listed(paths.map(shown));
  const short = (ids: readonly string[]): string => listed(ids.map((id) => id.slice(0, 12)));
  if (versions > 0) print(`Purged ${counted(versions, "saved version")} of ${names(files)}.`);
  else if (commits.length === 0) print(`No version of ${names(asked)} was saved.`);
  if (copies.length > 0) print(`The same content went from the snapshots of ${names(copies)}.`);
  if (commits.length > 0) print(`Saved commits that held it went whole: ${short(commits)}.`);
  if (onDisk.length > 0) warn(`the next snapshot will save what is still on disk: ${names(onDisk)}`);
  if (inGit.length > 0) warn(`git's own objects hold it too, and cotenant does not change those: ${short(inGit)}`);
}
