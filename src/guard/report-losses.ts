// Tells the victims of a loss, and whoever may have caused it, what went and how to bring it back.
import path from "node:path";
import { partIn } from "../ownership/calls.ts";
import { isWholeWrite, MANY_LINES } from "../ownership/losses.ts";
import { occasion, recordFor } from "../ownership/snapshot.ts";
import { sessionsOf } from "../ownership/timeline/author.ts";
import { type Change, isCreditedTo } from "../ownership/timeline/history.ts";
import type { Loss } from "../ownership/timeline/loss.ts";
import { hasBeenTold, isFirstMention, sendNotice } from "../sessions/notices.ts";
import type { Session } from "../sessions/session.ts";
import { writeJournal } from "../store/journal.ts";
import type { Manifest } from "../store/manifest.ts";
import { type Intent, isExact, type Opened } from "../store/records.ts";
import type { Repository } from "../store/repository.ts";
import { sameVersion } from "../store/version.ts";
import { groupBy, unique, uniqueBy } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { counted, listed, quoted, shown } from "../system/text.ts";
import { inboxOf } from "./nested-trees.ts";
import type { Reply } from "./reply.ts";
import type { RepoContext } from "./repo-context.ts";
import { wayBack } from "./way-back.ts";

/** The call whose end brought the losses to light. */
interface Closer {
  readonly call: Opened;
  readonly reply: Reply;
  /** The files as they were saved before the call. */
  readonly snapshot?: Manifest["files"];
}

interface Report extends RepoContext {
  readonly tree: Tree;
  readonly closer?: Closer;
}

const topicOf = ({ tree, path: name, n, at }: Change): string => `loss ${tree} ${name} ${n} ${at}`;

export const wasToldOf = (scope: Repository, session: string | undefined, change: Change): boolean =>
  hasBeenTold(scope, session ?? "", topicOf(change));

export function reportLosses(context: RepoContext, tree: Tree, losses: readonly Loss[], closer?: Closer): void {
  const { scope, sessions } = context;
  const report = { ...context, tree, closer };
  const untold = losses.filter(({ victim, change }) => !wasToldOf(scope, victim, change));
  for (const [id, own] of groupBy(untold, ({ victim }) => victim)) {
    const victim = id === undefined ? undefined : sessions.find(id);
    const told =
      closer && id === closer.call.session
        ? tellCaller(report, closer, own)
        : victim && sessions.isActive(victim)
          ? tellVictim(report, victim, own)
          : tellOfUnowned(report, own);
    // Noted afterwards: if the hook is killed in between, a notice comes twice rather than never.
    for (const { change } of told) isFirstMention(scope, id ?? "", topicOf(change));
  }
}

/** A targeted edit may replace anybody's line, and so may the person. Neither is a wipe. */
function isWipe({ total, replaced, byVictim, change }: Loss, closer: Closer | undefined): boolean {
  const isEdit = isExact(change.author) && change.calls.every(({ write }) => write?.edit);
  return (
    total &&
    !byVictim &&
    !isEdit &&
    (!replaced || change.calls.length > 0 || (closer?.call.opaque === true && isSuspect(closer.call, change)))
  );
}

const isSuspect = ({ id }: Opened, { suspects }: Change): boolean => suspects.some(({ call }) => call === id);

const ownIntent = ({ id }: Opened, { change }: Loss): Intent | undefined =>
  change.calls.find(({ call }) => call === id);

function tellCaller(report: Report, closer: Closer, losses: readonly Loss[]): Loss[] {
  const { call, reply } = closer;
  tellOfDroppedLines(report, closer, losses);
  const overwritten = losses.filter(({ total, change }) => total && change.n === 0 && !change.staged);
  if (overwritten.length > 0) {
    reply.toModel.push(
      `cotenant: something else has already replaced your uncommitted change to ${names(overwritten)}. Read the file, and make the change again if it is still needed.`,
    );
  }
  const gone = losses.filter((loss) => isWipe(loss, closer) && !overwritten.includes(loss));
  if (gone.length === 0) return [];
  const restore = logWipe(report, call.session, gone);
  reply.toModel.push(
    `cotenant: your uncommitted work in ${names(gone)} was wiped out while \`${call.what}\` ran, perhaps by somebody else. ${restore}`,
  );
  tellSuspects(report, report.sessions.find(call.session ?? ""), gone, restore);
  return gone;
}

function tellVictim(report: Report, victim: Session, losses: readonly Loss[]): Loss[] {
  const { scope, sessions, closer } = report;
  const gone = losses.filter((loss) => isWipe(loss, closer));
  const changed = losses.filter((loss) => closer && !gone.includes(loss) && isCreditedTo(loss.change, closer.call.id));
  const actor =
    closer &&
    `${quoted(sessions.find(closer.call.session ?? "")?.name ?? "another session")} ran \`${closer.call.what}\``;
  if (changed.length > 0) {
    const text = `cotenant: some of your uncommitted lines in ${names(changed)} changed while ${actor}. Read the file again before you rely on it. The version before is in snapshot ${snapshotOf(report, changed)}.`;
    sendNotice(inboxOf(scope, report.tree, victim), victim.id, { text, urgent: true });
  }
  for (const [call, own] of groupBy(gone, ({ change }) =>
    closer && isSuspect(closer.call, change) ? closer.call : undefined,
  )) {
    const restore = logWipe(report, victim.id, own);
    const how = call
      ? `while ${actor}.`
      : "outside any call, by the person or a client's rewind. Ask whether that was meant.";
    sendNotice(inboxOf(scope, report.tree, victim), victim.id, {
      text: `cotenant: your uncommitted work in ${names(own)} was wiped out ${how} ${restore}`,
      toPerson: call !== undefined,
      urgent: true,
    });
    tellSuspects(report, victim, own, restore);
    if (!call || !closer) continue;
    closer.reply.isUrgent = true;
    const text = `cotenant: \`${call.what}\` wiped out uncommitted work of ${quoted(victim.name)} in ${names(own)}. It has been told. ${restore}`;
    closer.reply.toModel.push(text);
    closer.reply.toPerson.push(text);
  }
  return [...changed, ...gone];
}

/** Whichever call ends first finds the loss, so the other suspects hear of it from here. */
function tellSuspects(
  { scope, closer }: Report,
  victim: Session | undefined,
  gone: readonly Loss[],
  restore: string,
): void {
  const text = `cotenant: uncommitted work of ${quoted(victim?.name ?? "another session")} in ${names(gone)} was wiped out while a command of yours ran. It has been told. ${restore}`;
  for (const id of sessionsOf(gone.flatMap(({ change }) => change.suspects)))
    if (id !== victim?.id && id !== closer?.call.session) sendNotice(scope, id, { text });
}

function tellOfUnowned(report: Report, losses: readonly Loss[]): Loss[] {
  const { scope, closer, tree } = report;
  const isCallers = ({ change }: Loss): boolean => closer !== undefined && isSuspect(closer.call, change);
  const unseen = tellPerson(
    report,
    losses.filter((loss) => !isCallers(loss)),
  );
  if (!closer) return unseen;
  const { call, reply } = closer;
  const discards = new Set(partIn(call, tree)?.discards);
  const wasJudged = ({ change, writtenAt }: Loss): boolean => discards.has(change.path) && writtenAt <= call.at;
  tellOfDroppedLines(report, closer, losses.filter(wasJudged));
  // A command may rewrite its own output, which is in doubt, every time that it runs.
  const isNews = ({ inDoubt, change }: Loss): boolean =>
    !inDoubt || isFirstMention(scope, call.session ?? "", `doubt ${call.what} ${change.path}`);
  const gone = losses.filter(
    (loss) => isWipe(loss, closer) && !wasJudged(loss) && isCallers(loss) && !isOwnOutput(call, loss) && isNews(loss),
  );
  if (gone.length === 0) return unseen;
  const whose = gone.every(({ inDoubt }) => inDoubt) ? "may have been the person's" : "was not yours";
  const text = `cotenant: uncommitted work that ${whose}, in ${names(gone)}, was wiped out while \`${call.what}\` ran. ${logWipe(report, undefined, gone)}`;
  reply.toModel.push(text);
  reply.toPerson.push(text);
  return [...unseen, ...gone];
}

/** A new file that a call makes and deletes again, or that the next one writes anew, is a program's far more often than not. */
const isOwnOutput = ({ at }: Opened, { inDoubt, isNewFile, replaced, writtenAt }: Loss): boolean =>
  inDoubt && isNewFile && (replaced || writtenAt > at);

/** No call did it. The person may have meant it, or a client's rewind may have taken more than they thought. */
function tellPerson(report: Report, losses: readonly Loss[]): Loss[] {
  const { scope, session } = report;
  const gone = losses.filter(({ total, replaced, change }) => total && !replaced && change.calls.length === 0);
  if (!session || gone.length === 0) return [];
  const text = `cotenant: uncommitted work of yours in ${names(gone)} has gone. ${logWipe(report, undefined, gone)}`;
  sendNotice(scope, session.id, { text, toPerson: true, onlyToPerson: true });
  return gone;
}

/** A whole-file write that drops many uncommitted lines is pointed out even to their owner. */
function tellOfDroppedLines(report: Report, { call, reply }: Closer, losses: readonly Loss[]): void {
  const slips = losses.filter((loss) => loss.lines >= MANY_LINES && isWholeWrite(ownIntent(call, loss)));
  if (slips.length === 0) return;
  const lines = counted(
    slips.reduce((sum, loss) => sum + loss.lines, 0),
    "uncommitted line",
  );
  const restore = logWipe(report, slips[0]?.victim, slips, "If you did not mean to");
  reply.toModel.push(`cotenant: that write dropped ${lines} of ${names(slips)}. ${restore}`);
}

/** Gives the sentence that says how to bring it back. */
function logWipe(report: Report, victim: string | undefined, gone: readonly Loss[], lead = "To bring it back"): string {
  const { scope, tree, closer } = report;
  const snapshot = snapshotOf(report, gone);
  const call = gone.some(({ change }) => closer && isSuspect(closer.call, change)) ? closer?.call : undefined;
  logLoss(scope, { call, snapshot, victim }, filesOf(tree, gone));
  return wayBack(scope, tree, snapshot, gone, lead);
}

export function logLoss(
  { state, runtime }: Repository,
  { call, snapshot, victim }: { readonly call?: Opened; readonly snapshot: string; readonly victim?: string },
  lost: readonly string[],
): void {
  const summary = `${listed(lost.map(shown))}, ${call ? `during ${call.what}` : "outside any call"} (restore --from ${snapshot})`;
  const about = { at: runtime.now(), session: call?.session, call: call?.what ?? "" };
  writeJournal(state, { type: "loss", ...about, snapshot, victim, lost, summary });
}

/** The call's own snapshot, unless the work was written after that was taken. Then the versions get one of their own. */
function snapshotOf({ scope, tree, closer }: Report, losses: readonly Loss[]): string {
  const targets = closer?.call.trees.flatMap((part) => part.targets) ?? [];
  const isSaved = ({ change }: Loss): boolean => {
    const saved = closer?.snapshot?.has(change.path)
      ? closer.snapshot.get(change.path)
      : targets.find((target) => target.path === change.path && !target.edit)?.from;
    return change.staged === true || (saved !== undefined && sameVersion(saved, change.before));
  };
  if (closer && losses.every(isSaved)) return closer.call.id;
  const why = occasion(closer?.call.what ?? "a change outside any call", closer?.call.session);
  const files = uniqueBy(losses, ({ change }) => change.path).map(
    ({ change }) => [change.path, change.before ?? null] as const,
  );
  writeJournal(scope.state, { ...recordFor(scope, tree, why), files, ofLoss: true, lostTo: closer?.call.id });
  return why.id;
}

const filesOf = (tree: Tree, losses: readonly Loss[]): string[] =>
  unique(losses.map(({ change }) => path.join(tree.root, change.path)));

const names = (losses: readonly Loss[]): string => listed(unique(losses.map(({ change }) => shown(change.path))));
