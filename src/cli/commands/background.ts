// Hidden commands, which a hook starts in the background.

import { setTimeout as delay } from "node:timers/promises";
import { remoteLeases } from "../../coordination/claims.ts";
import { KEEPER_COMMAND, keepLeases } from "../../coordination/leases/keeper.ts";
import { releaseTrees } from "../../coordination/tree-locks.ts";
import { POLL_COMMAND, pollUpstream } from "../../guard/notices/upstream.ts";
import { Sessions } from "../../sessions/registry.ts";
import { SECOND } from "../../system/time.ts";
import { CliCommand } from "../command.ts";
import { inRepository, inScope } from "../context.ts";
import { reportFailure } from "../failure.ts";

/** Sessions that end within a second of each other start one `worktree release`, which must see them all. */
const RELEASE_DELAY = 1.5 * SECOND;

export const keepLeasesCommand = new CliCommand(KEEPER_COMMAND)
  .description(
    "Fetches the remote's leases, then renews this clone's until none is left. cotenant starts it by itself.",
  )
  .examples(`cotenant ${KEEPER_COMMAND}`)
  .action(async () => {
    const { scope } = inRepository();
    try {
      remoteLeases(scope);
    } catch (error) {
      // The remote may be back before a lease runs out.
      process.exitCode = reportFailure(error);
    }
    await keepLeases(scope);
  });

export const pollUpstreamCommand = new CliCommand(POLL_COMMAND)
  .description("Asks the remote where its default branch stands. The hook starts this in the background.")
  .action(() => pollUpstream(inRepository().scope));

/** Unlocks the trees of sessions that have ended. */
export const releaseTreesCommand = new CliCommand("release").action(async () => {
  const { scope } = inScope();
  // A tree that is some process's working directory cannot be retired.
  process.chdir(scope.registry.root);
  await delay(RELEASE_DELAY);
  releaseTrees(new Sessions(scope));
});
