import type { Session } from "../sessions/session.ts";
import { writeJournal } from "../store/journal.ts";
import { isRepository, type Scope } from "../store/repository.ts";

/** A line for `cotenant log`. A workspace has no journal. */
export function log(scope: Scope, type: "claim" | "gate", actor: Session | undefined, summary: string): void {
  if (isRepository(scope)) writeJournal(scope.state, { type, at: scope.runtime.now(), session: actor?.id, summary });
}
