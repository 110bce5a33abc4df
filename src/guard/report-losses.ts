// Tells the caller and the victims what a call took away, and how to bring it back.
import path from "node:path";
import { type Loss, MUCH } from "../ownership/losses.ts";
import { type OpenCall, targetFor, watchedIn } from "../ownership/open-call.ts";
import { sendNotice } from "../sessions/notices.ts";
import type { Session } from "../sessions/session.ts";
import { writeJournal } from "../store/journal.ts";
import { groupBy, unique } from "../system/collections.ts";
import { counted, listed, quoted, shellLine, shown } from "../system/text.ts";
import type { LossEntry } from "./log-entries.ts";
import type { Reply } from "./reply.ts";
import type { RepoContext } from "./repo-context.ts";

export interface FoundLoss extends Loss {
  /** It is known not to be the call's doing. */
  readonly byAnother?: boolean;
}

const MOST_PATHS = 5;

export function reportLosses(context: RepoContext, call: OpenCall, losses: readonly Loss[], reply: Reply): void {
  const raced = losses.filter(({ cause }) => cause === "race");
  if (raced.length > 0) {
    reply.toModel.push(
      `cotenant: something else has already replaced your uncommitted change to ${names(raced)}. Read the file, and make the change again if it is still needed.`,
    );
  }
  for (const [victimId, own] of groupBy(
    losses.filter(({ cause }) => cause !== "race"),
    ({ victim }) => victim,
  )) {
    const victim = victimId === undefined ? undefined : context.sessions.find(victimId);
    if (victimId === call.session) tellCaller(context, call, own, reply);
    else if (victim && context.sessions.isActive(victim)) tellVictim(context, call, victim, own, reply);
    else tellOfUnowned(context, call, own, reply);
  }
}

const targetOf = (call: OpenCall, loss: Loss): ReturnType<typeof targetFor> =>
  targetFor(watchedIn(call, loss.tree), loss.path);

/** An understood call that was not near the file has only been running at the time. */
function mayBeCause(call: OpenCall, loss: FoundLoss): boolean {
  if (loss.byAnother && !call.opaque && !watchedIn(call, loss.tree)?.changesCheckout) return false;
  return Boolean(
    call.opaque || call.destructive || watchedIn(call, loss.tree)?.changesCheckout || targetOf(call, loss),
  );
}

/** The caller's own work may go by its own hand, or by a script that ran beside its call. */
function tellCaller(context: RepoContext, call: OpenCall, losses: readonly Loss[], reply: Reply): void {
  tellOfSlip(call, losses, reply);
  const gone = losses.filter(
    (loss) => loss.total && (loss.suspects?.length || loss.mayNotHaveRun || !mayBeCause(call, loss)),
  );
  if (gone.length === 0) return;
  reply.toModel.push(
    `cotenant: your uncommitted work in ${names(gone)} was wiped out while \`${call.what}\` ran, perhaps by somebody else. ${restoreLine(call, gone)}`,
  );
  logLoss(context, call, call.session, gone.map(fileOf));
  tellSuspects(context, call, context.session, gone);
}

/** Whichever call ends first finds the loss, so the others that could have caused it hear of it from here. */
function tellSuspects(
  { scope }: RepoContext,
  call: OpenCall,
  victim: Session | undefined,
  gone: readonly Loss[],
): void {
  const text = `cotenant: uncommitted work of ${quoted(victim?.name ?? "another session")} in ${names(gone)} was wiped out while a command of yours ran. It has been told. ${restoreLine(call, gone)}`;
  for (const id of unique(gone.flatMap(({ suspects = [] }) => suspects)))
    if (id !== victim?.id) sendNotice(scope, id, { text });
}

const restoreLine = (call: OpenCall, losses: readonly Loss[]): string =>
  `To bring it back, run \`${restoreCommand(call, losses)}\``;

function tellOfSlip(call: OpenCall, losses: readonly Loss[], reply: Reply): void {
  const slips = losses.filter((loss) => {
    const target = targetOf(call, loss);
    return loss.lines >= MUCH && target !== undefined && !target.edit && !target.byGit;
  });
  if (slips.length === 0) return;
  const lines = counted(
    slips.reduce((sum, loss) => sum + loss.lines, 0),
    "uncommitted line",
  );
  reply.toModel.push(
    `cotenant: that write dropped ${lines} of ${names(slips)}. If you did not mean to, run \`${restoreCommand(call, slips)}\``,
  );
}

function tellVictim(
  context: RepoContext,
  call: OpenCall,
  victim: Session,
  losses: readonly Loss[],
  reply: Reply,
): void {
  const actor = `${quoted(context.session?.name ?? "another session")} ran \`${call.what}\``;
  const [gone, changed] = [true, false].map((isGone) =>
    losses.filter((loss) => (loss.total && loss.cause !== "edit") === isGone),
  );
  if (changed?.length) {
    const text = `cotenant: some of your uncommitted lines in ${names(changed)} changed while ${actor}. Read the file again before you rely on it. The version before is in snapshot ${call.id}.`;
    sendNotice(context.scope, victim.id, { text });
  }
  if (!gone?.length) return;
  const restore = restoreLine(call, gone);
  sendNotice(context.scope, victim.id, {
    text: `cotenant: your uncommitted work in ${names(gone)} was wiped out while ${actor}. ${restore}`,
    toPerson: true,
  });
  logLoss(context, call, victim.id, gone.map(fileOf));
  tellSuspects(context, call, victim, gone);
  if (!gone.some((loss) => mayBeCause(call, loss))) return;
  const text = `cotenant: \`${call.what}\` wiped out uncommitted work of ${quoted(victim.name)} in ${names(gone)}. It has been told. ${restore}`;
  reply.toModel.push(text);
  reply.toPerson.push(text);
}

function tellOfUnowned(context: RepoContext, call: OpenCall, losses: readonly Loss[], reply: Reply): void {
  const weighed = new Map(call.trees.map(({ tree, discards }) => [tree.id, new Set(discards)]));
  const wasWeighed = (loss: Loss): boolean => weighed.get(loss.tree.id)?.has(loss.path) === true;
  tellOfSlip(call, losses.filter(wasWeighed), reply);
  const gone = losses.filter(
    (loss) => loss.total && !wasWeighed(loss) && loss.cause !== "edit" && mayBeCause(call, loss),
  );
  if (gone.length === 0) return;
  const text = `cotenant: uncommitted work that was not yours, in ${names(gone)}, was wiped out while \`${call.what}\` ran. ${restoreLine(call, gone)}`;
  reply.toModel.push(text);
  reply.toPerson.push(text);
  logLoss(context, call, undefined, gone.map(fileOf));
}

export function logLoss(
  { scope }: RepoContext,
  call: OpenCall,
  victim: string | undefined,
  lost: readonly string[],
): void {
  const summary = `${listed(lost.map(shown))}, during ${call.what} (restore --from ${call.id})`;
  const entry: LossEntry = {
    type: "loss",
    at: scope.runtime.now(),
    session: call.session,
    snapshot: call.id,
    call: call.what,
    victim,
    lost,
    summary,
  };
  writeJournal(scope.state, entry);
}

const fileOf = ({ tree, path: name }: Loss): string => path.join(tree.root, name);

const names = (losses: readonly Loss[]): string => listed(unique(losses.map((loss) => shown(loss.path))));

/** With absolute paths, since the reader may stand anywhere. With none, it brings back all that the call lost. */
function restoreCommand({ id }: OpenCall, losses: readonly Loss[]): string {
  const inFiles = losses.filter(({ layer }) => layer === "file");
  const files = (inFiles.length > 0 ? inFiles : losses).map(fileOf);
  const staged = inFiles.length > 0 ? [] : ["--staged"];
  return shellLine([
    "cotenant",
    "restore",
    "--yes",
    "--from",
    id,
    ...staged,
    ...(files.length <= MOST_PATHS ? ["--", ...files] : []),
  ]);
}
