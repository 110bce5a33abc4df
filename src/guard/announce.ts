// Says what was decided: to the caller, to the person, to the owners of overridden work, and in the log.

import type { Call } from "../predict/call.ts";
import { topicOf } from "../rules/evidence.ts";
import type { Finding } from "../rules/finding.ts";
import { isPeerOrKin } from "../rules/rule.ts";
import { isFirstMention, sendNotice, warningTopic } from "../sessions/notices.ts";
import { writeJournal } from "../store/journal.ts";
import type { VerdictRecord } from "../store/records.ts";
import { loggedFinding } from "../store/verdicts.ts";
import { groupBy } from "../system/collections.ts";
import { listed, quoted } from "../system/text.ts";
import type { Redact } from "./call-words.ts";
import { levelOfAll, plainFinding, type RepoFinding } from "./decide.ts";
import type { HookEvent } from "./event.ts";
import type { Reply } from "./reply.ts";
import { isInRepository } from "./repo-context.ts";
import { wordRefusal, wordWarning } from "./wording.ts";

const LOGGED_EVIDENCE = 20;

interface Judged {
  readonly call: Call;
  readonly redact: Redact;
  /** The whole call, redacted. */
  readonly words: () => string;
}

export function announce(all: readonly RepoFinding[], event: HookEvent, judged: Judged, reply: Reply): void {
  const { call, redact } = judged;
  // A refusal goes straight to the caller, but a warning may have to wait on disk.
  const findings = all.map((each) => (each.level === "warn" ? { ...each, subject: redact(each.subject) } : each));
  const stopping = findings.filter(({ level }) => level !== "warn");
  // Each warning is given only once, so none is given for a call that will not run.
  const said =
    stopping.length > 0
      ? stopping
      : findings.filter((finding) => reply.attempt("note a warning", () => isFresh(finding)) ?? true);
  reply.level = levelOfAll(said);
  reply.findings = said.map(plainFinding);
  reply.reason = wordRefusal(stopping, call);
  if (stopping.length === 0) {
    reply.toModel.push(...reply.findings.map(wordWarning));
    reply.toPerson.push(...reply.findings.filter(concernsPerson).map(wordWarning));
  }
  if (said.length > 0) reply.attempt("log a verdict", () => record(said, event, judged, reply.level !== "block"));
}

const concernsPerson = ({ rule, overridden, evidence }: Finding): boolean =>
  overridden === true || rule.endsWith("-unowned-work") || evidence.some(({ owner }) => owner === "unowned");

/** A warning is given once for each session, rule and path. */
function isFresh({ context, items, rule, overridden }: RepoFinding): boolean {
  const { scope, session } = context;
  if (overridden || !session) return true;
  return items.filter((item) => isFirstMention(scope, session.id, warningTopic(rule, topicOf(item)))).length > 0;
}

function record(
  findings: readonly RepoFinding[],
  { callId }: HookEvent,
  { redact, words }: Judged,
  mayRun: boolean,
): void {
  const call = words();
  for (const [context, own] of groupBy(findings, ({ context }) => context)) {
    const { scope, session } = context;
    if (session && callId !== undefined && !isFirstMention(scope, session.id, `verdict ${callId} ${call}`)) continue;
    const logged = own.map((finding) => ({
      ...loggedFinding(plainFinding(finding), redact),
      evidence: finding.evidence.slice(0, LOGGED_EVIDENCE),
    }));
    const { level, overridden, rule } = own[0];
    const outcome = overridden && level === "warn" ? "override" : level;
    const entry: VerdictRecord = {
      type: "verdict",
      at: scope.runtime.now(),
      session: session?.id,
      level: outcome,
      call,
      findings: logged,
      summary: `${call} (${rule})`,
    };
    writeJournal(isInRepository(context) ? context.scope.state : scope.registry, entry);
    if (mayRun)
      for (const finding of own) if (finding.overridden) tellOwners({ ...finding, subject: redact(finding.subject) });
  }
}

function tellOwners({ context, items, evidence, subject, rule }: RepoFinding): void {
  const theirs = items.flatMap(({ owner }, index) =>
    owner?.session && isPeerOrKin(owner) ? [{ id: owner.session.id, what: evidence[index]?.what ?? "" }] : [],
  );
  for (const [id, own] of groupBy(theirs, (item) => item.id)) {
    const what = listed(own.map((item) => item.what).filter(Boolean));
    const actor = quoted(context.session?.name ?? "another session");
    const text = `cotenant: ${actor} used the override for \`${subject}\`, which concerns ${what ? `your ${what}` : "your tree"}. (rule ${rule})`;
    sendNotice(context.scope, id, { text });
  }
}
