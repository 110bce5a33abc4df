// From a call to what it would do. Nothing of the call is run.

import type { Config } from "../config/config.ts";
import type { Statuses } from "../system/git/statuses.ts";
import { canonical } from "../system/paths.ts";
import { type Runtime, timeLeft, withDeadline } from "../system/runtime.ts";
import type { Call, ShellCall, ToolCall } from "./call.ts";
import { applyEdits } from "./edits.ts";
import type { Prediction, Step } from "./effect.ts";
import { LineHost, OutputNeeded } from "./host.ts";
import { changesAfter, withHarmsOf } from "./rejection.ts";
import { followLine } from "./shell/index.ts";
import { LIMITS } from "./shell/limits.ts";
import { type Assumptions, World } from "./world/world.ts";

interface Context {
  readonly runtime: Runtime;
  readonly statuses: Statuses;
  readonly cwd: string;
  readonly config?: Config;
}

export function predict(call: Call, context: Context): Prediction {
  const cwd = canonical(context.cwd);
  if (call.kind === "shell") {
    const scriptClock = withDeadline(context.runtime, Math.min(LIMITS.scriptTime, timeLeft(context.runtime) / 2));
    return predictLine(call, { ...context, cwd }, { scriptClock, config: context.config });
  }
  if (call.kind === "tool") return predictTool(call, cwd);
  const world = new World(context.runtime, context.statuses);
  world.log.begin({});
  applyEdits(call.edits, cwd, world);
  return predictionOf(world, cwd);
}

function predictTool({ name, args = [] }: ToolCall, cwd: string): Prediction {
  const words = args.map((text) => ({ text, known: true }));
  const step = { command: { program: name, args: words, cwd, env: new Map(), source: name, certain: true } };
  return { kind: "opaque", steps: [step], effects: [{ kind: "opaque", cwd, step }], finalCwd: cwd };
}

/** If a commit or a push can be rejected, the rest of the line may run on another state. Both cases are predicted. */
function predictLine(call: ShellCall, context: Context, assumed: Assumptions): Prediction {
  const [prediction, firstRejectable] = follow(call, context, assumed);
  if (prediction.steps.some(putsBackInHook)) return predictLine(call, context, { ...assumed, skipsHooks: true });
  if (!firstRejectable || !changesAfter(firstRejectable, prediction)) return prediction;
  return withHarmsOf(follow(call, context, { ...assumed, assumesRejection: true })[0], prediction);
}

/** A hook that sets changes aside and puts them back takes nothing in the end, whatever its single steps do. */
const putsBackInHook = ({ command, git }: Step): boolean =>
  command?.inScript?.isInHook === true && /^(stash (pop|apply)|apply|patch)$/.test(git?.verb ?? command.program);

/**
 * Most lines change nothing, and then what their programs print does not matter. So a line is first followed without
 * working that out, and once more with it only if something turns out to depend on it.
 */
function follow(call: ShellCall, context: Context, assumed: Assumptions): [Prediction, firstRejectable?: Step] {
  const { runtime, statuses, cwd } = context;
  const followIn = (world: World, skipsOutput: boolean): [Prediction, Step?] => {
    const host = new LineHost(world, cwd, skipsOutput);
    const end = followLine(call.command, call.dialect, { cwd, isTyped: true }, host);
    if (end.cwd === undefined) host.needOutput();
    const prediction = { ...predictionOf(world, end.cwd), ...(end.succeeds === false && { fails: true }) };
    return [prediction, world.log.firstRejectable];
  };
  const first = new World(runtime, statuses, assumed);
  try {
    return followIn(first, true);
  } catch (error) {
    if (!(error instanceof OutputNeeded)) throw error;
    const second = new World(runtime, statuses, assumed);
    // The first run may have met a change in a branch that known output now rules out. The call is still not read-only.
    second.log.changesAnything = first.log.changesAnything;
    return followIn(second, false);
  }
}

function predictionOf({ log }: World, finalCwd: string | undefined): Prediction {
  const { steps, effects, changesAnything } = log;
  const unforeseen = effects.filter((effect) => effect.kind === "opaque");
  if (unforeseen.length === 0) return { kind: changesAnything ? "understood" : "read-only", steps, effects, finalCwd };
  return { kind: unforeseen.every(({ bounds }) => bounds) ? "bounded" : "opaque", steps, effects, finalCwd };
}
