import type { Command } from "commander";
import { POLL_COMMAND, pollUpstream } from "../../../guard/notices/upstream.ts";
import { inRepository } from "../../context.ts";

export function addPollUpstream(program: Command): void {
  program
    .command(POLL_COMMAND, { hidden: true })
    .description("Asks the remote where its default branch stands. The hook starts this in the background.")
    .action(() => pollUpstream(inRepository().scope));
}
