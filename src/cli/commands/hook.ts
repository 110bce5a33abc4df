import { HOOK_CLIENTS } from "../../clients/hook.ts";
import { CliCommand } from "../command.ts";

/** Only its help: start.ts hands a real call to the hook's own bundle. */
export const hookCommand = new CliCommand("hook")
  .summary("answer one hook call of a client")
  .description("Answers one hook call: the payload on stdin, the reply on stdout. `install` registers this for you.")
  .argument("<client>", HOOK_CLIENTS.join(", "))
  .argument("[event]", "the event, for a payload that names none")
  .examples("cotenant hook claude-code < payload.json", "cotenant hook copilot preToolUse < payload.json")
  .action((_client, _event, _options, command: CliCommand) => command.help());
