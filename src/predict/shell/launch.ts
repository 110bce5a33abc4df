// Starts a program: takes off its wrappers, and hands what is left to the host.
import type { Launch } from "./host.ts";
import {
  commandOf,
  countCommand,
  deeper,
  giveUp,
  type Invocation,
  isScript,
  print,
  programName,
  Sink,
  writingTo,
} from "./scope.ts";
import { asScript } from "./scripts.ts";
import { ending, type Flow, type ShellState, successOf } from "./state.ts";
import { HOLE, isKnown } from "./words.ts";
import { WRAPPERS } from "./wrappers/index.ts";
import { inFolder } from "./wrappers/wrapper.ts";

export function launch(invocation: Invocation): Flow {
  const { name, source, state, scope } = invocation;
  countCommand(scope);
  const program = programName(name);
  if (!isKnown(program)) return giveUp(`which program ${name.text} is`, source, state, scope);
  const wrapper = isScript(name) ? undefined : WRAPPERS.get(program);
  const wrapped = wrapper?.({ ...invocation, state: state.copy(), scope: deeper(scope) }, launch);
  if (wrapped) return ending(state, successOf(wrapped));

  const isRead = scope.outputs.get(1) !== undefined;
  const { succeeds, stdout } = scope.line.host.run(commandOf(invocation), launcher(invocation), isRead);
  print(stdout ?? HOLE, invocation);
  return ending(state, succeeds);
}

function launcher(invocation: Invocation): Launch {
  const { state: parent, scope } = invocation;
  // Each program that must succeed narrows the branch in which the next ones run, as `&&` does.
  let reached: ShellState | undefined = parent;
  return ([name, ...args], { cwd, certain = true, env = [], script, mustSucceed, isRead } = {}) => {
    if (!name || !reached) return { succeeds: false };
    const state = inFolder(cwd, reached.copy(certain ? reached.share : reached.share / 2), scope);
    for (const [variable, value] of env) state.set(variable, [value], true);
    const sink = isRead || scope.outputs.get(1) ? new Sink(isRead ? state : parent) : undefined;
    const started = { ...invocation, name, args, state, scope: writingTo(sink, deeper(scope)) };
    const succeeds = successOf(script ? asScript(script, started, launch) : launch(started));
    if (mustSucceed) reached = ending(reached, succeeds || (certain ? succeeds : undefined)).ok;
    return { succeeds, stdout: sink?.text };
  };
}
