import type { Call } from "../predict/call.ts";
import { reachOf } from "../predict/programs/destructive.ts";
import type { Finding } from "../rules/finding.ts";
import { levelOf } from "../rules/judge.ts";
import { messageOf } from "../system/errors.ts";
import { subjectOf } from "./assess.ts";
import type { RepoFinding } from "./decide.ts";
import { hasOverride } from "./overrides.ts";
import type { RepoContexts } from "./repo-context.ts";

/** With no time left to judge by effect, a destructive verb is judged by its spelling. */
export function outOfTime(call: Call, contexts: RepoContexts, error: unknown): RepoFinding[] {
  const [context] = contexts.all();
  const level = context && levelOf(context.scope.config, "unknown-state");
  if (!context || !level || level === "off" || call.kind !== "shell" || reachOf(call.command).length === 0) return [];
  const { config } = context.scope;
  const overridden = (hasOverride(call, undefined, config) && config.override.policy === "allow") || undefined;
  const finding: Finding = {
    rule: "unknown-state",
    level: overridden ? "warn" : level === "ask" ? "block" : level,
    subject: subjectOf(call, contexts.cwd),
    harm: `the time for judging ran out (${messageOf(error)}), so cotenant cannot tell whose work it would destroy`,
    evidence: [],
    hint: "Try again. If it keeps happening, `cotenant doctor` looks for the cause, and the config's `deadline` gives more time.",
    overridden,
  };
  return [{ ...finding, items: [{ what: "" }], context }];
}
