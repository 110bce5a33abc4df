// The commands that programs start: a client starts the hook and the server, and a hook starts the hidden ones.

import { setTimeout as delay } from "node:timers/promises";
import { HOOK_CLIENTS } from "../../clients/hook.ts";
import { remoteLeases } from "../../coordination/claims.ts";
import { KEEPER_COMMAND, keepLeases } from "../../coordination/leases/keeper.ts";
import { releaseTrees } from "../../coordination/tree-locks.ts";
import { POLL_COMMAND, pollUpstream } from "../../guard/notices/upstream.ts";
import { Sessions } from "../../sessions/registry.ts";
import { SECOND } from "../../system/time.ts";
import { CliCommand } from "../command.ts";
import { commandRuntime, inRepository, inScope } from "../context.ts";
import { reportFailure } from "../failure.ts";
import { remark } from "../output.ts";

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

/** Only its help: start.ts hands a real call to the hook's own bundle. */
export const hookCommand = new CliCommand("hook")
  .summary("answer one hook call of a client")
  .description("Answers one hook call: the payload on stdin, the reply on stdout. `install` registers this for you.")
  .argument("<client>", HOOK_CLIENTS.join(", "))
  .argument("[event]", "the event, for a payload that names none")
  .examples("cotenant hook claude-code < payload.json", "cotenant hook copilot preToolUse < payload.json")
  .action((_client, _event, _options, command: CliCommand) => command.help());

export const mcpCommand = new CliCommand("mcp")
  .summary("serve a few commands to a client, over MCP")
  .description(
    "Runs an MCP server on stdio, for the client that starts it. Its tools are status, explain, diff, conflicts, snapshots, claim, release and tell.",
  )
  .examples("cotenant install claude-code", "codex mcp add cotenant -- cotenant mcp")
  .action(async () => {
    if (process.stdin.isTTY) remark("Waiting for an MCP client on stdin. Ctrl-C ends it.");
    // The SDK is slow to load, and no other command needs it.
    const { serve } = await import("../../mcp/server.ts");
    serve({ ...commandRuntime(), progress: undefined });
  });
