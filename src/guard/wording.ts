// Findings in words. Every client gets the same.

import { LEGACY } from "../config/checkout-guard.ts";
import type { Config } from "../config/config.ts";
import type { Call } from "../predict/call.ts";
import type { Evidence, Finding } from "../rules/finding.ts";
import { groupBy, uniqueBy } from "../system/collections.ts";
import { listed, printable } from "../system/text.ts";
import type { RepoFinding } from "./decide.ts";

const LISTED_AT_MOST = 5;
/** With more peers than this, writing to each is no longer practical. */
const CROWD = 5;

interface RefusalSetting {
  readonly config: Config;
  readonly isEdit: boolean;
  readonly peerCount: number;
}

/** Undefined when nothing stops the call. The findings come gravest first. */
export function wordRefusal(findings: readonly RepoFinding[], call: Call): string | undefined {
  const [lead, ...rest] = findings.filter(({ level }) => level !== "warn");
  if (!lead) return undefined;
  const { context } = lead;
  const peerCount = context.sessions.peersOf(context.session).length;
  const setting: RefusalSetting = { config: context.scope.config, isEdit: call.kind === "edit", peerCount };
  const others = uniqueBy(rest, ({ rule }) => rule).filter(({ rule }) => rule !== lead.rule);
  // Any finding's advice will do, since advice is judged against all the rules.
  const advice = [lead, ...rest].find((finding) => finding.advice)?.advice;
  return [
    `cotenant ${lead.level === "block" ? "blocked" : "needs the person's approval for"} \`${lead.subject}\`: ${lead.harm}.`,
    ...evidenceLines(lead.evidence),
    ...others.slice(0, 2).map(({ harm, rule }) => `Also, ${harm}. (rule ${rule})`),
    ...(advice ? [`Instead: \`${advice}\``] : []),
    ...(advice?.startsWith("cotenant worktree")
      ? ["That prints the path of a tree of your own. Go there, and do it again."]
      : []),
    ...(lead.hint && !advice?.startsWith("cotenant commit") ? [lead.hint] : []),
    ...contactLines(lead, setting),
    `${overrideLine(lead, setting)} (rule ${lead.rule})`.trim(),
  ].join("\n");
}

export function wordWarning({ subject, harm, evidence, hint, rule, overridden }: Finding): string {
  const lead = `cotenant ${overridden ? "was overridden for" : "warns of"} \`${subject}\`: ${harm}. (rule ${rule})`;
  return [lead, ...evidenceLines(evidence), ...(hint && !overridden ? [hint] : [])].join("\n");
}

/** One line to an owner, five things in all, then a count. */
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
  const isGone = owner.state === "ended" || owner.state === "dead";
  return `${isGone ? "left by " : ""}${owner.presumed ? "presumably " : ""}${owner.description}`;
}

function contactLines({ rule, evidence, advice }: Finding, { config, peerCount }: RefusalSetting): string[] {
  const owners = evidence.flatMap(({ owner }) => (typeof owner === "object" ? [owner] : []));
  const reachable = owners.some(
    ({ state, client }) => (state === "live" || state === "idle") && client !== LEGACY.name,
  );
  if (config.hint && peerCount > CROWD)
    return [`There are ${peerCount} other sessions: broadcast one message to all of them, and do not write to each.`];
  if (config.hint) return [printable(config.hint, 500)];
  if (reachable && (!advice || advice.startsWith("cotenant worktree")))
    return ["To ask the owner: `cotenant tell SESSION TEXT`."];
  const isLeftOver =
    rule !== "tamper" && owners.length > 0 && owners.every(({ state }) => state === "ended" || state === "dead");
  return isLeftOver ? ["If you are to carry on with that work, `cotenant adopt SESSION` makes it yours."] : [];
}

function overrideLine({ rule, evidence }: Finding, { config, isEdit }: RefusalSetting): string {
  if (rule === "policy") return "";
  const hasLiveOwner = evidence.some(
    ({ owner }) => typeof owner === "object" && (owner.state === "live" || owner.state === "idle"),
  );
  const how = isEdit
    ? "run `cotenant allow PATH` and edit again"
    : `put ${config.override.variable}=1 before the command`;
  return `If the ${hasLiveOwner ? "owner" : "person"} has agreed, ${how}.`;
}
