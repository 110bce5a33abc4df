import { toGitBash } from "../../../system/platform/git-bash.ts";
import type { Answer } from "../answers.ts";
import { changeFolder, popFolder, pushFolder } from "../folders.ts";
import { launch } from "../launch.ts";
import { Args } from "../options.ts";
import { echoed, formatted } from "../printing.ts";
import { type Invocation, print } from "../scope.ts";
import { asScript, scriptNamed } from "../scripts.ts";
import { ARGUMENTS, EXIT_TRAP, ending, type Flow, join } from "../state.ts";
import { byName } from "../table.ts";
import { HOLE, isKnown, sketchOf, wordOf } from "../words.ts";
import { joined, runText } from "../wrappers/wrapper.ts";
import { testArguments } from "./conditions.ts";
import { parameterText } from "./parameters.ts";
import { declare, forgetNamed, mapfile, read, set, shift, shopt, unset } from "./variables.ts";
import { setOptions } from "./zsh.ts";

/** Returns whether it succeeds or, when it does more than change its `state`, the states in which it ends. */
type Builtin = (invocation: Invocation) => Answer | Flow;

const printing =
  (textOf: (invocation: Invocation) => string): Builtin =>
  (invocation) => {
    print(textOf(invocation), invocation);
    return true;
  };

const cd: Builtin = (invocation) => {
  const { args, state, scope } = invocation;
  const options = new Args(args);
  const [target, extra] = options.operands.map(sketchOf);
  if (extra !== undefined) return state.isOn("zsh") && changeFolder(HOLE, state, scope);
  const named = target === undefined || target === "-" ? parameterText(target ? "OLDPWD" : "HOME", state) : target;
  if (target === "-") print(`${named}\n`, invocation);
  return changeFolder(named, state, scope, options.last("L", "P") === "P");
};

const pushd: Builtin = (invocation) => {
  const target = invocation.args.map(sketchOf).find((text) => text !== "--");
  print(HOLE, invocation);
  return pushFolder(/^[-+]/.test(target ?? "") ? HOLE : target, invocation.state, invocation.scope);
};

const popd: Builtin = (invocation) => {
  const { args, state, scope } = invocation;
  print(HOLE, invocation);
  return args.length > 0 ? changeFolder(HOLE, state, scope) : popFolder(state, scope);
};

function workingFolder({ args, state: { cwd }, scope }: Invocation): string {
  const folder = cwd !== undefined && args[0]?.text === "-P" ? scope.line.host.files.resolve(cwd) : cwd;
  return `${toGitBash(folder ?? HOLE)}\n`;
}

const printf: Builtin = (invocation) => {
  const options = new Args(invocation.args, "v=", { stopAtOperand: true });
  const [text, variable] = [formatted(options.operands.map(sketchOf)), options.text("v")];
  if (variable === undefined) print(text, invocation);
  else invocation.state.setText(variable, text);
  return true;
};

const statusOf = ({ args: [code], state }: Invocation): Flow =>
  ending(state, code ? (code.known ? code.text === "0" : undefined) : state.succeeded);

const exit: Builtin = (invocation) => {
  invocation.scope.exits.push(statusOf(invocation));
  return {};
};

const leaveFunction: Builtin = (invocation) => {
  invocation.scope.call?.returns.push(statusOf(invocation));
  return invocation.scope.call ? {} : false;
};

const leaveLoop =
  (way: "breaks" | "continues"): Builtin =>
  ({ args: [count], state, scope: { loops } }) => {
    const loop = loops.at(-Math.min(Math.max(Number(count?.text) || 1, 1), loops.length));
    loop?.[way].push(state);
    return loop ? {} : true;
  };

/** Any trap may fire, so each is followed once when the shell ends, as an EXIT trap is. */
const trap: Builtin = ({ args, state }) => {
  const [action, ...signals] = new Args(args, "", { stopAtOperand: true }).operands;
  if (!action || signals.length === 0) return true;
  const replaces = signals.some(({ text }) => /^(EXIT|0)$/i.test(text));
  const kept = replaces ? [] : (state.items(EXIT_TRAP) ?? []);
  const repeated = kept.some(({ text }) => text === action.text);
  state.set(EXIT_TRAP, action.text === "-" || repeated ? kept : [...kept, action]);
  return true;
};

function runHere(text: string, invocation: Invocation): Flow {
  if (!isKnown(text)) invocation.scope.line.hasUnknownVariables = true;
  return runText(text, "bash", invocation);
}

const source: Builtin = (invocation) => {
  const { args, state, scope } = invocation;
  const [file = wordOf(""), ...rest] = args;
  const text = file.text === "/dev/stdin" ? scope.stdin?.rest : scope.line.pipes.get(file.text);
  if (text !== undefined) return runHere(text, invocation);
  const script = scriptNamed(file, invocation, true);
  if (!script) {
    scope.line.hasUnknownVariables = true;
    return launch(invocation);
  }
  const given = new Map([["BASH_SOURCE", [file]]]);
  if (rest.length > 0) given.set(ARGUMENTS, rest);
  const before = state.copy();
  for (const [name, items] of given) state.set(name, items);
  const call = { returns: [] as Flow[], locals: new Map() };
  const flow = asScript(script, { ...invocation, scope: { ...scope, call } }, (inner) => runHere(script.text, inner));
  const ends = join(flow, ...call.returns);
  for (const name of given.keys()) for (const end of [ends.ok, ends.failed]) end?.put(name, before.get(name));
  return ends;
};

const type: Builtin = (invocation) => {
  const [flag, ...args] = invocation.args;
  if (/^-[pP]$/.test(flag?.text ?? "")) return launch({ ...invocation, name: wordOf("which"), args });
  print(HOLE, invocation);
  return undefined;
};

export const BUILTINS = byName<Builtin>({
  ": true": () => true,
  false: () => false,
  "export local declare typeset readonly": declare,
  "mapfile readarray": mapfile,
  "let getopts": forgetNamed,
  "source .": source,
  "setopt unsetopt": setOptions,
  ...{ cd, pushd, popd, printf, exit, trap, type, read, set, shift, shopt, unset },
  pwd: printing(workingFolder),
  echo: printing(({ args, state }) => echoed([...(state.isOn("zsh") ? ["-e"] : []), ...args.map(sketchOf)])),
  test: (invocation) => testArguments(invocation.args.map(sketchOf), invocation),
  "[": (invocation) => testArguments(invocation.args.slice(0, -1).map(sketchOf), invocation),
  eval: (invocation) => runHere(joined(invocation.args), invocation),
  return: leaveFunction,
  break: leaveLoop("breaks"),
  continue: leaveLoop("continues"),
});
