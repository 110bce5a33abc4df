// One command: its assignments, words and redirects, then the function, builtin or program that it names.

import { launch } from "../launch.ts";
import { Args } from "../options.ts";
import {
  commandOf,
  countCommand,
  deeper,
  type Invocation,
  print,
  type ShellFunction,
  type ShellScope,
} from "../scope.ts";
import { ARGUMENTS, ending, type Flow, join, type ShellState } from "../state.ts";
import { HOLE, reworded, type Word, wordOf, wordsOf } from "../words.ts";
import { BUILTINS } from "./builtins.ts";
import { Expander } from "./expand.ts";
import { redirected } from "./redirects.ts";
import { type Assignment, type SimpleCommand, textOfNode } from "./syntax.ts";
import { assign, declareLocal } from "./variables.ts";
import { withClobbering } from "./zsh.ts";

export function runSimple(given: SimpleCommand, state: ShellState, scope: ShellScope): Flow {
  countCommand(scope);
  const node = state.isOn("zsh") ? withClobbering(given) : given;
  const expander = new Expander(state, scope, /^(\[|test)$/.test(node.name?.text ?? ""));
  const source = textOfNode(node, scope.source);
  expander.globs = node.name?.text !== "noglob";
  const words = [...(node.name ? expander.fields(node.name) : [])];
  for (const arg of node.args) {
    for (const word of arg.type === "Word" ? expander.fields(arg) : [declared(arg, node, expander)]) words.push(word);
  }
  if (expander.hasNoMatch) return ending(state, false);
  const [name, ...args] = words;
  const assignments = node.prefix.filter((item) => item.type === "Assignment");
  const before = state.copy();
  for (const assignment of assignments) assign(assignment, expander, name && true);

  const invocation = { name: name ?? wordOf(""), args, source, state, scope };
  const flow = redirected(node.redirects, invocation, (inner) =>
    name ? dispatch({ ...invocation, scope: inner }) : ending(state, expander.succeeds),
  );
  if (!name) return flow;
  restore(flow, new Map(assignments.map((assignment) => [assignment.name, before])));
  if (scope.source.includes("$_")) for (const end of [flow.ok, flow.failed]) end?.set("_", words.slice(-1), false);
  return flow;
}

/** An argument of `export`, `local` and their like. An array cannot be passed as one word, so it is assigned here. */
function declared(assignment: Assignment, command: SimpleCommand, expander: Expander): Word {
  const { name, value, append, index } = assignment;
  if (value.type === "Word" && !append && !index) return reworded(expander.single(value), (text) => `${name}=${text}`);
  if (command.name?.value !== "export") declareLocal(name, expander);
  assign(assignment, expander);
  return wordOf(name);
}

/** Puts each variable in `saved` back to its value in the state that was saved for it. */
function restore(flow: Flow, saved: ReadonlyMap<string, ShellState>): Flow {
  for (const end of [flow.ok, flow.failed]) for (const [name, before] of saved) end?.put(name, before.get(name));
  return flow;
}

function dispatch(invocation: Invocation): Flow {
  const defined = invocation.scope.functions.get(invocation.name.text);
  return defined ? callFunction(defined, invocation) : runCommand(invocation);
}

function callFunction({ body, source, inScript: defined }: ShellFunction, invocation: Invocation): Flow {
  const { args, state, scope } = invocation;
  const caller = scope.inScript?.caller ?? invocation.source;
  const inScript = defined ? { ...defined, ...scope.inScript, script: defined.script, caller } : scope.inScript;
  const call = { returns: [] as Flow[], locals: new Map([[ARGUMENTS, state.copy()]]) };
  state.set(ARGUMENTS, args);
  const flow = scope.line.walk(body, state, { ...deeper(scope), source, inScript, call, loops: [] });
  return restore(join(flow, ...call.returns), call.locals);
}

function runCommand(invocation: Invocation): Flow {
  const { name, state, scope } = invocation;
  if (["command", "builtin", "exec"].includes(name.text)) return runPrefixed(invocation);
  const builtin = BUILTINS.get(name.text);
  if (!builtin) return launch(invocation);
  scope.line.host.mention(commandOf(invocation));
  const result = builtin(invocation);
  return typeof result === "object" ? result : ending(state, result);
}

function runPrefixed(invocation: Invocation): Flow {
  const { state, scope } = invocation;
  const options = new Args(invocation.args, "a=", { stopAtOperand: true });
  const [name, ...args] = options.has("v", "V") ? [...wordsOf("which"), ...options.operands] : options.operands;
  if (options.has("V")) print(HOLE, invocation);
  if (!name) return ending(state, true);
  if (invocation.name.text !== "exec") return runCommand({ ...invocation, name, args, scope: deeper(scope) });
  scope.exits.push(launch({ ...invocation, name, args }));
  return {};
}
