import { cached } from "../collections.ts";
import { SYSTEM } from "../platform/system.ts";
import type { Runtime } from "../runtime.ts";
import { watcherOf } from "../watcher-folder.ts";
import { readStatus, type Status } from "./status.ts";
import { checkoutKey, type Tree } from "./trees.ts";
import { WatchedStatus } from "./watched/status.ts";

export function watchedStatus(runtime: Runtime, tree: Tree): WatchedStatus | undefined {
  const folder = SYSTEM.ordersEvents ? watcherOf(tree.root, runtime.env) : undefined;
  return folder === undefined ? undefined : new WatchedStatus(runtime, tree, folder);
}

/** Whoever has a deadline gets the watcher's help. A command that may take its time asks git. */
export const currentStatus = (runtime: Runtime, tree: Tree): Status =>
  (runtime.deadline === undefined ? undefined : watchedStatus(runtime, tree)?.read()) ?? readStatus(runtime, tree);

/** One status for each tree, shared by everything that looks at the same moment. */
export class Statuses {
  private readonly known = new Map<string, Status>();

  constructor(private readonly runtime: Runtime) {}

  of(tree: Tree): Status {
    return cached(this.known, checkoutKey(tree), () => currentStatus(this.runtime, tree));
  }

  /** The status if it has been read already. It never starts git. */
  peek(tree: Tree): Status | undefined {
    return this.known.get(checkoutKey(tree));
  }
}
