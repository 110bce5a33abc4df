// From a call to what it would do. Nothing of the call is run.

import type { Statuses } from "../system/git/status.ts";
import { canonical } from "../system/paths.ts";
import type { Runtime } from "../system/runtime.ts";
import type { Call, ShellCall } from "./call.ts";
import { applyEdits } from "./edits.ts";
import type { Prediction, Step } from "./effect.ts";
import { LineHost, OutputNeeded } from "./host.ts";
import { followLine } from "./shell/index.ts";
import { changesAfter, withHarmsOf } from "./vetoes.ts";
import { World } from "./world/world.ts";

interface Context {
  readonly runtime: Runtime;
  readonly statuses: Statuses;
  readonly cwd: string;
  /** Bytes to assume in these real files, whatever they hold now. */
  readonly given?: ReadonlyMap<string, Buffer>;
}

export function predict(call: Call, context: Context): Prediction {
  const cwd = canonical(context.cwd);
  if (call.kind === "shell") return predictLine(call, { ...context, cwd });
  const world = new World(context.runtime, context.statuses, { given: context.given });
  world.ledger.begin({});
  applyEdits(call.edits, cwd, world);
  return predictionOf(world, cwd);
}

/** A commit or a push may be turned down, and then the rest of the line meets another world. Both are judged. */
function predictLine(call: ShellCall, context: Context): Prediction {
  const [prediction, firstVetoable] = follow(call, context, false);
  if (!firstVetoable || !changesAfter(firstVetoable, prediction)) return prediction;
  return withHarmsOf(follow(call, context, true)[0], prediction);
}

/**
 * Most lines change nothing, and then what their programs print does not matter. So a line is first followed without
 * working that out, and once more with it only if something turns out to depend on it.
 */
function follow(call: ShellCall, context: Context, vetoes: boolean): [Prediction, firstVetoable?: Step] {
  const { runtime, statuses, cwd, given } = context;
  const followIn = (world: World, thrifty: boolean): [Prediction, Step?] => {
    const host = new LineHost(world, cwd, thrifty);
    const end = followLine(call.command, call.dialect, { cwd }, host);
    if (end.cwd === undefined) host.needOutput();
    const prediction = { ...predictionOf(world, end.cwd), ...(end.succeeds === false && { fails: true }) };
    return [prediction, world.ledger.firstVetoable];
  };
  const first = new World(runtime, statuses, { vetoes, given });
  try {
    return followIn(first, true);
  } catch (error) {
    if (!(error instanceof OutputNeeded)) throw error;
    const second = new World(runtime, statuses, { vetoes, given });
    // A branch that is not taken as things stand may be taken by the time that the line runs.
    second.ledger.changesAnything = first.ledger.changesAnything;
    return followIn(second, false);
  }
}

function predictionOf({ ledger }: World, finalCwd: string | undefined): Prediction {
  const { steps, effects, changesAnything } = ledger;
  const opaque = effects.some(({ kind }) => kind === "opaque");
  return { kind: opaque ? "opaque" : changesAnything ? "understood" : "read-only", steps, effects, finalCwd };
}
