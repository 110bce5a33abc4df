// `cotenant sync` in the place of a pull or a rebase.
import type { Step } from "../../predict/effect.ts";
import { effectsOf, type Facts } from "../facts.ts";
import { isPeer } from "../rule.ts";
import { type Argv, commandIn, isPlainGit, type Remedy, replacing, usesOnly } from "./remedy.ts";

/** The command that does what a plain pull or rebase is for. */
export function syncCommand(step: Step): Argv | undefined {
  const { verb, revisions = [] } = step.git ?? {};
  if (!isPlainGit(step) || !usesOnly(step, "rebase autostash quiet verbose ff-only prune")) return undefined;
  const fits = verb === "rebase" ? revisions.length < 2 : verb === "pull" && revisions.length < 3;
  const onto = verb === "pull" && revisions.length === 1 ? "" : revisions.join("/");
  return fits && !onto.includes(":") ? ["cotenant", "sync", ...(onto ? ["--onto", onto] : [])] : undefined;
}

export function syncFor(step: Step, facts: Facts): Remedy | undefined {
  const [argv, tree] = [syncCommand(step), step.git?.tree];
  if (!argv || !tree) return undefined;
  const act = { effects: facts.effects.filter((effect) => effect.step === step) };
  if (effectsOf(act, "move-head").some(({ how }) => how === "conflict")) return undefined;
  // Peers expect their commits to follow the branch's upstream, but not to be put onto any other.
  const upstream = facts.history.upstreamOf(facts.history.branchOf(tree));
  const isUpstream = [undefined, `${upstream?.remote}/${upstream?.branch}`].includes(argv[3]);
  const rewritten = isUpstream ? [] : effectsOf(act, "drop-commits").flatMap(({ commits }) => commits);
  if ([...facts.history.ownersOfCommits(rewritten).values()].flat().some(isPeer)) return undefined;
  return replacing(step, commandIn(tree, step, facts, argv));
}
