import type { Effect, Step } from "../../effects/effect.ts";
import type { Blame } from "../../ownership/blame.ts";
import { Makers } from "../../ownership/makers.ts";
import type { Facts } from "../../rules/facts.ts";
import type { Visit } from "../visit.ts";
import { historyFacts } from "./history.ts";
import { peopleFacts } from "./people.ts";
import { placeFacts } from "./places.ts";
import { workFacts } from "./work.ts";

/** The part of a call that concerns one repository. */
export interface Share {
  readonly visit: Visit;
  readonly blame: Blame;
  readonly steps: readonly Step[];
  readonly effects: readonly Effect[];
}

export function factsFor({ visit, blame, steps, effects }: Share, cwd: string): Facts {
  const makers = new Makers(visit.scope);
  const found = {
    work: workFacts(visit, blame, effects),
    history: historyFacts(visit, blame, makers),
    places: placeFacts(visit, makers),
  };
  return { config: visit.scope.config, cwd, steps, effects, ...found, people: peopleFacts(visit, found) };
}
