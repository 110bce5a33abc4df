// Changes that may have cost somebody work and that no call will check. The watcher leaves them to the next hook, which
// has somebody to tell, and by when the work may have come back.
import type { Seen } from "../store/records.ts";
import { freshId } from "../system/hash.ts";
import { TEMPORARY_SUFFIX } from "../system/state/files.ts";
import { shapeOf } from "../system/state/shape.ts";
import { FORMAT_VERSION, type State } from "../system/state/state.ts";

export interface Unchecked extends Pick<Seen, "tree" | "path" | "n"> {
  /** It may be a submodule's. */
  readonly commonDir: string;
}

const UNCHECKED = "v2/unchecked.jsonl";

export function leaveUnchecked(state: State, commonDir: string, seen: readonly Seen[]): void {
  state.append(UNCHECKED, ...seen.map(({ tree, path, n }) => ({ v: FORMAT_VERSION, commonDir, tree, path, n })));
}

/** Of hooks that race, one gets them. */
export function takeUnchecked(state: State): Unchecked[] {
  if (!state.has(UNCHECKED)) return [];
  const taken = `${UNCHECKED}.${freshId()}${TEMPORARY_SUFFIX}`;
  if (!state.move(UNCHECKED, taken)) return [];
  const records = state
    .apart()
    .readLog(taken, shapeOf<Unchecked>({ commonDir: "string", tree: "string", path: "string" }));
  state.remove(taken);
  return records;
}
