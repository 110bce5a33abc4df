// Faults around the guard that break nothing in it, but that the person should hear of.

import path from "node:path";
import { isFirstMention } from "../sessions/notices.ts";
import { isRepository } from "../store/repository.ts";
import { hasStrayBareFlag } from "../system/git/trees.ts";
import { lstat } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import { shown } from "../system/text.ts";
import { duration, MINUTE } from "../system/time.ts";
import type { HookEvent } from "./event.ts";
import type { RepoEffects } from "./facts/index.ts";
import type { SessionEvent } from "./lifecycle.ts";
import { tellOfDeletion, tellOfRevival } from "./lost-checkout.ts";
import type { Reply } from "./reply.ts";
import { noteSessionPlace, placeOfSession, takeLostPlace } from "./repo-notes.ts";

/** No git command holds the index this long, unless it waits in an editor. */
const STALE_LOCK = 10 * MINUTE;

export function noticeFaults({ event, contexts, scope, session }: SessionEvent, reply: Reply): void {
  const { isNew = false, silence = 0 } = contexts.here?.arrival ?? {};
  if (silence < -MINUTE) {
    reply.toPerson.push(
      `cotenant: the clock has gone back by ${duration(-silence)}, so the times in its log and snapshots are out of order.`,
    );
  }
  if (isRepository(scope) && hasStrayBareFlag(scope.commonDir) && isFirstMention(scope, session.id, "bare")) {
    const text =
      "cotenant: core.bare is true in this checkout, so git refuses to work here. `git config core.bare false` mends that.";
    reply.toPerson.push(text);
    reply.toModel.push(text);
  }
  if (!isNew || !isRepository(scope)) return;
  if (event.source === undefined && placeOfSession(scope.runtime, event) === scope.commonDir)
    tellOfRevival(scope, reply);
  else noteSessionPlace(scope.runtime, event, scope.commonDir);
}

/** The hooks never take `index.lock`, and never delete one. */
export function noticeStaleLock({ context: { scope, session }, steps }: RepoEffects, reply: Reply): void {
  const tree = steps.find(({ git }) => git?.tree?.commonDir === scope.commonDir)?.git?.tree;
  const lock = tree && path.join(tree.gitDir, "index.lock");
  const madeAt = lock && lstat(lock)?.mtimeMs;
  if (!madeAt || !session || scope.runtime.now() - madeAt < STALE_LOCK) return;
  if (!isFirstMention(scope, session.id, `lock ${lock} ${madeAt}`)) return;
  reply.toPerson.push(
    `cotenant: ${shown(lock)} is ${duration(scope.runtime.now() - madeAt)} old and stops git. If no git is running, delete it.`,
  );
}

/** For an event from outside the session's repository. */
export function noticeDeletedCheckout(event: HookEvent, runtime: Runtime, reply: Reply): void {
  const commonDir = takeLostPlace(runtime, event);
  if (commonDir !== undefined) tellOfDeletion(runtime, commonDir, reply);
}
