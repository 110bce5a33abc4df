import type { Call } from "../predict/call.ts";
import { reachOf } from "../predict/programs/destructive.ts";
import type { Finding } from "../rules/finding.ts";
import { levelOf } from "../rules/judge.ts";
import { messageOf } from "../system/errors.ts";
import { subjectOf } from "./assess.ts";
import type { RepoFinding } from "./decide.ts";
import { hasOverride } from "./overrides.ts";
import type { RepoContexts } from "./repo-context.ts";

/** A call that could not be judged in time is stopped if it has a destructive verb, or if there is a peer to harm. */
export function outOfTime(call: Call, contexts: RepoContexts, error: unknown): RepoFinding[] {
  const crowded = contexts.all().find(({ sessions, session }) => sessions.peersOf(session).length > 0);
  const destroys = call.kind === "shell" && reachOf(call.command).length > 0;
  const context = crowded ?? (destroys ? contexts.all()[0] : undefined);
  const level = context && levelOf(context.scope.config, "unknown-state");
  if (!context || !level || level === "off") return [];
  const { config } = context.scope;
  const overridden = (hasOverride(call, undefined, config) && config.override.policy === "allow") || undefined;
  const finding: Finding = {
    rule: "unknown-state",
    level: overridden ? "warn" : level === "ask" ? "block" : level,
    subject: subjectOf(call, contexts.cwd),
    harm: `the time for judging ran out (${messageOf(error)}), so cotenant cannot tell whose work it would take or destroy`,
    evidence: [],
    hint: "Run `git status`, which refreshes git's caches, and try again: the next call gets more time. If that fails too, `cotenant doctor` looks for the cause.",
    overridden,
  };
  return [{ ...finding, items: [{ what: "" }], context }];
}
