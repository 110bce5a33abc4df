// From a call to what it would do. Nothing of the call is run.
import { canonical } from "../base/paths.ts";
import type { Runtime } from "../base/runtime.ts";
import type { Statuses } from "../git/status.ts";
import { followLine } from "../shell/index.ts";
import type { Call, ShellCall } from "./call.ts";
import { applyEdits } from "./edits.ts";
import type { Prediction } from "./effect.ts";
import { LineHost, OutputNeeded } from "./host.ts";
import { World } from "./world/world.ts";

interface Context {
  readonly runtime: Runtime;
  readonly statuses: Statuses;
  readonly cwd: string;
  readonly markers: readonly string[];
}

export function predict(call: Call, context: Context): Prediction {
  const cwd = canonical(context.cwd);
  if (call.kind === "shell") return predictLine(call, { ...context, cwd });
  const world = newWorld(context);
  world.begin({});
  applyEdits(call.edits, cwd, world);
  return predictionOf(world, cwd);
}

/**
 * Most lines change nothing, and then what their programs print does not matter. So a line is first followed without
 * working that out, and once more with it only if something turns out to depend on it.
 */
function predictLine({ command, dialect }: ShellCall, context: Context): Prediction {
  const follow = (world: World, thrifty: boolean): Prediction => {
    const host = new LineHost(world, context.cwd, thrifty);
    world.runLine = (line, cwd, env) => host.followNested(line, cwd, env);
    const { cwd, succeeds } = followLine(command, dialect, { cwd: context.cwd }, host);
    if (cwd === undefined) host.needOutput();
    return { ...predictionOf(world, cwd), ...(succeeds === false && { fails: true }) };
  };
  const first = newWorld(context);
  try {
    return follow(first, true);
  } catch (error) {
    if (!(error instanceof OutputNeeded)) throw error;
    const second = newWorld(context);
    // A branch that is not taken as things stand may be taken by the time that the line runs.
    second.ledger.changesAnything = first.changesAnything;
    return follow(second, false);
  }
}

const newWorld = ({ runtime, statuses, markers }: Context): World => new World(runtime, statuses, { markers });

function predictionOf({ steps, effects, changesAnything }: World, finalCwd: string | undefined): Prediction {
  const opaque = effects.some(({ kind }) => kind === "opaque");
  return { kind: opaque ? "opaque" : changesAnything ? "understood" : "read-only", steps, effects, finalCwd };
}
