// Findings in words. Every client gets the same.

import { LEGACY } from "../config/checkout-guard.ts";
import type { Call } from "../predict/call.ts";
import type { Evidence, Finding, TitledOwner } from "../rules/finding.ts";
import { groupBy, uniqueBy } from "../system/collections.ts";
import { maskSecrets } from "../system/secrets.ts";
import { listed, printable, quoted, shown } from "../system/text.ts";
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
  const { advice, adviceNote } = lead;
  const instead = [...(advice ? [`Instead: \`${advice}\``] : []), ...(adviceNote ? [adviceNote] : [])];
  // A commit takes what its hook has staged, so the hook's own finding says where that comes from.
  const cause = [lead, ...rest].find(
    ({ rule, subject, script }) => script && rule === lead.rule && subject === lead.subject,
  );
  if (lead.level === "ask") {
    const also = others.slice(0, 2).map((other) => `Also, ${harmToPerson(other)}. (rule ${other.rule})`);
    return [
      ...wordQuestion(lead),
      ...scriptLines(cause?.script),
      ...also,
      ...wordAnswers(lead),
      ...instead.slice(0, 1),
    ].join("\n");
  }
  const isMoveForEdit = advice !== undefined && call.kind !== "shell";
  return [
    `cotenant blocked \`${lead.subject}\`: ${lead.harm}.`,
    ...evidenceLines(lead.evidence),
    ...scriptLines(cause?.script),
    ...others.slice(0, 2).map(({ harm, rule }) => `Also, ${harm}. (rule ${rule})`),
    ...instead,
    ...(isMoveForEdit ? ["Then make the edit in the tree that it prints."] : []),
    ...(lead.hint && (!advice || isMoveForEdit) ? [lead.hint] : []),
    ...contactLines(lead),
    `${overrideLine(lead, call)} (rule ${lead.rule})`.trim(),
  ].join("\n");
}

const QUOTED_LINES = 3;

/** The person reads this, so "you" is the person and "it" the agent. */
function wordQuestion(finding: RepoFinding): string[] {
  const { subject, evidence, question, context, rule } = finding;
  const asker = context.session ? quoted(context.session.name) : "an agent";
  const rows = evidence
    .filter(({ what, owner }) => what !== "" || owner)
    .slice(0, LISTED_AT_MOST)
    .flatMap(({ what, owner }, index) => {
      const lines = question?.lines[index] ?? [];
      const quotes = lines
        .slice(0, QUOTED_LINES)
        .map((line) => `    ${printable(maskSecrets(line), 100).replaceAll("`", "'")}`);
      const whose = owner === "unowned" ? "" : ownerText(owner);
      return [
        `  ${[what, whose].filter(Boolean).join(": ")}`,
        ...quotes,
        ...(lines.length > QUOTED_LINES ? ["    …"] : []),
      ];
    });
  const more = evidence.length - LISTED_AT_MOST;
  return [
    `cotenant: may ${asker} run \`${subject}\`? ${harmToPerson(finding).replace(/^it\b/, "It")}. (rule ${rule})`,
    ...rows,
    ...(more > 0 ? [`  and ${more} more`] : []),
  ];
}

/** Rules speak to the agent. */
function harmToPerson({ harm, evidence }: Finding): string {
  const isPersons = evidence.length > 0 && evidence.every(({ owner }) => owner === "unowned");
  const theirs = harm.replace(/ that (is|are) not yours/, " of yours").replace("may not be yours", "may be yours");
  if (isPersons && theirs !== harm) return theirs;
  return harm
    .replace(/\byours\b/g, "the agent's")
    .replace(/\byour\b/g, "the agent's")
    .replace(/\byou\b/g, "the agent");
}

function wordAnswers({ question, advice }: RepoFinding): string[] {
  const parts = [
    question?.wasDeclined && "You have said no to this before.",
    question?.canBeUndone && "Yes can be undone with `cotenant restore`.",
    advice ? "After No, the agent is told of this safe way." : "No is remembered.",
  ];
  return [parts.filter(Boolean).join(" ")];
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
  const active = owners.filter((owner) => isActive(owner) && owner.client !== LEGACY.name);
  // A session that waits for its next prompt would hear a message too late.
  const isListening = ({ id, state }: TitledOwner): boolean => state === "live" && !context.sessions.find(id)?.waiting;
  if (config.hint && peerCount > CROWD)
    return [`There are ${peerCount} other sessions: broadcast one message to all of them, and do not write to each.`];
  if (config.hint) return [printable(config.hint, 500)];
  if (advice) return [];
  if (active.some(isListening)) return ["To ask the owner: `cotenant tell SESSION TEXT`."];
  if (active.length > 0 && rule !== "tamper")
    return [
      "The owner is not working now, so ask the person. `cotenant adopt SESSION` does that, and makes the work yours.",
    ];
  const isLeftOver = rule !== "tamper" && owners.length > 0 && !owners.some(isActive);
  return isLeftOver ? ["If you are to carry on with that work, `cotenant adopt SESSION` makes it yours."] : [];
}

function overrideLine(finding: RepoFinding, call: Call): string {
  if (finding.rule === "policy") return "";
  const { variable } = finding.context.scope.config.override;
  const setting = call.kind === "shell" && call.dialect === "powershell" ? `\`$env:${variable}=1;\`` : `${variable}=1`;
  const how = call.kind === "edit" ? "run `cotenant allow PATH` and edit again" : `put ${setting} before the command`;
  return `If the ${sessionsIn(finding).some(isActive) ? "owner" : "person"} has agreed, ${how}.`;
}
