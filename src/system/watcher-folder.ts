// Each watcher has a folder in the user's state folder, which only that user can open. Hooks find it there and speak
// to it through it. plugin/resident.sh knows this layout too.
import path from "node:path";
import { namesIn, readTextIfAny, userFolder } from "./paths.ts";
import { livenessOf, type ProcessId } from "./platform/process.ts";
import type { Env } from "./runtime.ts";
import { shapeOf } from "./state/shape.ts";
import { State } from "./state/state.ts";

export const IN_WATCHER_FOLDER = {
  process: "process.json",
  /** The trees that it watches, one to a line. */
  roots: "roots",
  /** The named pipe on which hooks call. */
  pings: "pings",
  calls: "calls",
  cookies: "cookies",
  /** The last dirty set of each tree. */
  statuses: "statuses",
} as const;

export const watcherFolders = (env: Env): string => path.resolve(userFolder("state", env), "resident");

export const processOf = (folder: string): ProcessId | undefined =>
  new State(folder).read(IN_WATCHER_FOLDER.process, shapeOf<ProcessId>({ pid: "number" }));

/** The folder of a live watcher of this tree. */
export const watcherOf = (root: string, env: Env): string | undefined =>
  namesIn(watcherFolders(env))
    .map((name) => path.join(watcherFolders(env), name))
    .find(
      (folder) =>
        readTextIfAny(path.join(folder, IN_WATCHER_FOLDER.roots))?.split("\n").includes(root) &&
        livenessOf(processOf(folder)) === "alive",
    );
