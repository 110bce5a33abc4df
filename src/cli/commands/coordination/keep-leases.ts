import type { Command } from "commander";
import { KEEPER_COMMAND, keepLeases } from "../../../coordination/leases/keeper.ts";
import { remoteLeases } from "../../../coordination/upkeep.ts";
import { inRepository } from "../../context.ts";
import { reportFailure } from "../../failure.ts";
import { examples } from "../../output.ts";

export function addKeepLeases(program: Command): void {
  program
    .command(KEEPER_COMMAND, { hidden: true })
    .description(
      "Fetches the remote's leases, then renews this clone's until none is left. cotenant starts it by itself.",
    )
    .addHelpText("after", examples(`cotenant ${KEEPER_COMMAND}`))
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
}
