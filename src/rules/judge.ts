// Runs every rule on every command of a call, and gives each finding its level.

import type { Config } from "../config/config.ts";
import { type Level, presetLevel, type RuleName } from "../config/rule-table.ts";
import { groupBy, uniqueBy } from "../system/collections.ts";
import { inFlight, moveHead } from "./checkout.ts";
import { unknownState, unresolved } from "./doubt.ts";
import { branchIntent, claimedPath, oneWriter, protectedBranch, sameFile, staleWrite } from "./editing.ts";
import { topicOf } from "./evidence.ts";
import { type Act, effectsOf, type Facts } from "./facts.ts";
import { dropPeerCommits, peerStash, pushPeerCommits, staleCommit } from "./history.ts";
import { killPeerProcess, killUnownedProcess } from "./processes.ts";
import type { DraftFinding, Rule, RuleResult } from "./rule.ts";
import { tamper } from "./tamper.ts";
import { enterTree, leaveTree, removeTree } from "./trees.ts";
import { checkPolicy, primaryTree, riskyVerb } from "./verbs.ts";
import { discardPeerWork, discardUnownedWork, takePeerWork, touchUnownedWork } from "./work.ts";

/** These two concern no effect on a repository, and are judged apart. */
type RepoRule = Exclude<RuleName, "delete-outside" | "other-tree-port">;

/** Of two findings at one level, a refusal leads with the earlier one here. */
const RULES: Readonly<Record<RepoRule, Rule>> = {
  "remove-tree": removeTree,
  "in-flight": inFlight,
  "discard-peer-work": discardPeerWork,
  "stale-write": staleWrite,
  "stale-commit": staleCommit,
  "take-peer-work": takePeerWork,
  "move-head": moveHead,
  "drop-peer-commits": dropPeerCommits,
  "peer-stash": peerStash,
  "kill-peer-process": killPeerProcess,
  "kill-unowned-process": killUnownedProcess,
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

/** These stop calls that harm nobody. In the caller's own isolated tree they only warn, unless the config sets them. */
const CONVENTIONS: readonly RuleName[] = ["one-writer", "protected-branch"];

export const levelOf = ({ rules, preset }: Config, rule: RuleName): Level => rules[rule] ?? presetLevel(rule, preset);

/** Runs one piece of work, and gives undefined if it fails. One rule's failure must not silence the others. */
export type TryCall = <T>(work: () => T) => T | undefined;

export function judge(facts: Facts, attempt: TryCall): DraftFinding[] {
  const byStep = groupBy(facts.effects, ({ step }) => step);
  const acts = facts.steps.map((step): Act => ({ step, effects: byStep.get(step) ?? [] }));
  const guarded = acts.filter((act) => (act.effects.length > 0 || act.step.git) && !isExempt(act, facts));
  const builtIn = (Object.keys(RULES) as RepoRule[])
    .filter((rule) => levelOf(facts.config, rule) !== "off")
    .flatMap((rule) => guarded.flatMap((act) => attempt(() => judgeByRule(rule, act, facts)) ?? []));
  return [...builtIn, ...acts.flatMap((act) => judgeByPolicies(act, facts.config))];
}

export const judgeByPolicies = (act: Act, { policies, preset }: Config): DraftFinding[] =>
  policies.flatMap((policy): DraftFinding[] => {
    const found = checkPolicy(policy, act);
    const level = preset === "observe" ? "warn" : policy.level;
    return found ? [{ ...found, rule: "policy", level, step: act.step }] : [];
  });

function judgeByRule(rule: RepoRule, act: Act, facts: Facts): DraftFinding[] {
  const found = RULES[rule](act, facts);
  const level = found && levelFor(rule, found, act, facts);
  if (!found || !level || level === "off") return [];
  const items = uniqueBy(found.items, (item) => `${topicOf(item)}\0${item.owner?.session?.id}`);
  return [{ ...found, items, rule, level, step: act.step }];
}

function levelFor(rule: RuleName, { items, warnOnly }: NonNullable<RuleResult>, act: Act, facts: Facts): Level {
  const level = levelOf(facts.config, rule);
  const staysInOwnTree = (): boolean => effectsOf(act, "write").every(({ file }) => isInOwnIsolatedTree(file, facts));
  if (warnOnly || (CONVENTIONS.includes(rule) && !facts.config.rules[rule] && staysInOwnTree())) return "warn";
  const allIdle = items.every(({ owner }) => owner?.session && facts.people.stateOf(owner.session) === "idle");
  return level === "block" && allIdle ? "ask" : level;
}

const isExempt = ({ step: { git } }: Act, facts: Facts): boolean =>
  facts.config.isolatedTrees === "exempt" && git?.tree !== undefined && isInOwnIsolatedTree(git.tree.root, facts);

function isInOwnIsolatedTree(path: string, { layout, cwd }: Facts): boolean {
  const zone = layout.zoneOf(path);
  return zone?.isolated === true && (layout.isCallers(zone) || zone.root === layout.zoneOf(cwd)?.root);
}
