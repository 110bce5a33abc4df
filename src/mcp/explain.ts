// `explain`, for a command that stays in the repository. The command is only read, never run.
import { Refusal } from "../base/errors.ts";
import { canonical } from "../base/paths.ts";
import type { Call } from "../effects/call.ts";
import { predict } from "../effects/predict.ts";
import { type Status, Statuses } from "../git/status.ts";
import type { Tree } from "../git/trees.ts";
import { explain } from "../reports/explain.ts";
import type { Visitor } from "./visitor.ts";

/** It names no place, since a place may be spelled with what the command reads from a file. */
const leavesRepository = (): Refusal =>
  new Refusal("this command reaches outside the repository", "Run `cotenant explain` in your shell for it.");

/** Another repository's filters have not been made inert, so its files are never looked at. */
class ConfinedStatuses extends Statuses {
  hasRefused = false;
  private readonly visitor: Visitor;

  constructor(visitor: Visitor) {
    super(visitor.scope.runtime);
    this.visitor = visitor;
  }

  override of(tree: Tree): Status {
    if (this.visitor.isInside(tree.root) && this.visitor.isInside(tree.gitDir)) return super.of(tree);
    this.hasRefused = true;
    throw leavesRepository();
  }
}

export function explainConfined(visitor: Visitor, call: Call): object {
  const { scope, caller, isInside } = visitor;
  const { runtime, config } = scope;
  const statuses = new ConfinedStatuses(visitor);
  const { steps, effects, finalCwd } = predict(call, { runtime, statuses, cwd: runtime.cwd, markers: config.markers });
  const places = [
    finalCwd,
    ...steps.flatMap(({ command, git }) => [command?.cwd, git?.tree?.root, git?.tree?.gitDir]),
    ...effects.flatMap((effect) => [
      "file" in effect ? effect.file : undefined,
      "tree" in effect ? effect.tree?.root : undefined,
      "within" in effect ? effect.within : undefined,
    ]),
  ];
  if (statuses.hasRefused || places.some((place) => place && !isInside(canonical(place)))) throw leavesRepository();
  const { level, kind, findings, message } = explain(call, runtime, caller?.id);
  return { level, kind, findings: findings.map(({ rule, advice }) => ({ rule, advice })), message };
}
