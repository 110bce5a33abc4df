import type { Blame } from "../../ownership/blame.ts";
import { Makers } from "../../ownership/makers.ts";
import type { Effect, Step } from "../../predict/effect.ts";
import type { Facts } from "../../rules/facts.ts";
import { lazy } from "../../system/collections.ts";
import type { RepoContext } from "../repo-context.ts";
import { historyFacts } from "./history.ts";
import { layoutFacts } from "./layout.ts";
import { peopleFacts } from "./people.ts";
import { processFacts } from "./processes.ts";
import { workFacts } from "./work.ts";

/** The part of a call that concerns one repository. */
export interface RepoEffects {
  readonly context: RepoContext;
  readonly blame: Blame;
  readonly steps: readonly Step[];
  readonly effects: readonly Effect[];
}

export function factsFor({ context, blame, steps, effects }: RepoEffects, cwd: string): Facts {
  const makers = new Makers(context.scope);
  const processes = lazy(() => processFacts(context));
  const found = {
    work: workFacts(context, blame, effects),
    history: historyFacts(context, blame, makers),
    layout: layoutFacts(context, makers),
  };
  return {
    config: context.scope.config,
    cwd,
    steps,
    effects,
    ...found,
    people: peopleFacts(context, found),
    processes: (pids) => processes()(pids),
  };
}
