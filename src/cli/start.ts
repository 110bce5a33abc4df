#!/usr/bin/env node
// The hook runs twice for every tool call, so it has a bundle of its own and never loads the command line's.

if (process.argv[2] === "hook" && !process.argv.some((word) => word === "--help" || word === "-h"))
  require("./hook.js");
else require("./main.js");
