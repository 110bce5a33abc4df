// `cotenant restore` where the checkout itself is gone.
import path from "node:path";
import { deletedCheckoutAt, remakeCheckout } from "../../features/restore/checkout.ts";
import { prepareRestore } from "../../features/restore/restore.ts";
import { Sessions } from "../../sessions/registry.ts";
import { openRepository } from "../../store/repository.ts";
import { canonical } from "../../system/paths.ts";
import { counted, listed, shown } from "../../system/text.ts";
import type { Flags } from "../command.ts";
import { confirm } from "../confirm.ts";
import { commandRuntime } from "../context.ts";
import { print, printJson, warn } from "../output.ts";

/** False if the first path, or else this folder, lies in no checkout that is gone. It comes back whole, like a worktree. */
export async function restoreDeletedCheckout(paths: readonly string[], options: Flags): Promise<boolean> {
  const runtime = commandRuntime();
  const deleted = deletedCheckoutAt(runtime, canonical(path.resolve(runtime.cwd, paths[0] ?? ".")));
  if (!deleted) return false;
  const { root, commonDir, kept } = deleted;
  const branches = kept.branches.map(([name]) => name);
  const plan = {
    files: [],
    refs: [],
    trees: [{ root, branch: kept.trees[0]?.branch, commit: kept.trees[0]?.commit }],
    alternatives: [],
  };
  if (!options.json)
    print(`checkout ${shown(root)}, with its uncommitted files and ${counted(branches.length, "branch", "branches")}`);
  if (options.json && (options.dryRun || !options.yes)) printJson({ restored: false, ...plan, skipped: [] });
  if (options.dryRun) return true;
  await confirm("Restore this?", options);
  const { snapshot, lacking } = remakeCheckout(runtime, deleted);
  const scope = openRepository({ ...runtime, cwd: root }, commonDir);
  const who = { scope, sessions: new Sessions(scope), caller: undefined };
  const { id, skipped: files = [] } = snapshot ? prepareRestore(who, { from: snapshot }).apply() : {};
  const skipped = [...files, ...lacking.map((ref) => ({ path: ref, why: "its commits are no longer kept" }))];
  if (skipped.length > 0) process.exitCode = 1;
  if (options.json) printJson({ restored: true, id, ...plan, skipped });
  else print(`Restored ${shown(root)}. A shell that stood in it must enter it again.`);
  if (skipped.length > 0)
    warn(`not restored: ${listed(skipped.map(({ path: name, why }) => `${shown(name)} (${why})`))}`);
  return true;
}
