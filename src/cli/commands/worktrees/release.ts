import type { Command } from "commander";
import { releaseTrees } from "../../../coordination/tree-locks.ts";
import { Sessions } from "../../../sessions/registry.ts";
import { delay } from "../../../system/pause.ts";
import { SECOND } from "../../../system/time.ts";
import { inScope } from "../../context.ts";

/** Sessions that end within a second of each other start one chore, which must see them all. */
const DELAY = 1.5 * SECOND;

/** The chore that a hook starts when a session ends. */
export function addRelease(worktree: Command): void {
  worktree.command("release", { hidden: true }).action(async () => {
    const { scope } = inScope();
    // Standing in a tree would keep it from being retired.
    process.chdir(scope.registry.root);
    await delay(DELAY);
    releaseTrees(new Sessions(scope));
  });
}
