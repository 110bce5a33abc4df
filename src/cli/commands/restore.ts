import { dirname, isAbsolute } from "node:path";
import type { RestoreRequest } from "../../features/restore/find.ts";
import { type Offer, recentLosses } from "../../features/restore/offers.ts";
import type { RestorePlan } from "../../features/restore/plan.ts";
import { prepareRestore, type Restore } from "../../features/restore/restore.ts";
import { refTitle } from "../../features/saved/refs.ts";
import { Saved } from "../../features/saved/saved.ts";
import type { Origin } from "../../features/saved/saved-version.ts";
import { removedTreeAt } from "../../features/saved/trees.ts";
import { ownerTitle } from "../../features/shared/requester.ts";
import { Contents } from "../../store/contents.ts";
import { isRepository, scopeAt } from "../../store/repository.ts";
import { restoreLine } from "../../store/restore-line.ts";
import { unique } from "../../system/collections.ts";
import { Refusal } from "../../system/errors.ts";
import { shortId } from "../../system/git/log.ts";
import { treeAt } from "../../system/git/trees.ts";
import { canonicalEntry } from "../../system/paths.ts";
import { counted, listed, quoted, shown } from "../../system/text.ts";
import { ago } from "../../system/time.ts";
import { CliCommand, type Flags } from "../command.ts";
import { confirm, declined, endEmptyPlan, hasTerminal } from "../confirm.ts";
import { type Context, commandRuntime, enrolled, inRepository, inTree, withSaved } from "../context.ts";
import { actorTitle, callTitle, diffPrinter, PLAN_LINES } from "../diffs.ts";
import { paint, print, printJson, warn } from "../output.ts";
import { restoreDeletedCheckout } from "./restore-checkout.ts";

type Options = Flags & Omit<RestoreRequest, "paths"> & { readonly in?: string };

export const restoreCommand = new CliCommand("restore")
  .summary("bring back lost files, a stash entry, a branch or a worktree")
  .description(
    "Shows the diff, asks, and puts back the newest saved version that differs from each file. For a folder it brings back what was lost there last. With no arguments it offers the latest losses. A restore is saved first, so it can be taken back too.",
  )
  .argument("[path...]", "files, folders, or the folder of a removed worktree or checkout")
  .option("--from <id|time|commit>", "a snapshot's id, a time such as 10m, or a commit; alone, all that the call lost")
  .option("--staged", "put the version that was staged back into the index")
  .option("--stash", "bring back the stash entry that was dropped last")
  .option("--branch <name>", "bring back a deleted branch")
  .option("--in <folder>", "act as if run in this folder")
  .option("-n, --dry-run", "only show the plan")
  .flags("yes", "json", "as")
  .examples(
    "cotenant restore",
    "cotenant restore src/cart.ts",
    "cotenant restore --from 10m src",
    "cotenant restore --branch fix-login",
  )
  .action(restore);

async function restore(paths: string[], options: Options): Promise<void> {
  if (await restoreDeletedCheckout(paths, options)) return;
  const context = enrolled(withSaved(inRepository({ ...options, cwd: options.in ?? folderFor(paths) }, paths[0])));
  const request = { ...options, paths, showIgnored: hasTerminal() };
  const { from, branch, stash, staged } = options;
  const isOpen = paths.length === 0 && from === undefined && branch === undefined && !stash && !staged;
  const prepared = isOpen ? (await chooseLoss(options)).prepare(request) : prepareRestore(context, request);
  const { plan } = prepared;
  const count = plan.files.length + plan.refs.length + plan.trees.length;
  if (!options.json) printPlan(context, plan);
  if (count > 0 && !options.dryRun) return carryOut(context, prepared, options);
  if (options.json) printJson({ restored: false, ...planAsJson(plan) });
  else if (count + plan.skipped.length === 0) print("Nothing to restore: it is all there already.");
  if (plan.skipped.length > 0) process.exitCode = 1;
  endEmptyPlan(options);
}

/** A file that is named by its full path may lie in another repository than the one that the caller stands in. */
function folderFor([given]: readonly string[]): string | undefined {
  if (given === undefined || !isAbsolute(given)) return undefined;
  const [runtime, file] = [commandRuntime(), canonicalEntry(given)];
  const [here, tree] = [scopeAt(runtime), treeAt(dirname(file), runtime.env)];
  if (!here || !isRepository(here)) return tree?.root;
  const isOwn = tree?.commonDir === here.commonDir || removedTreeAt(new Saved(new Contents(here)), file);
  return isOwn ? undefined : tree?.root;
}

async function carryOut({ scope }: Context, { plan, refusal, apply }: Restore, options: Options): Promise<void> {
  if (options.json && (refusal || !options.yes)) printJson({ restored: false, ...planAsJson(plan) });
  if (refusal) throw refusal;
  await confirm("Restore this?", options);
  const { id, skipped } = apply();
  if (skipped.length > 0) process.exitCode = 1;
  if (options.json) return printJson({ restored: true, id, ...planAsJson({ ...plan, skipped }) });
  printSkipped(skipped.slice(plan.skipped.length));
  const files = unique(plan.files.map(({ tree, path }) => `${tree.root}/${path}`)).length;
  const all = [
    ...(files > 0 ? [counted(files, "file")] : []),
    ...plan.refs.map(refTitle),
    ...plan.trees.map(({ root }) => shown(root)),
  ];
  const back = restoreLine(scope, id, { flags: options.staged ? ["--yes", "--staged"] : ["--yes"] });
  print(`Restored ${listed(all)}.${files > 0 ? ` To take it back: ${back}` : ""}`);
  const clashes = plan.files.flatMap(({ path, conflicted }) => (conflicted ? shown(path) : []));
  if (clashes.length > 0) print(`Now resolve the conflict markers in ${listed(clashes)}.`);
}

async function chooseLoss(options: Options): Promise<Offer> {
  const context = inTree({ ...options, cwd: options.in });
  const losses = recentLosses(context, context.tree);
  const [latest] = losses;
  if (!latest)
    throw new Refusal("no loss is on record here", "Name the file, and git's stash and reflog are searched too.");
  if (!hasTerminal() || options.yes || options.json) return latest;
  const cause = ({ call, at }: Offer): string =>
    call
      ? `${callTitle(call.what)} by ${actorTitle(context.sessions, call.session)}, ${ago(at, context.scope.runtime.now())}`
      : `no call that cotenant saw; last saved ${ago(at, context.scope.runtime.now())}`;
  const prompts = await import("@clack/prompts");
  const choices = losses.map((loss, value) => ({
    value,
    label: `${listed(loss.lost)}  ${paint("dim", `lost to ${cause(loss)}`)}`,
  }));
  const choice = await prompts.select({ message: "What should come back?", options: choices });
  const chosen = typeof choice === "number" ? losses[choice] : undefined;
  if (!chosen) throw declined();
  return chosen;
}

function printPlan(context: Context, { files, refs, trees, skipped, alternatives }: RestorePlan): void {
  const printDiff = diffPrinter(PLAN_LINES);
  let heading = "";
  for (const { tree, origin, diff, layer, overwrites, conflicted } of files) {
    const next = `${tree.linked ? `In ${shown(tree.root)}, from` : "From"} ${originTitle(context, origin)}:`;
    if (next !== heading) print(next);
    heading = next;
    const harm = overwrites.length > 0 && paint("yellow", `takes out lines of ${listed(overwrites.map(ownerTitle))}`);
    const clash = conflicted && paint("yellow", "lost lines were rewritten since, so both versions are kept");
    printDiff(diff, [layer === "staged" && "in the index", harm, clash].filter(Boolean).join(", "));
  }
  for (const ref of refs) print(`${paint("bold", refTitle(ref))}, from ${originTitle(context, ref.origin)}`);
  for (const { root, branch, commit, snapshot } of trees) {
    const head = branch === undefined ? `detached at ${shortId(commit)}` : `on branch ${shown(branch)}`;
    const dirt = snapshot ? `, with the uncommitted files of snapshot ${snapshot.id}` : "";
    print(`${paint("bold", `tree ${shown(root)}`)}, ${head}${dirt}`);
  }
  if (alternatives.length > 0) print("Other versions, for --from:");
  for (const { path, origin } of alternatives.slice(0, 10)) print(`  ${shown(path)}: ${originTitle(context, origin)}`);
  printSkipped(skipped);
}

function printSkipped(skipped: RestorePlan["skipped"]): void {
  for (const { path, why } of skipped) warn(`${shown(path)} cannot be restored, since it was skipped: ${why}`);
}

const PLACES = {
  snapshot: "snapshot",
  stash: "stash entry",
  reflog: "reflog commit",
  dangling: "dangling object",
  commit: "commit",
  index: "the index, blob",
} as const;

function originTitle({ sessions, scope }: Context, { kind, id, at, what, when, session }: Origin): string {
  const about =
    what && (kind === "snapshot" ? `${when} ${callTitle(what)} by ${actorTitle(sessions, session)}` : quoted(what));
  return [`${PLACES[kind]} ${id}`, about, at !== undefined && ago(at, scope.runtime.now())].filter(Boolean).join(", ");
}

function planAsJson({ files, refs, trees, skipped, alternatives }: RestorePlan): object {
  return {
    files: files.map(({ tree, layer, origin, diff, overwrites, conflicted = false }) => ({
      ...diff,
      tree: tree.root,
      layer,
      origin,
      overwrites,
      conflicted,
    })),
    refs,
    trees: trees.map(({ root, branch, commit }) => ({ root, branch, commit })),
    skipped,
    alternatives: alternatives.map(({ path, origin }) => ({ path, origin })),
  };
}
