// The hook runs twice for every tool call, so it has a bundle of its own and never loads the command line's.
import { runHook } from "./hook.ts";

const [command, ...args] = process.argv.slice(2);
if (command === "hook" && !args.some((word) => word === "--help" || word === "-h")) runHook(args[0], args[1]);
else if (command === "watcher") require("./watcher.js");
else require("./main.js");
