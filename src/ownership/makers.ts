// Who made the things that are not files: commits, stash entries, stopped operations and trees.

import type { Authorship } from "../store/history.ts";
import { type JournalEntry, writeJournal } from "../store/journal.ts";
import type { Repository } from "../store/repository.ts";
import { groupBy, lazy } from "../system/collections.ts";
import { shapeOf } from "../system/state/shape.ts";

export interface MadeEntry extends JournalEntry, Authorship {
  readonly type: "made";
  readonly what: "commit" | "stash" | "operation" | "tree";
  /** A commit's id, a tree's root, or `operationKey`. */
  readonly key: string;
  /** The id of the tree that it was made in. */
  readonly tree?: string;
  /** When the call that made it began. */
  readonly since?: number;
  /** It was handed over: earlier makers, and the owners of what it holds, no longer count. */
  readonly adopted?: boolean;
}

export const MAKERS = "makers.jsonl";

export const isMadeEntry = shapeOf<MadeEntry>({
  type: "string",
  at: "number",
  what: "string",
  key: "string",
  by: "array",
});

export function recordMade({ state, runtime }: Repository, made: readonly Omit<MadeEntry, "type" | "at">[]): void {
  const entries = made.map((entry): MadeEntry => ({ type: "made", at: runtime.now(), ...entry }));
  writeJournal(state, ...entries);
  state.append(MAKERS, ...entries);
}

export class Makers {
  readonly entries: () => MadeEntry[];
  private readonly byKey: () => Map<string, MadeEntry[]>;

  constructor({ state }: Repository) {
    this.entries = lazy(() => state.readLog(MAKERS, isMadeEntry));
    this.byKey = lazy(() => groupBy(this.entries(), ({ what, key }) => `${what} ${key}`));
  }

  /** The entries that count: an exact one beats any presumption, whichever came first. Empty if nobody recorded it. */
  of(what: MadeEntry["what"], key: string): MadeEntry[] {
    const all = this.byKey().get(`${what} ${key}`) ?? [];
    // A folder can be made, removed and made again by another.
    if (what === "tree") return all.slice(-1);
    const current = all.slice(
      Math.max(
        0,
        all.findLastIndex(({ adopted }) => adopted),
      ),
    );
    const exact = current.filter(({ presumed }) => !presumed);
    return exact.length > 0 ? exact : current;
  }
}
