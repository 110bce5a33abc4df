// Looks for a line that does what a refused call was for. It mends one refused command after another, and judges each result.
import type { Call, ShellCall } from "../../predict/call.ts";
import { unique } from "../../system/collections.ts";
import { type Assessment, assess, type JudgeContext } from "../assess.ts";
import { applied } from "./apply.ts";

export interface Advice {
  readonly line: string;
  /** What it leaves undone, or does in another way. */
  readonly notes: readonly string[];
}

/** Each try costs as much as the verdict itself. */
const MOST_TRIES = 10;

type Draft = Assessment["drafts"][number];

export function adviceFor(
  call: Call,
  assessment: Assessment,
  stopping: readonly Draft[],
  judging: JudgeContext,
): Advice | undefined {
  // Advice that cannot be judged in full is not offered.
  const thorough: JudgeContext = { ...judging, attempt: (work) => work() };
  const tried = new Set<string>();

  const mend = (refused: Call, { prediction }: Assessment, drafts: readonly Draft[]): Advice | undefined => {
    const { steps, effects } = prediction;
    const first = Math.min(...drafts.map(({ step }) => steps.indexOf(step)));
    const offset = steps[first]?.command?.typed?.offset;
    const acting = unique(effects.map(({ step }) => step));
    for (const { advice } of drafts.filter(({ step }) => step.command?.typed?.offset === offset)) {
      for (const remedy of advice?.() ?? []) {
        const line = remedy && applied(remedy, refused, acting);
        if (!line || line.includes("`") || tried.has(line) || tried.size >= MOST_TRIES) continue;
        tried.add(line);
        const isShortened = remedy.replaces?.every(([, commands]) => commands.length === 0) === true;
        const rest = judged(
          { kind: "shell", dialect: call.kind === "shell" ? call.dialect : "bash", command: line },
          isShortened,
        );
        if (rest) return { line: rest.line, notes: unique([...(remedy.notes ?? []), ...rest.notes]) };
      }
    }
    return undefined;
  };

  const judged = (candidate: ShellCall, isShortened: boolean): Advice | undefined => {
    const next = assess(candidate, thorough);
    const stops = next.drafts.filter(({ level }) => level !== "warn");
    if (stops.length > 0) return mend(candidate, next, stops);
    // What is left of the line does none of its job.
    if (isShortened && next.prediction.kind === "read-only") return undefined;
    // The caller's own command may only be warned of for touching the person's work, but advice should not do it.
    const warnings = next.drafts.filter(({ rule }) => rule === "touch-unowned-work");
    const better = warnings.length > 0 ? mend(candidate, next, warnings) : undefined;
    return better ?? (next.prediction.fails ? undefined : { line: candidate.command, notes: [] });
  };

  return mend(call, assessment, stopping);
}
