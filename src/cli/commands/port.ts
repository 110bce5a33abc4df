import { BLOCK_SIZE, portOf } from "../../coordination/ports.ts";
import { CliCommand, type Flags } from "../command.ts";
import { inTree } from "../context.ts";
import { print, printJson } from "../output.ts";

export const portCommand = new CliCommand("port")
  .summary("print the first port of this tree's block")
  .description(`Each tree has ${BLOCK_SIZE} ports of its own, for as long as it exists. This prints the first.`)
  .flags("json")
  .examples("PORT=$(cotenant port) npm run dev")
  .action((options: Flags) => {
    const { scope, tree } = inTree(options);
    const port = portOf(scope.runtime.env, tree);
    if (options.json) printJson({ port, count: BLOCK_SIZE });
    else print(String(port));
  });
