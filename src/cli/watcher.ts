// `cotenant watcher COMMON-DIR BUILD` and `cotenant watcher COMMON-DIR scan ROOT`, which hooks and the watcher start.
// It has a bundle of its own, to stay small in memory.

import os from "node:os";
import path from "node:path";
import v8 from "node:v8";
import { Worker } from "node:worker_threads";
import { KNOWN_CLIENTS } from "../clients/catalog.ts";
import { messageOf } from "../system/errors.ts";
import { treeAt } from "../system/git/trees.ts";
import { newLink } from "../system/platform/starter-link.ts";
import { processRuntime } from "../system/runtime.ts";
import { scan } from "../watcher/record-changes.ts";
import { openTree } from "../watcher/watched-tree.ts";
import { Watcher } from "../watcher/watcher.ts";

/** Set by the build. */
declare const BUILD_ID: string;

const [commonDir, mode, root] = process.argv.slice(3);
const runtime = { ...processRuntime(), clients: KNOWN_CLIENTS };

try {
  if (commonDir === undefined || mode === undefined)
    throw new Error("hooks start the watcher. `cotenant status` shows it");
  if (mode === "scan") scanTree(commonDir, root ?? "");
  else {
    // V8 would otherwise answer a flood of events by taking tens of megabytes for good.
    v8.setFlagsFromString("--semi-space-growth-factor=1");
    v8.setFlagsFromString("--heap-growing-percent=20");
    const { asker, server } = newLink();
    const watcher: Watcher = new Watcher(runtime, commonDir, {
      build: Number(mode),
      buildId: BUILD_ID,
      recorderLink: asker,
      serve: (folder) => {
        // A judge runs much code a few times each, and makes much garbage.
        for (const flag of ["--always-sparkplug", "--min-semi-space-size=4"]) v8.setFlagsFromString(flag);
        const workerData = { folder, build: BUILD_ID, self: runtime.self, recorderLink: server };
        const options = { workerData, transferList: [server.port] };
        new Worker(path.join(__dirname, "dispatcher.js"), options).on("error", () => watcher.stop());
      },
      exit: () => process.exit(0),
    });
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => watcher.stop());
    watcher.start();
  }
} catch (error) {
  process.stderr.write(`cotenant: ${messageOf(error)}\n`);
  process.exit(2);
}

function scanTree(home: string, folder: string): void {
  os.setPriority(Math.max(os.getPriority(), os.constants.priority.PRIORITY_BELOW_NORMAL));
  const tree = treeAt(folder, runtime.env);
  if (tree?.root === folder) process.stdout.write(scan(openTree(runtime, tree, home)));
}
