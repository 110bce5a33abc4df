// The last time that a tree's branch was moved under its uncommitted work.
import type { Tree } from "../system/git/trees.ts";
import { shortHash } from "../system/hash.ts";
import type { ProcessId } from "../system/platform/process.ts";
import { shapeOf } from "../system/state/shape.ts";
import type { Repository } from "./scope.ts";
import type { Version } from "./version.ts";

export interface Sync {
  readonly branch?: string;
  readonly from: string;
  readonly to: string;
  /** Present until it has finished. */
  readonly underWay?: {
    readonly process: ProcessId;
    /** What each file with uncommitted work is to hold. */
    readonly files: readonly (readonly [string, Version | null])[];
  };
}

const fileOf = (tree: Tree): string => `v2/syncs/${shortHash(tree.id)}.json`;

export const lastSync = ({ state }: Repository, tree: Tree): Sync | undefined =>
  state.readExpendable(fileOf(tree), shapeOf<Sync>({ from: "string", to: "string" }));

export function noteSync({ state }: Repository, tree: Tree, sync: Sync | undefined): void {
  if (sync) state.write(fileOf(tree), sync);
  else state.remove(fileOf(tree));
}
