// The hook runs twice for every tool call, so it has a bundle of its own and never loads the command line's.
import type * as Line from "./commands/status/line.ts";
import { runHook } from "./hook.ts";
import { Parts } from "./parts.ts";

const [command, ...args] = process.argv.slice(2);
if (command === "hook" && !args.some((word) => word === "--help" || word === "-h")) runHook(args[0], args[1]);
else if (command === "status" && args.join() === "--line") printStatusLine();
else if (command === "watcher") require("./watcher.js");
else require("./main.js");

function printStatusLine(): void {
  const parts = new Parts("status", process.env);
  try {
    process.stdout.write((parts.load("status", 1) as typeof Line).statusLineHere());
    parts.remember("light");
  } catch {
    // The whole command says what is wrong.
    require("./main.js");
  }
}
