// commands → effects → owners → rules → findings. It changes nothing, so `explain` shares it with the hook.
import path from "node:path";
import { canonicalEntry, relativeTo } from "../base/paths.ts";
import { maskSecrets } from "../base/secrets.ts";
import { printable, shellLine, shown } from "../base/text.ts";
import type { Call } from "../effects/call.ts";
import type { Effect, Prediction, Step } from "../effects/effect.ts";
import { predict } from "../effects/predict.ts";
import { Statuses } from "../git/status.ts";
import { treesOf } from "../git/trees.ts";
import type { Owner } from "../ownership/owner.ts";
import type { Scope } from "../repository/repository.ts";
import type { Facts } from "../rules/facts.ts";
import type { Evidence, Finding } from "../rules/finding.ts";
import { type Attempt, type Charge, chargesByPolicy, judge } from "../rules/judge.ts";
import type { Item } from "../rules/rule.ts";
import { factsFor, type Share } from "./facts/index.ts";
import { sharesOf } from "./shares.ts";
import { isInRepository, type Visit, type Visits } from "./visit.ts";

export interface Assessment {
  readonly prediction: Prediction;
  readonly shares: readonly Share[];
  readonly charges: readonly PlacedCharge[];
}

export interface PlacedCharge extends Charge {
  readonly visit: Visit<Scope>;
  /** Absent for a policy on a read-only call, which needs none. */
  readonly facts?: Facts;
}

export interface Inquiry {
  readonly visits: Visits;
  readonly statuses: Statuses;
  readonly attempt: Attempt;
  readonly cwdIsGuess?: boolean;
}

/** A message sizes this many pieces of work, since it lists no more. */
const SIZED = 5;

export const inquiryFor = (visits: Visits, attempt: Attempt, cwdIsGuess?: boolean): Inquiry => ({
  visits,
  statuses: new Statuses(visits.runtime),
  attempt,
  cwdIsGuess,
});

export function assess(call: Call, inquiry: Inquiry): Assessment {
  const { visits, statuses } = inquiry;
  const { here } = visits;
  const foreseen = inquiry.attempt(() => predictAt(visits.cwd, call, inquiry)) ?? unforeseen(visits.cwd);
  if (foreseen.kind === "read-only") {
    const charges = here
      ? foreseen.steps.flatMap((step) =>
          chargesByPolicy({ step, effects: [] }, here.scope.config).map((charge) => ({ ...charge, visit: here })),
        )
      : [];
    return { prediction: foreseen, shares: [], charges };
  }
  const prediction = inquiry.cwdIsGuess
    ? { ...foreseen, effects: [...foreseen.effects, ...doubtsElsewhere(call, foreseen, inquiry)] }
    : foreseen;
  const shares = sharesOf(prediction, visits, statuses);
  const charges = shares.flatMap((share) => {
    const facts = factsFor(share, visits.cwd);
    return judge(facts, inquiry.attempt).map((charge) => ({ ...charge, visit: share.visit, facts }));
  });
  return { prediction, shares, charges };
}

/** A call that could not be followed is still saved before and checked after. */
function unforeseen(cwd: string): Prediction {
  const step = {};
  return { kind: "opaque", steps: [step], effects: [{ kind: "opaque", cwd, step }], finalCwd: cwd };
}

const predictAt = (cwd: string, call: Call, { visits, statuses }: Inquiry): Prediction =>
  predict(call, { runtime: visits.runtime, statuses, cwd });

/** Where the client may run the call in another tree unannounced, what it would discard there is in doubt. */
function doubtsElsewhere(call: Call, foreseen: Prediction, inquiry: Inquiry): Effect[] {
  const { here, tree } = inquiry.visits;
  if (call.kind !== "shell" || !here || !isInRepository(here)) return [];
  const homes = here.sessions.peersOf(here.session).map(({ home }) => home);
  const known = foreseen.steps.flatMap(({ git }) => git?.tree?.root ?? []);
  return treesOf(here.scope.commonDir)
    .filter(({ root }) => root !== tree?.root && homes.includes(root) && !known.includes(root))
    .flatMap((other) => predictAt(other.root, call, inquiry).effects.map((effect) => ({ other, effect })))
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
export function findingOf(charge: PlacedCharge, call: Call, inquiry: Inquiry, level: Finding["level"]): Finding {
  const { rule, harm, hint, items, step } = charge;
  const { cwd } = inquiry.visits;
  return {
    rule,
    level,
    subject: subjectOf(call, cwd, step),
    harm,
    evidence: items.map((item, index) => evidenceOf(item, charge, inquiry, index < SIZED)),
    advice: level === "warn" ? undefined : inquiry.attempt(() => adviceFor(charge, inquiry)),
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

function adviceFor({ advice }: Charge, inquiry: Inquiry): string | undefined {
  const candidates = (advice?.() ?? []).flatMap((argv) => (argv ? [shellLine(argv)] : []));
  // Advice that cannot be judged in full is not offered.
  const thorough: Inquiry = { ...inquiry, attempt: (work) => work() };
  const passes = (command: string): boolean => {
    const { prediction, charges } = assess({ kind: "shell", dialect: "bash", command }, thorough);
    return !prediction.fails && charges.every(({ level }) => level === "warn");
  };
  return candidates.find(passes);
}

function evidenceOf(
  { what, owner }: Item,
  { visit, facts }: PlacedCharge,
  { visits: { cwd }, attempt }: Inquiry,
  sized: boolean,
): Evidence {
  const named = owner && nameOf(owner, visit);
  if (typeof what === "string") return { what, owner: named };
  const size = sized ? attempt(() => facts?.work.sizeOf(what)) : undefined;
  const notes = [...(what.layer === "staged" ? ["staged"] : []), ...(size ? [size] : [])];
  const name = facts?.places.treeOf(cwd)?.root === what.tree.root ? what.path : path.join(what.tree.root, what.path);
  return { what: shown(name) + (notes.length > 0 ? ` (${notes.join(", ")})` : ""), owner: named };
}

function nameOf({ session, presumed }: Owner, { sessions }: Visit<Scope>): Evidence["owner"] {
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
