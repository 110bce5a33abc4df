// Rules about ending processes.
import { shown } from "../system/text.ts";
import { noting, type Remedies, replacing } from "./advice/remedy.ts";
import type { Item } from "./evidence.ts";
import { type Act, effectsOf, type Facts, type ProcessFact } from "./facts.ts";
import { findingOn, isPeer, isUnowned, type Rule } from "./rule.ts";

const hitBy = (act: Act, facts: Facts): ProcessFact[] =>
  effectsOf(act, "kill").flatMap(({ pids }) => facts.processes(pids));

const itemOf = ({ pid, name, owner, isClient, ports }: ProcessFact): Item => ({
  what: `${shown(name)} (${[`pid ${pid}`, ...(isClient ? ["its client"] : ports.map((port) => `port ${port}`))].join(", ")})`,
  owner,
});

/** The caller's own, by id. */
function ownProcesses(act: Act, facts: Facts): Remedies {
  const signal = effectsOf(act, "kill")[0]?.signal;
  const own = hitBy(act, facts).filter(({ owner, isClient }) => !isClient && !isPeer(owner) && !isUnowned(owner));
  const argv = ["kill", ...(signal ? [`-${signal}`] : []), ...own.map(({ pid }) => String(pid))];
  return own.length > 0 ? [noting(replacing(act.step, { argv }), "That ends only what you started.")] : [];
}

const HINT = "None of them is yours. If you need a port, `cotenant port` gives this tree's own.";

export const killPeerProcess: Rule = (act, facts) =>
  findingOn(
    hitBy(act, facts)
      .filter(({ owner }) => isPeer(owner))
      .map(itemOf),
    {
      harm: "it would end another live session, or a process that it started",
      advice: () => ownProcesses(act, facts),
      hint: HINT,
    },
  );

/** What a session that is over has left running is there to be cleared away. */
export const killUnownedProcess: Rule = (act, facts) =>
  findingOn(
    hitBy(act, facts)
      .filter(({ owner }) => isUnowned(owner) && !owner.session)
      .map(itemOf),
    {
      harm: "it would end a process that is not yours",
      advice: () => ownProcesses(act, facts),
      hint: HINT,
    },
  );
