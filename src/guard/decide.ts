// Gives each finding its final level, after overrides and after what the client can ask of a person.

import path from "node:path";
import { LEGACY } from "../config/checkout-guard.ts";
import type { Call } from "../predict/call.ts";
import type { Item } from "../rules/evidence.ts";
import { effectsOf } from "../rules/facts.ts";
import type { Finding } from "../rules/finding.ts";
import type { Scope } from "../store/repository.ts";
import { unique } from "../system/collections.ts";
import { isOn } from "../system/runtime.ts";
import { type Assessment, findingOf, type JudgeContext } from "./assess.ts";
import type { HookEvent } from "./event.ts";
import { hasOverride, isSetFor } from "./overrides.ts";
import type { RepoContext } from "./repo-context.ts";
import type { Verdict } from "./verdict.ts";

/** A finding with its repository and its raw evidence, which are needed to log it and to tell the owners. */
export interface RepoFinding extends Finding {
  readonly context: RepoContext<Scope>;
  readonly items: readonly Item[];
}

/** Without what only the guard may hold, so that it can be printed and stored. */
export const plainFinding = ({ context, items, ...finding }: RepoFinding): Finding => finding;

export interface Circumstances extends Pick<HookEvent, "canAsk" | "unattended"> {
  /** Whether `cotenant allow` covers these files. Asking uses the grant up. */
  readonly isAllowed?: (finding: Pick<RepoFinding, "context">, files: readonly string[]) => boolean;
}

const GRAVITY = ["block", "ask", "warn"] as const;

/** Gravest first. */
export function decide(
  call: Call,
  { drafts, prediction }: Assessment,
  judging: JudgeContext,
  circumstances: Circumstances,
): RepoFinding[] {
  const standing = drafts.filter((draft) => !isLifted(draft));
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
    .map((draft): RepoFinding => {
      const { context, items, step } = draft;
      const { config } = context.scope;
      const isOverridden = stopping.includes(draft) && (isAllowed || hasOverride(call, step, config));
      // Under the `ask` policy the person has already approved the `cotenant allow` command, and is not asked again.
      const passes = isOverridden && (isAllowed || config.override.policy === "allow");
      const wanted = passes ? "warn" : isOverridden ? "ask" : draft.level;
      const insteadOfAsking = circumstances.unattended ? config.unattended : circumstances.canAsk ? "ask" : "block";
      const level = wanted === "ask" ? insteadOfAsking : wanted;
      return {
        ...findingOf({ ...draft, level }, call, judging),
        overridden: isOverridden || undefined,
        context,
        items,
      };
    })
    .sort((a, b) => GRAVITY.indexOf(a.level) - GRAVITY.indexOf(b.level));
}

export const levelOfAll = (findings: readonly Finding[]): Verdict["level"] => findings[0]?.level ?? "allow";

/** pi-checkout-guard's switch for working side by side. */
const isLifted = ({ rule, step, context }: Assessment["drafts"][number]): boolean =>
  rule === "one-writer" &&
  (isOn(context.scope.runtime.env[LEGACY.concurrentEdit]) || isSetFor(step, LEGACY.concurrentEdit));
