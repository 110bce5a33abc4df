// Who made the things that are not files: commits, stash entries, stopped operations and trees.

import { isOfType, MAKERS, writeJournal } from "../store/journal.ts";
import type { MadeRecord } from "../store/records.ts";
import type { Repository } from "../store/repository.ts";
import { groupBy, lazy } from "../system/collections.ts";

export type Made = Omit<MadeRecord, "type" | "at">;

export const isMade = isOfType("made");

export function recordMade({ state, runtime }: Repository, made: readonly Made[]): void {
  const records = made.map((each): MadeRecord => ({ type: "made", at: runtime.now(), ...each }));
  writeJournal(state, ...records);
  state.append(MAKERS, ...records);
}

export class Makers {
  readonly entries: () => MadeRecord[];
  private readonly byKey: () => Map<string, MadeRecord[]>;

  constructor({ state }: Repository) {
    this.entries = lazy(() => state.readLog(MAKERS, isMade));
    this.byKey = lazy(() => groupBy(this.entries(), ({ what, key }) => `${what} ${key}`));
  }

  /** The entries that count: an exact one beats any presumption, whichever came first. Empty if nobody recorded it. */
  of(what: MadeRecord["what"], key: string): MadeRecord[] {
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
