// Runs every rule on every command of a call, and gives each objection its level.

import type { Config } from "../config/config.ts";
import { type Level, presetLevel, type RuleName } from "../config/rule-table.ts";
import type { Step } from "../predict/effect.ts";
import { groupBy, uniqueBy } from "../system/collections.ts";
import { inFlight, moveHead } from "./checkout.ts";
import { unknownState, unresolved } from "./doubt.ts";
import { branchIntent, claimedPath, oneWriter, protectedBranch, sameFile } from "./editing.ts";
import { type Act, effectsOf, type Facts } from "./facts.ts";
import type { Finding } from "./finding.ts";
import { dropPeerCommits, peerStash, pushPeerCommits, staleCommit } from "./history.ts";
import { type Objection, type Rule, topicOf } from "./rule.ts";
import { tamper } from "./tamper.ts";
import { enterTree, leaveTree, removeTree } from "./trees.ts";
import { objectionBy, primaryTree, riskyVerb } from "./verbs.ts";
import { discardPeerWork, discardUnownedWork, takePeerWork, touchUnownedWork } from "./work.ts";

/** Of two findings at one level, a refusal leads with the earlier one here. */
const RULES: Readonly<Record<RuleName, Rule>> = {
  "remove-tree": removeTree,
  "in-flight": inFlight,
  "discard-peer-work": discardPeerWork,
  "stale-commit": staleCommit,
  "take-peer-work": takePeerWork,
  "move-head": moveHead,
  "drop-peer-commits": dropPeerCommits,
  "peer-stash": peerStash,
  "leave-tree": leaveTree,
  "discard-unowned-work": discardUnownedWork,
  "touch-unowned-work": touchUnownedWork,
  "push-peer-commits": pushPeerCommits,
  "enter-tree": enterTree,
  "same-file": sameFile,
  "one-writer": oneWriter,
  "claimed-path": claimedPath,
  "branch-intent": branchIntent,
  "protected-branch": protectedBranch,
  "primary-tree": primaryTree,
  "risky-verb": riskyVerb,
  unresolved,
  tamper,
  "unknown-state": unknownState,
};

/** These stop calls that harm nobody, which a preset never does inside an isolated tree. */
const HOUSE_RULES: readonly RuleName[] = ["one-writer", "protected-branch"];

export interface Charge extends Objection {
  readonly rule: Finding["rule"];
  readonly level: Finding["level"];
  readonly step: Step;
}

export const levelOf = ({ rules, preset }: Config, rule: RuleName): Level => rules[rule] ?? presetLevel(rule, preset);

/** Runs one piece of work, and gives undefined if it fails. One rule's failure must not silence the others. */
export type Attempt = <T>(work: () => T) => T | undefined;

export function judge(facts: Facts, attempt: Attempt): Charge[] {
  const byStep = groupBy(facts.effects, ({ step }) => step);
  const acts = facts.steps.map((step): Act => ({ step, effects: byStep.get(step) ?? [] }));
  const guarded = acts.filter((act) => (act.effects.length > 0 || act.step.git) && !isExempt(act, facts));
  const builtIn = (Object.keys(RULES) as RuleName[])
    .filter((rule) => levelOf(facts.config, rule) !== "off")
    .flatMap((rule) => guarded.flatMap((act) => attempt(() => chargeBy(rule, act, facts)) ?? []));
  return [...builtIn, ...acts.flatMap((act) => chargesByPolicy(act, facts.config))];
}

export const chargesByPolicy = (act: Act, { policies, preset }: Config): Charge[] =>
  policies.flatMap((policy): Charge[] => {
    const found = objectionBy(policy, act);
    return found
      ? [{ ...found, rule: "policy", level: preset === "observe" ? "warn" : policy.level, step: act.step }]
      : [];
  });

function chargeBy(rule: RuleName, act: Act, facts: Facts): Charge[] {
  const found = RULES[rule](act, facts);
  const level = found && levelFor(rule, found, act, facts);
  if (!found || !level || level === "off") return [];
  const items = uniqueBy(found.items, (item) => `${topicOf(item)}\0${item.owner?.session?.id}`);
  return [{ ...found, items, rule, level, step: act.step }];
}

function levelFor(rule: RuleName, { items, warnOnly }: Objection, act: Act, facts: Facts): Level {
  const level = levelOf(facts.config, rule);
  const isPresetsHouseRule = HOUSE_RULES.includes(rule) && !facts.config.rules[rule];
  const placesWritten = (): string[] => effectsOf(act, "write").map(({ file }) => file);
  if (warnOnly || (isPresetsHouseRule && placesWritten().every((place) => isInOwnIsolatedTree(place, facts))))
    return "warn";
  const allIdle = items.every(({ owner }) => owner?.session && facts.people.stateOf(owner.session) === "idle");
  return level === "block" && allIdle ? "ask" : level;
}

const isExempt = ({ step: { git } }: Act, facts: Facts): boolean =>
  facts.config.isolatedTrees === "exempt" && git?.tree !== undefined && isInOwnIsolatedTree(git.tree.root, facts);

function isInOwnIsolatedTree(place: string, { places, cwd }: Facts): boolean {
  const zone = places.zoneOf(place);
  return zone?.isolated === true && (places.isCallers(zone) || zone.root === places.zoneOf(cwd)?.root);
}
