// A hook or a server may reject a commit or a push, so such a line is followed both ways. This joins the two results.
import type { Effect, GitUse, Prediction, Step } from "./effect.ts";
import { workKey } from "./world/version.ts";

/** Whether a later step writes files or uses git, and so might do other harm if `step` failed. */
export function changesAfter(step: Step, { steps, effects }: Prediction): boolean {
  const later = new Set(steps.slice(steps.indexOf(step) + 1));
  const usesGit = [...later].some(({ git }) => git && !isPlainPush(git));
  return usesGit || effects.some((effect) => effect.kind === "write" && later.has(effect.step));
}

const isPlainPush = ({ verb, options }: GitUse): boolean =>
  verb === "push" && [...options.keys()].every((name) => name === "set-upstream" || name === "quiet");

/** `usual`, plus the harms that only `rejected` has. Each of those goes on `usual`'s step for the same command. */
export function withHarmsOf(rejected: Prediction, usual: Prediction): Prediction {
  const [usualSteps, rejectedSteps] = [labelled(usual.steps), labelled(rejected.steps)];
  const byLabel = new Map([...usualSteps].map(([step, label]) => [label, step]));
  const foreseen = new Set(usual.effects.map((effect) => `${usualSteps.get(effect.step)}\0${harmOf(effect)}`));
  const harms = rejected.effects.flatMap((effect) => {
    const [label = "", harm] = [rejectedSteps.get(effect.step), harmOf(effect)];
    const isNew = harm !== undefined && !foreseen.has(`${label}\0${harm}`);
    return isNew ? [{ ...effect, step: byLabel.get(label) ?? effect.step }] : [];
  });
  const steps = new Set([...usual.steps, ...harms.map(({ step }) => step)]);
  return { ...usual, steps: [...steps], effects: [...usual.effects, ...harms] };
}

/** Labels each step with its text and a count of that text so far, so that labels match between two predictions. */
function labelled(steps: readonly Step[]): Map<Step, string> {
  const counts = new Map<string, number>();
  return new Map(
    steps.map((step) => {
      const text = `${step.git?.verb} ${step.command?.source}`;
      counts.set(text, (counts.get(text) ?? 0) + 1);
      return [step, `${counts.get(text)} ${text}`];
    }),
  );
}

/** What an effect takes away, as a key. Undefined for one that takes nothing. */
function harmOf(effect: Effect): string | undefined {
  switch (effect.kind) {
    case "discard":
    case "hide":
      return `${effect.kind} ${workKey(effect.work)}`;
    case "drop-commits":
      return `${effect.kind} ${effect.remote} ${effect.ref} ${effect.commits} ${effect.orphaned}`;
    case "take-stash":
      return `${effect.kind} ${effect.how} ${effect.commit}`;
    default:
      return undefined;
  }
}
