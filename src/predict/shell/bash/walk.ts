// Lists, pipes and branches.

import { Pattern } from "../../../system/glob.ts";
import { allTrue, anyTrue } from "../answers.ts";
import { asShell, countCommand, deeper, giveUp, type ShellScope, Sink, writingTo } from "../scope.ts";
import { atOffset } from "../scripts.ts";
import { either, ending, type Flow, join, merge, optionName, type ShellState, successOf } from "../state.ts";
import { HOLE, isKnown, wordOf } from "../words.ts";
import { calculate } from "./arithmetic.ts";
import { evaluateTest } from "./conditions.ts";
import { Expander } from "./expand.ts";
import { runArithmeticFor, runFor, runWhile } from "./loops.ts";
import { redirected } from "./redirects.ts";
import { runSimple } from "./simple.ts";
import {
  type Case,
  firstError,
  type If,
  type Node,
  type Pipeline,
  parseBash,
  type Script,
  textOfNode,
} from "./syntax.ts";
import { withQualifiersHidden } from "./zsh.ts";

export function runBash(text: string, state: ShellState, scope: ShellScope): Flow {
  const script = parseBash(text);
  const mayHaveQualifiers = state.isOn("zsh") && firstError(script) !== undefined;
  return walk(mayHaveQualifiers ? parseBash(withQualifiersHidden(text)) : script, state, scope);
}

/** `state` may be changed, and is not to be used again. */
export function walk(node: Node, state: ShellState, scope: ShellScope): Flow {
  switch (node.type) {
    case "Script":
      return runScript(node, state, { ...scope, source: node.source ?? scope.source });
    case "CompoundList":
      countCommand(scope);
      return runList(node.commands, state, deeper(scope));
    case "Statement":
      if (!node.background) return walk(node.command, state, scope);
      asShell(state, scope, (...shell) => walk(node.command, ...shell));
      return ending(state, true);
    case "AndOr":
      return runAndOr(node.commands, node.operators, state, scope);
    case "Pipeline":
      return runPipeline(node, state, scope);
    case "Command": {
      const cases = state.cases(textOfNode(node, scope.source));
      const cwd = state.cwd && scope.line.host.files.resolve(state.cwd);
      const typed = scope.typed ?? { offset: node.pos, program: node.name?.value ?? "", cwd };
      const here = { ...atOffset(node.pos, scope), typed };
      return exitOnFailure(join(...cases.map((decided) => runSimple(node, decided, here))), scope);
    }
    case "Redirected": {
      const source = textOfNode(node, scope.source);
      const invocation = { name: wordOf(""), args: [], source, state, scope: atOffset(node.pos, scope) };
      return redirected(node.redirects, invocation, (inner) => walk(node.command, state, inner));
    }
    case "Subshell": {
      const flow = asShell(state, scope, (...shell) => walk(node.body, ...shell));
      return exitOnFailure(ending(state, successOf(flow)), scope);
    }
    case "Coproc":
      asShell(state, scope, (...shell) => walk(node.body, ...shell));
      return ending(state, true);
    case "BraceGroup":
      return walk(node.body, state, scope);
    case "Function":
      scope.functions.set(node.name.value, { body: node.body, source: scope.source, inScript: scope.inScript });
      return ending(state, true);
    case "If":
      return runIf(node, state, scope);
    case "Case":
      return runCase(node, state, scope);
    case "For":
    case "Select": {
      const cases = state.cases((node.wordlist ?? []).map(({ text }) => text).join(" "));
      return join(...cases.map((decided) => runFor(node, decided, scope)));
    }
    case "While":
      return runWhile(node, state, scope);
    case "ArithmeticFor":
      return runArithmeticFor(node, state, scope);
    case "TestCommand":
      return exitOnFailure(ending(state, evaluateTest(node.expression, new Expander(state, scope, true))), scope);
    case "ArithmeticCommand": {
      const value = calculate(node.expression, new Expander(state, scope));
      return ending(state, value === undefined ? undefined : value !== 0);
    }
  }
}

/** Bash stops at a syntax error. But our parser may be wrong, or the shell may be zsh, so the rest may still run. */
function runScript(script: Script, state: ShellState, scope: ShellScope): Flow {
  const error = firstError(script);
  if (error === undefined) return runList(script.commands, state, scope);
  const broken = script.commands.findIndex(({ end }) => end >= error);
  const sound = script.commands.slice(0, broken < 0 ? -1 : broken);
  const reached = either(runList(sound, state, scope));
  const rest = scope.source.slice(sound.at(-1)?.end ?? script.pos, Math.max(script.end, error)).replace(/^[\s;]+/, "");
  return reached ? giveUp("what text that does not parse would do", rest, reached, scope) : {};
}

function runList(statements: readonly Node[], state: ShellState, scope: ShellScope): Flow {
  if (statements.length === 0) return ending(state, true);
  let flow: Flow = { ok: state };
  for (const statement of statements) {
    const reached = either(flow);
    if (!reached) break;
    flow = walk(statement, reached, scope);
  }
  return flow;
}

function exitOnFailure(flow: Flow, scope: ShellScope): Flow {
  const errexit = flow.failed?.text(optionName("errexit"));
  if (scope.tested || errexit === undefined) return flow;
  const { ok: exits, failed: goesOn } = ending(flow.failed, isKnown(errexit) || undefined);
  scope.exits.push(ending(exits, false));
  return { ok: flow.ok, failed: goesOn };
}

function runAndOr(commands: readonly Node[], operators: readonly string[], state: ShellState, scope: ShellScope): Flow {
  let flow: Flow = { ok: state };
  for (const [index, command] of commands.entries()) {
    const afterFailure = operators[index - 1] === "||";
    const entering = afterFailure ? flow.failed : flow.ok;
    if (!entering) continue;
    const inner = index < commands.length - 1 ? { ...scope, tested: true } : scope;
    flow = join(afterFailure ? { ok: flow.ok } : { failed: flow.failed }, walk(command, entering, inner));
  }
  return flow;
}

function runPipeline({ prefixes, commands }: Pipeline, state: ShellState, outer: ShellScope): Flow {
  const negated = prefixes.filter(({ type }) => type === "Negation").length % 2 === 1;
  const scope = negated ? { ...outer, tested: true } : outer;
  const [first, second] = commands;
  const flow = first && !second ? walk(first, state, scope) : exitOnFailure(runPipe(commands, state, scope), scope);
  return negated ? join(ending(flow.ok, false), ending(flow.failed, true)) : flow;
}

function runPipe(commands: readonly Node[], state: ShellState, scope: ShellScope): Flow {
  let { stdin } = scope;
  let end: ShellState | undefined = state;
  const outcomes = commands.map((command, index) => {
    if (stdin && index > 0 && overwritesInput(command, commands.slice(0, index))) stdin = { ...stdin, rest: HOLE };
    const sink = index < commands.length - 1 ? new Sink(state) : undefined;
    const inner = { ...(sink ? writingTo(sink, scope) : scope), stdin };
    // zsh runs the last stage itself, so `… | read name` sets that variable.
    const isInShell = !sink && state.isOn("zsh");
    const flow = isInShell
      ? walk(command, state.copy(), inner)
      : asShell(state, inner, (...shell) => walk(command, ...shell));
    if (isInShell) end = either(flow);
    stdin = sink && { rest: sink.text, source: scope.source.slice(commands[0]?.pos, command.end), indirect: true };
    return successOf(flow);
  });
  return ending(end, state.isOn("pipefail") ? allTrue(outcomes) : outcomes.at(-1));
}

/** In `cat a | sort > a` the file may be emptied before it is read. */
function overwritesInput(stage: Node, earlier: readonly Node[]): boolean {
  const argsOf = (node: Node): string[] => (node.type === "Command" ? node.args.map(({ text }) => text) : []);
  if (stage.type !== "Command") return false;
  const targets = stage.redirects.flatMap((redirect) => (redirect.operator === ">" && redirect.target?.text) || []);
  const written = stage.name?.value === "tee" ? [...targets, ...argsOf(stage)] : targets;
  return written.length > 0 && earlier.flatMap(argsOf).some((arg) => written.includes(arg));
}

function runIf(node: If, state: ShellState, scope: ShellScope): Flow {
  const taken: Flow[] = [];
  let remaining: ShellState | undefined = state;
  for (const branch of [node, ...node.elif]) {
    if (!remaining) break;
    const test = walk(branch.clause, remaining, { ...scope, tested: true });
    if (test.ok) taken.push(walk(branch.then, test.ok, scope));
    remaining = test.failed;
  }
  return join(...taken, remaining && node.else ? walk(node.else, remaining, scope) : ending(remaining, true));
}

function runCase(node: Case, state: ShellState, scope: ShellScope): Flow {
  const expander = new Expander(state, scope, true);
  const subject = expander.text(node.word);
  const matches = (pattern: string): boolean | undefined =>
    pattern === "*" || (isKnown(subject + pattern) ? new Pattern(pattern).matches(subject) : undefined);
  const taken: Flow[] = [];
  let remaining: ShellState | undefined = state;
  let fallen: ShellState | undefined;
  for (const item of node.items) {
    const answers = item.pattern.map((word) => matches(expander.pattern(word)));
    const test = ending(remaining, anyTrue(answers));
    const entering = merge(test.ok, fallen);
    const flow = entering ? walk(item.body, entering, scope) : {};
    fallen = item.terminator === ";&" ? either(flow) : undefined;
    remaining = item.terminator === ";;&" ? merge(test.failed, either(flow)) : test.failed;
    if (item.terminator !== ";&" && item.terminator !== ";;&") taken.push(flow);
  }
  return join(...taken, ending(merge(remaining, fallen), true));
}
