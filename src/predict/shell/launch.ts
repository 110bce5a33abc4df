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
import { ending, type Flow, successOf } from "./state.ts";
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

const launcher =
  ({ source, state: parent, scope }: Invocation): Launch =>
  ([name, ...args], { cwd, certain = true } = {}) => {
    if (!name) return { succeeds: false };
    const state = inFolder(cwd, parent.copy(certain ? parent.share : parent.share / 2), scope);
    const sink = scope.outputs.get(1) && new Sink(parent);
    const flow = launch({ name, args, source, state, scope: writingTo(sink, deeper(scope)) });
    return { succeeds: successOf(flow), stdout: sink?.text };
  };
