import { shapeOf } from "../system/state/shape.ts";
import type { State } from "../system/state/state.ts";

/** What only the sessions and processes of the original checkout can hold. */
const HELD = ["v2/calls", "calls", "claims", "leases", "allowed", "committing", "collector"];

/** In a copy of a checkout, the sessions' work and snapshots stay, as those of sessions that are over. */
export function endCopiedSessions(state: State, now: number): void {
  for (const folder of HELD) state.removeFolder(folder);
  for (const name of state.list("v2")) if (name.startsWith("watcher-")) state.removeFolder(`v2/${name}`);
  for (const key of state.list("notes")) state.removeFolder(`notes/${key}/inbox`);
  for (const name of state.list("sessions")) {
    const session = state.readExpendable(`sessions/${name}`, shapeOf<object>({}));
    if (session) state.write(`archive/${name}`, { endedAt: now, ...session });
    state.remove(`sessions/${name}`);
  }
}
