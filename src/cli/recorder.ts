// The watcher's thread that writes its records.
import { parentPort, workerData } from "node:worker_threads";
import { KNOWN_CLIENTS } from "../clients/catalog.ts";
import { processRuntime } from "../system/runtime.ts";
import { type RecorderData, runTask } from "../watcher/recorder-tasks.ts";

const { home, self } = workerData as RecorderData;
const runtime = { ...processRuntime(), self, clients: KNOWN_CLIENTS, isWatcher: true };

parentPort?.on("message", (request) => parentPort?.postMessage(runTask(runtime, home, request)));
