// commands → effects → owners → rules → findings. It changes nothing, so `explain` shares it with the hook.

import path from "node:path";
import { isInDoubt, type Owner } from "../ownership/owner.ts";
import type { Call } from "../predict/call.ts";
import type { Effect, Prediction, Step, Work } from "../predict/effect.ts";
import { predict } from "../predict/predict.ts";
import { lineOf } from "../predict/shell/scripts.ts";
import type { Facts } from "../rules/facts.ts";
import type { Evidence, Finding } from "../rules/finding.ts";
import { judge, judgeByPolicies, type TryCall } from "../rules/judge.ts";
import type { DraftFinding } from "../rules/rule.ts";
import type { Scope } from "../store/repository.ts";
import { Statuses } from "../system/git/statuses.ts";
import { treesOf } from "../system/git/trees.ts";
import { canonicalEntry, relativeTo } from "../system/paths.ts";
import { printable, shown } from "../system/text.ts";
import { factsFor, type RepoEffects } from "./facts/index.ts";
import { judgeOutside } from "./outside/deletions.ts";
import { judgePorts } from "./ports.ts";
import { isInRepository, type RepoContext, type RepoContexts } from "./repo-context.ts";
import { effectsByRepo } from "./repo-effects.ts";

export interface Assessment {
  readonly prediction: Prediction;
  readonly byRepo: readonly RepoEffects[];
  /** `facts` is absent for a policy on a read-only call, which needs none. */
  readonly drafts: readonly (DraftFinding & { readonly context: RepoContext<Scope>; readonly facts?: Facts })[];
}

export interface JudgeContext {
  readonly contexts: RepoContexts;
  readonly statuses: Statuses;
  readonly attempt: TryCall;
  readonly cwdIsGuess?: boolean;
  /** The client's id of the caller, who may stand in no repository. */
  readonly sessionId?: string;
}

/** A message lists at most this many files, so only these get a size such as "+41 -3". */
const SIZED = 5;

export const judgeContextFor = (contexts: RepoContexts, attempt: TryCall, cwdIsGuess?: boolean): JudgeContext => ({
  contexts,
  statuses: new Statuses(contexts.runtime),
  attempt,
  cwdIsGuess,
});

export function assess(call: Call, judging: JudgeContext): Assessment {
  const { contexts, statuses } = judging;
  const { here } = contexts;
  const foreseen = judging.attempt(() => predictAt(contexts.cwd, call, judging)) ?? unforeseen(contexts.cwd);
  const ports =
    judging.attempt(() => judgePorts(call, foreseen.steps, contexts, foreseen.finalCwd ?? contexts.cwd)) ?? [];
  if (foreseen.kind === "read-only") {
    if (!here) return { prediction: foreseen, byRepo: [], drafts: [] };
    const drafts = foreseen.steps.flatMap((step) => judgeByPolicies({ step, effects: [] }, here.scope.config));
    return {
      prediction: foreseen,
      byRepo: [],
      drafts: [...drafts.map((draft) => ({ ...draft, context: here })), ...ports],
    };
  }
  const prediction = judging.cwdIsGuess
    ? { ...foreseen, effects: [...foreseen.effects, ...doubtsElsewhere(call, foreseen, judging)] }
    : foreseen;
  const byRepo = effectsByRepo(prediction, contexts, statuses);
  const drafts = byRepo.flatMap((inRepo) => {
    const facts = factsFor(inRepo, contexts.cwd);
    return judge(facts, judging.attempt).map((draft) => ({ ...draft, context: inRepo.context, facts }));
  });
  const mayDelete = prediction.effects.some((effect) =>
    "deletes" in effect ? effect.deletes : effect.kind === "unresolved",
  );
  const sessionId = judging.sessionId ?? here?.session?.sessionId;
  const outside = mayDelete ? judging.attempt(() => judgeOutside(prediction, contexts, sessionId)) : undefined;
  return { prediction, byRepo, drafts: [...(outside ?? []), ...drafts, ...ports] };
}

/** A call that could not be followed is still saved before and checked after. */
function unforeseen(cwd: string): Prediction {
  const step = {};
  return { kind: "opaque", steps: [step], effects: [{ kind: "opaque", cwd, step }], finalCwd: cwd };
}

const predictAt = (cwd: string, call: Call, { contexts, statuses }: JudgeContext): Prediction =>
  predict(call, { runtime: contexts.runtime, statuses, cwd, config: contexts.here?.scope.config });

/** Some clients do not say in which folder a call runs. What it would discard in a peer's tree is then `unresolved`. */
function doubtsElsewhere(call: Call, foreseen: Prediction, judging: JudgeContext): Effect[] {
  const { here, tree } = judging.contexts;
  if (call.kind !== "shell" || !here || !isInRepository(here)) return [];
  const homes = here.sessions.peersOf(here.session).map(({ home }) => home);
  const known = foreseen.steps.flatMap(({ git }) => git?.tree?.root ?? []);
  return treesOf(here.scope.commonDir)
    .filter(({ root }) => root !== tree?.root && homes.includes(root) && !known.includes(root))
    .flatMap((other) => predictAt(other.root, call, judging).effects.map((effect) => ({ other, effect })))
    .flatMap(({ other, effect }): Effect[] => {
      const step = foreseen.steps.find(({ command }) => command?.source === effect.step.command?.source);
      if (!step || (effect.kind !== "discard" && effect.kind !== "hide") || effect.work.tree.root !== other.root)
        return [];
      const why = "which tree this runs in (name it with `git -C` or `cd`)";
      const within = path.join(other.root, effect.work.path);
      return [{ kind: "unresolved", step, why, within, reach: ["tracked", "untracked"] }];
    });
}

/** Puts a draft into words. */
export function findingOf(draft: Assessment["drafts"][number], call: Call, judging: JudgeContext): Finding {
  const { rule, level, harm, hint, items, step, context, facts } = draft;
  const { contexts, attempt } = judging;
  const describe = (work: Work, owner: Owner | undefined, isSized: boolean): string => {
    const size = isSized ? attempt(() => facts?.work.sizeOf(work, owner)) : undefined;
    const notes = [
      work.layer === "staged" && "staged",
      size,
      owner && isInDoubt(owner) && "changed while a command ran",
    ]
      .filter(Boolean)
      .join(", ");
    const isHere = facts?.layout.treeOf(contexts.cwd)?.root === work.tree.root;
    return shown(isHere ? work.path : path.join(work.tree.root, work.path)) + (notes && ` (${notes})`);
  };
  const evidence = items.map(({ what, owner }, index) => ({
    what: typeof what === "string" ? what : describe(what, owner, index < SIZED),
    owner: owner && nameOf(owner, context),
  }));
  const subject = subjectOf(call, contexts.cwd, step);
  const { inScript, source = "", unsureFilter } = step.command ?? {};
  const unsure = `cotenant cannot tell which files the filter \`${onOneLine(unsureFilter ?? "")}\` lets through, so ${harm.replace(" would ", " may ")}`;
  if (!inScript) return { rule, level, subject, harm: unsureFilter ? unsure : harm, evidence, hint };
  const { file, task } = inScript.script;
  const script = { command: subject, file: relativeTo(contexts.cwd, file), line: lineOf(inScript, source), task };
  return { rule, level, subject: onOneLine(inScript.caller), script, harm, evidence, hint };
}

const onOneLine = (command: string): string => printable(command, 200).replaceAll("`", "'");

/** The command or edit in a few words, for its own caller. Others get it only through a `Redact`. */
export function subjectOf(call: Call, cwd: string, step?: Step): string {
  if (call.kind === "tool") return onOneLine(call.name);
  if (call.kind === "shell") return onOneLine(step?.command?.source ?? call.command);
  const [first, ...rest] = call.edits;
  const name = relativeTo(cwd, canonicalEntry(path.resolve(cwd, first?.path ?? "")));
  return `${first?.type === "change" ? "edit" : first?.type} ${shown(name)}${rest.length > 0 ? ` and ${rest.length} more` : ""}`;
}

function nameOf({ session, presumed }: Owner, { sessions }: RepoContext<Scope>): Evidence["owner"] {
  if (!session) return "unowned";
  const { id, name, client } = session;
  const [state, description] = [sessions.stateOf(session), sessions.describe(session)];
  return { id, name, client, state, description, presumed: presumed || undefined };
}
