import { messageOf } from "../base/errors.ts";
import type { Call } from "../effects/call.ts";
import { reachOf } from "../effects/programs/destructive.ts";
import type { Finding } from "../rules/finding.ts";
import { levelOf } from "../rules/judge.ts";
import { subjectOf } from "./assess.ts";
import type { Ruling } from "./decide.ts";
import { hasOverride } from "./overrides.ts";
import type { Visits } from "./visit.ts";

/** With no time left to judge by effect, a destructive verb is judged by its spelling. */
export function outOfTime(call: Call, visits: Visits, error: unknown): Ruling[] {
  const [visit] = visits.all();
  const level = visit && levelOf(visit.scope.config, "unknown-state");
  if (!visit || !level || level === "off" || call.kind !== "shell" || reachOf(call.command).length === 0) return [];
  const overridden =
    (hasOverride(call, undefined, visit.scope.config) && visit.scope.config.override.policy === "allow") || undefined;
  const finding: Finding = {
    rule: "unknown-state",
    level: overridden ? "warn" : level === "ask" ? "block" : level,
    subject: subjectOf(call, visits.cwd),
    harm: `the time for judging ran out (${messageOf(error)}), so cotenant cannot tell whose work it would destroy`,
    evidence: [],
    hint: "Try again. If it keeps happening, `cotenant doctor` looks for the cause, and the config's `deadline` gives more time.",
    overridden,
  };
  return [{ finding, charge: { ...finding, items: [{ what: "" }], advice: undefined, step: {}, visit } }];
}
