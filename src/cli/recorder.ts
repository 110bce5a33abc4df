// The watcher's thread that writes its records.
import { parentPort, workerData } from "node:worker_threads";
import { KNOWN_CLIENTS } from "../clients/catalog.ts";
import { type Finished, runThrough, type Start } from "../system/platform/starter-link.ts";
import { processRuntime } from "../system/runtime.ts";
import { type RecorderData, runTask } from "../watcher/recorder-tasks.ts";

const { home, self, link } = workerData as RecorderData;
const runElsewhere = (start: Start): Finished | undefined => runThrough(link, start);
const runtime = { ...processRuntime(), self, clients: KNOWN_CLIENTS, runElsewhere };

parentPort?.on("message", (request) => parentPort?.postMessage(runTask(runtime, home, request)));
