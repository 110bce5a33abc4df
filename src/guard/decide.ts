// From charges to what happens: overrides, runs with no person, and warnings that have been given before.
import path from "node:path";
import type { Call } from "../predict/call.ts";
import { effectsOf } from "../rules/facts.ts";
import type { Finding } from "../rules/finding.ts";
import { unique } from "../system/collections.ts";
import { isOn } from "../system/runtime.ts";
import { type Assessment, findingOf, type JudgeContext, type PlacedCharge } from "./assess.ts";
import type { HookEvent } from "./event.ts";
import { hasOverride, isSetFor } from "./overrides.ts";
import type { Verdict } from "./verdict.ts";

export interface Ruling {
  readonly charge: PlacedCharge;
  readonly finding: Finding;
}

export interface Circumstances extends Pick<HookEvent, "canAsk" | "unattended"> {
  /** Whether `cotenant allow` covers these files. Asking uses the grant up. */
  readonly isAllowed?: (charge: PlacedCharge, files: readonly string[]) => boolean;
}

const GRAVITY = ["block", "ask", "warn"] as const;

/** Gravest first. */
export function decide(
  call: Call,
  { charges, prediction }: Assessment,
  judging: JudgeContext,
  circumstances: Circumstances,
): Ruling[] {
  const standing = charges.filter((charge) => !isLifted(charge));
  const stopping = standing.filter(({ level, rule }) => level !== "warn" && rule !== "policy");
  const files = (): string[] => {
    const named = stopping.flatMap(({ items }) =>
      items.flatMap(({ what }) => (typeof what === "string" ? [] : [path.join(what.tree.root, what.path)])),
    );
    return unique(named.length > 0 ? named : effectsOf(prediction, "write").map(({ file }) => file));
  };
  const isAllowed =
    call.kind === "edit" && stopping[0] !== undefined && circumstances.isAllowed?.(stopping[0], files()) === true;
  return standing
    .map((charge): Ruling => {
      const { config } = charge.context.scope;
      const isOverridden = stopping.includes(charge) && (isAllowed || hasOverride(call, charge.step, config));
      // Under the `ask` policy the person has been asked about `cotenant allow` itself.
      const passes = isOverridden && (isAllowed || config.override.policy === "allow");
      const level = passes ? "warn" : askedOf(isOverridden ? "ask" : charge.level, config.unattended, circumstances);
      return { charge, finding: { ...findingOf(charge, call, judging, level), overridden: isOverridden || undefined } };
    })
    .sort((a, b) => GRAVITY.indexOf(a.finding.level) - GRAVITY.indexOf(b.finding.level));
}

export const levelOfAll = (rulings: readonly Ruling[]): Verdict["level"] => rulings[0]?.finding.level ?? "allow";

function askedOf(
  level: Finding["level"],
  unattended: "block" | "warn",
  circumstances: Circumstances,
): Finding["level"] {
  if (level !== "ask") return level;
  return circumstances.unattended ? unattended : circumstances.canAsk ? "ask" : "block";
}

/** pi-checkout-guard's switch for working side by side. */
const isLifted = ({ rule, step, context }: PlacedCharge): boolean =>
  rule === "one-writer" &&
  (isOn(context.scope.runtime.env.ALLOW_CONCURRENT_EDIT) || isSetFor(step, "ALLOW_CONCURRENT_EDIT"));
