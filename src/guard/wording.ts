// Findings in words. Every client gets the same.

import { LEGACY } from "../config/checkout-guard.ts";
import type { Call } from "../predict/call.ts";
import type { Evidence, Finding, TitledOwner } from "../rules/finding.ts";
import { groupBy, uniqueBy } from "../system/collections.ts";
import { listed, printable, shown } from "../system/text.ts";
import type { RepoFinding } from "./decide.ts";

const LISTED_AT_MOST = 5;
/** With more peers than this, writing to each is no longer practical. */
const CROWD = 5;

const isActive = ({ state }: TitledOwner): boolean => state === "live" || state === "idle";

const sessionsIn = ({ evidence }: Finding): TitledOwner[] =>
  evidence.flatMap(({ owner }) => (typeof owner === "object" ? owner : []));

/** Undefined when nothing stops the call. The findings come gravest first. */
export function wordRefusal(findings: readonly RepoFinding[], call: Call): string | undefined {
  const [lead, ...rest] = findings.filter(({ level }) => level !== "warn");
  if (!lead) return undefined;
  const others = uniqueBy(rest, ({ rule }) => rule).filter(({ rule }) => rule !== lead.rule);
  // Any finding's advice will do, since advice is judged against all the rules.
  const advice = [lead, ...rest].find((finding) => finding.advice)?.advice;
  // A commit takes what its hook has staged, so the hook's own finding says where that comes from.
  const cause = [lead, ...rest].find(
    ({ rule, subject, script }) => script && rule === lead.rule && subject === lead.subject,
  );
  return [
    `cotenant ${lead.level === "block" ? "blocked" : "needs the person's approval for"} \`${lead.subject}\`: ${lead.harm}.`,
    ...evidenceLines(lead.evidence),
    ...scriptLines(cause?.script),
    ...others.slice(0, 2).map(({ harm, rule }) => `Also, ${harm}. (rule ${rule})`),
    ...(advice ? [`Instead: \`${advice}\``] : []),
    ...(advice?.startsWith("cotenant worktree")
      ? ["That prints the path of a tree of your own. Go there, and do it again."]
      : []),
    ...(lead.hint && !advice?.startsWith("cotenant commit") ? [lead.hint] : []),
    ...contactLines(lead),
    `${overrideLine(lead, call)} (rule ${lead.rule})`.trim(),
  ].join("\n");
}

export function wordWarning({ subject, script, harm, evidence, hint, rule, overridden }: Finding): string {
  const lead = `cotenant ${overridden ? "was overridden for" : "warns of"} \`${subject}\`: ${harm}. (rule ${rule})`;
  return [lead, ...evidenceLines(evidence), ...scriptLines(script), ...(hint && !overridden ? [hint] : [])].join("\n");
}

function scriptLines(script: Finding["script"]): string[] {
  if (!script) return [];
  const { command, file, line, task } = script;
  return [`The cause is \`${command}\`${task ? ` in ${task}` : ""}, at ${shown(file)}:${line}.`];
}

/** Up to five items, on one line for each owner, and then a count of the rest. */
function evidenceLines(evidence: readonly Evidence[]): string[] {
  const telling = evidence.filter(({ what, owner }) => what !== "" || owner !== undefined);
  const lines = [...groupBy(telling.slice(0, LISTED_AT_MOST), ({ owner }) => ownerText(owner))].map(([owner, items]) =>
    [listed(items.map(({ what }) => what).filter(Boolean)), owner].filter(Boolean).join(": "),
  );
  const more = telling.length - LISTED_AT_MOST;
  return [...lines, ...(more > 0 ? [`and ${more} more`] : [])].map((line) => `  ${line}`);
}

function ownerText(owner: Evidence["owner"]): string {
  if (owner === undefined) return "";
  if (owner === "unowned") return "no session's, so probably the person's";
  return `${isActive(owner) ? "" : "left by "}${owner.presumed ? "presumably " : ""}${owner.description}`;
}

function contactLines(finding: RepoFinding): string[] {
  const { rule, advice, context } = finding;
  const { config } = context.scope;
  const peerCount = context.sessions.peersOf(context.session).length;
  const owners = sessionsIn(finding);
  const reachable = owners.some((owner) => isActive(owner) && owner.client !== LEGACY.name);
  if (config.hint && peerCount > CROWD)
    return [`There are ${peerCount} other sessions: broadcast one message to all of them, and do not write to each.`];
  if (config.hint) return [printable(config.hint, 500)];
  if (reachable && (!advice || advice.startsWith("cotenant worktree")))
    return ["To ask the owner: `cotenant tell SESSION TEXT`."];
  const isLeftOver = rule !== "tamper" && owners.length > 0 && !owners.some(isActive);
  return isLeftOver ? ["If you are to carry on with that work, `cotenant adopt SESSION` makes it yours."] : [];
}

function overrideLine(finding: RepoFinding, call: Call): string {
  if (finding.rule === "policy") return "";
  const { variable } = finding.context.scope.config.override;
  const how =
    call.kind === "edit" ? "run `cotenant allow PATH` and edit again" : `put ${variable}=1 before the command`;
  return `If the ${sessionsIn(finding).some(isActive) ? "owner" : "person"} has agreed, ${how}.`;
}
