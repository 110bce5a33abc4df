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
import { adviceFor } from "./advice/advice.ts";
import { type Assessment, findingOf, type JudgeContext } from "./assess.ts";
import type { HookEvent } from "./event.ts";
import { hasOverride, isSetFor } from "./overrides.ts";
import type { Answer } from "./questions.ts";
import type { RepoContext } from "./repo-context.ts";
import type { Verdict } from "./verdict.ts";

/** A finding with its repository and its raw evidence, which are needed to log it and to tell the owners. */
export interface RepoFinding extends Finding {
  readonly context: RepoContext<Scope>;
  readonly items: readonly Item[];
  /** For a question: what only the person is shown. */
  readonly question?: {
    /** Some lines that would go, for each piece of evidence. */
    readonly lines: readonly (readonly string[])[];
    readonly canBeUndone: boolean;
    readonly wasDeclined: boolean;
  };
}

/** Without what only the guard may hold, so that it can be printed and stored. */
export const plainFinding = ({ context, items, question, ...finding }: RepoFinding): Finding => finding;

export interface Circumstances extends Pick<HookEvent, "canAsk" | "unattended"> {
  /** Whether `cotenant allow` covers these files. Asking uses the grant up. */
  readonly isAllowed?: (finding: Pick<RepoFinding, "context">, files: readonly string[]) => boolean;
  /** Whether the person has been asked about this before, and has not said yes. */
  readonly earlierAnswer?: (draft: Draft) => Answer | undefined;
}

type Draft = Assessment["drafts"][number];

const GRAVITY = ["block", "ask", "warn"] as const;

/** Gravest first. */
export function decide(
  call: Call,
  assessment: Assessment,
  judging: JudgeContext,
  circumstances: Circumstances,
): RepoFinding[] {
  const { drafts, prediction } = assessment;
  const destroys = ({ step }: Draft): boolean =>
    effectsOf(prediction, "discard").some((effect) => effect.step === step);
  const isAtStake = (draft: Draft): boolean =>
    draft.level !== "warn" || (draft.rule === "touch-unowned-work" && destroys(draft));
  // Naming a file shows intent, but not once the person has said no.
  const standing = drafts
    .filter((draft) => !isLifted(draft))
    .map((draft) => ({ ...draft, answer: isAtStake(draft) ? circumstances.earlierAnswer?.(draft) : undefined }))
    .map((draft) => (draft.answer === "no" && draft.level === "warn" ? { ...draft, level: "ask" as const } : draft));
  const stopping = standing.filter(({ level, rule }) => level !== "warn" && rule !== "policy");
  const files = (): string[] => {
    const named = stopping.flatMap(({ items }) =>
      items.flatMap(({ what }) => (typeof what === "string" ? [] : [path.join(what.tree.root, what.path)])),
    );
    return unique(named.length > 0 ? named : effectsOf(prediction, "write").map(({ file }) => file));
  };
  const isAllowed =
    call.kind === "edit" && stopping[0] !== undefined && circumstances.isAllowed?.(stopping[0], files()) === true;
  const levelled = standing.map((draft): typeof draft & { isOverridden: boolean } => {
    const { config } = draft.context.scope;
    const isOverridden = stopping.includes(draft) && (isAllowed || hasOverride(call, draft.step, config));
    // Under the `ask` policy the person has already approved the `cotenant allow` command, and is not asked again.
    const passes = isOverridden && !draft.answer && (isAllowed || config.override.policy === "allow");
    const wanted = passes ? "warn" : isOverridden ? "ask" : draft.level;
    const insteadOfAsking = circumstances.unattended ? config.unattended : circumstances.canAsk ? "ask" : "block";
    return { ...draft, level: wanted === "ask" ? insteadOfAsking : wanted, isOverridden };
  });
  const stops = levelled.filter(({ level }) => level !== "warn");
  const advice = stops.length > 0 ? judging.attempt(() => adviceFor(call, assessment, stops, judging)) : undefined;
  return levelled
    .map((draft): RepoFinding => {
      const { context, items, level, isOverridden, answer } = draft;
      const ask = (): RepoFinding["question"] => ({
        lines: items.slice(0, QUOTED_FILES).map((item) => linesAtStake(item, draft)),
        canBeUndone:
          !draft.isFinal &&
          effectsOf(prediction, "discard", "drop-commits", "take-stash").some(({ step }) => step === draft.step),
        wasDeclined: answer === "no",
      });
      return {
        ...findingOf(draft, call, judging),
        ...(level !== "warn" && { advice: advice?.line, adviceNote: advice?.notes.join(" ") || undefined }),
        overridden: isOverridden || undefined,
        question: level === "ask" ? judging.attempt(ask) : undefined,
        context,
        items,
      };
    })
    .sort((a, b) => GRAVITY.indexOf(a.level) - GRAVITY.indexOf(b.level));
}

const QUOTED_FILES = 3;

/** A question may reach the model too, and an ignored file's content must not. */
function linesAtStake({ what, owner }: Item, { facts }: Draft): readonly string[] {
  if (typeof what === "string" || !owner || !facts || facts.work.ignored(what.tree, what.path)) return [];
  return facts.work.linesOf(what, owner).filter((line) => line.length > "+ ".length);
}

export const levelOfAll = (findings: readonly Finding[]): Verdict["level"] => findings[0]?.level ?? "allow";

/** pi-checkout-guard's switch for working side by side. */
const isLifted = ({ rule, step, context }: Draft): boolean =>
  rule === "one-writer" &&
  (isOn(context.scope.runtime.env[LEGACY.concurrentEdit]) || isSetFor(step, LEGACY.concurrentEdit));
