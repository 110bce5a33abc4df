// commands → effects → owners → rules → findings. It changes nothing, so `explain` shares it with the hook.
import path from "node:path";
import type { Owner } from "../ownership/owner.ts";
import type { Call } from "../predict/call.ts";
import type { Effect, Prediction, Step } from "../predict/effect.ts";
import { predict } from "../predict/predict.ts";
import type { Facts } from "../rules/facts.ts";
import type { Evidence, Finding } from "../rules/finding.ts";
import { type Attempt, type Charge, chargesByPolicy, judge } from "../rules/judge.ts";
import type { Item } from "../rules/rule.ts";
import type { Scope } from "../store/repository.ts";
import { Statuses } from "../system/git/status.ts";
import { treesOf } from "../system/git/trees.ts";
import { canonicalEntry, relativeTo } from "../system/paths.ts";
import { maskSecrets } from "../system/secrets.ts";
import { printable, shellLine, shown } from "../system/text.ts";
import { factsFor, type RepoEffects } from "./facts/index.ts";
import { isInRepository, type RepoContext, type RepoContexts } from "./repo-context.ts";
import { effectsByRepo } from "./repo-effects.ts";

export interface Assessment {
  readonly prediction: Prediction;
  readonly byRepo: readonly RepoEffects[];
  readonly charges: readonly PlacedCharge[];
}

export interface PlacedCharge extends Charge {
  readonly context: RepoContext<Scope>;
  /** Absent for a policy on a read-only call, which needs none. */
  readonly facts?: Facts;
}

export interface JudgeContext {
  readonly contexts: RepoContexts;
  readonly statuses: Statuses;
  readonly attempt: Attempt;
  readonly cwdIsGuess?: boolean;
}

/** A message sizes this many pieces of work, since it lists no more. */
const SIZED = 5;

export const judgeContextFor = (contexts: RepoContexts, attempt: Attempt, cwdIsGuess?: boolean): JudgeContext => ({
  contexts,
  statuses: new Statuses(contexts.runtime),
  attempt,
  cwdIsGuess,
});

export function assess(call: Call, judging: JudgeContext): Assessment {
  const { contexts, statuses } = judging;
  const { here } = contexts;
  const foreseen = judging.attempt(() => predictAt(contexts.cwd, call, judging)) ?? unforeseen(contexts.cwd);
  if (foreseen.kind === "read-only") {
    const charges = here
      ? foreseen.steps.flatMap((step) =>
          chargesByPolicy({ step, effects: [] }, here.scope.config).map((charge) => ({ ...charge, context: here })),
        )
      : [];
    return { prediction: foreseen, byRepo: [], charges };
  }
  const prediction = judging.cwdIsGuess
    ? { ...foreseen, effects: [...foreseen.effects, ...doubtsElsewhere(call, foreseen, judging)] }
    : foreseen;
  const byRepo = effectsByRepo(prediction, contexts, statuses);
  const charges = byRepo.flatMap((inRepo) => {
    const facts = factsFor(inRepo, contexts.cwd);
    return judge(facts, judging.attempt).map((charge) => ({ ...charge, context: inRepo.context, facts }));
  });
  return { prediction, byRepo, charges };
}

/** A call that could not be followed is still saved before and checked after. */
function unforeseen(cwd: string): Prediction {
  const step = {};
  return { kind: "opaque", steps: [step], effects: [{ kind: "opaque", cwd, step }], finalCwd: cwd };
}

const predictAt = (cwd: string, call: Call, { contexts, statuses }: JudgeContext): Prediction =>
  predict(call, { runtime: contexts.runtime, statuses, cwd });

/** Where the client may run the call in another tree unannounced, what it would discard there is in doubt. */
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
      return [
        {
          kind: "unresolved",
          step,
          why,
          within: path.join(other.root, effect.work.path),
          reach: ["tracked", "untracked"],
        },
      ];
    });
}

/** The charge as plain data. Advice is looked for only where the call is stopped. */
export function findingOf(charge: PlacedCharge, call: Call, judging: JudgeContext, level: Finding["level"]): Finding {
  const { rule, harm, hint, items, step } = charge;
  const { cwd } = judging.contexts;
  return {
    rule,
    level,
    subject: subjectOf(call, cwd, step),
    harm,
    evidence: items.map((item, index) => evidenceOf(item, charge, judging, index < SIZED)),
    advice: level === "warn" ? undefined : judging.attempt(() => adviceFor(charge, judging)),
    hint,
  };
}

/** The command or edit in a few words, safe to show and to store. */
export function subjectOf(call: Call, cwd: string, step?: Step): string {
  if (call.kind === "shell")
    return printable(maskSecrets(step?.command?.source ?? call.command), 200).replaceAll("`", "'");
  const [first, ...rest] = call.edits;
  const name = relativeTo(cwd, canonicalEntry(path.resolve(cwd, first?.path ?? "")));
  return `${first?.type === "change" ? "edit" : first?.type} ${shown(name)}${rest.length > 0 ? ` and ${rest.length} more` : ""}`;
}

function adviceFor({ advice }: Charge, judging: JudgeContext): string | undefined {
  const candidates = (advice?.() ?? []).flatMap((argv) => (argv ? [shellLine(argv)] : []));
  // Advice that cannot be judged in full is not offered.
  const thorough: JudgeContext = { ...judging, attempt: (work) => work() };
  const passes = (command: string): boolean => {
    const { prediction, charges } = assess({ kind: "shell", dialect: "bash", command }, thorough);
    return !prediction.fails && charges.every(({ level }) => level === "warn");
  };
  return candidates.find(passes);
}

function evidenceOf(
  { what, owner }: Item,
  { context, facts }: PlacedCharge,
  { contexts: { cwd }, attempt }: JudgeContext,
  sized: boolean,
): Evidence {
  const named = owner && nameOf(owner, context);
  if (typeof what === "string") return { what, owner: named };
  const size = sized ? attempt(() => facts?.work.sizeOf(what)) : undefined;
  const notes = [...(what.layer === "staged" ? ["staged"] : []), ...(size ? [size] : [])];
  const name = facts?.places.treeOf(cwd)?.root === what.tree.root ? what.path : path.join(what.tree.root, what.path);
  return { what: shown(name) + (notes.length > 0 ? ` (${notes.join(", ")})` : ""), owner: named };
}

function nameOf({ session, presumed }: Owner, { sessions }: RepoContext<Scope>): Evidence["owner"] {
  if (!session) return "unowned";
  const { id, name, client } = session;
  return {
    id,
    name,
    client,
    state: sessions.stateOf(session),
    description: sessions.describe(session),
    presumed: presumed || undefined,
  };
}
