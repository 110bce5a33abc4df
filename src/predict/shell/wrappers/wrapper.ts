import type { Dialect } from "../../call.ts";
import { pathOfWord } from "../host.ts";
import { asShell, giveUp, type Invocation, type ShellScope } from "../scope.ts";
import { ARGUMENTS, CWD, ending, type Flow, optionName, type ShellState } from "../state.ts";
import { HOLE, sketchOf, type Word } from "../words.ts";

export type Starter = (invocation: Invocation) => Flow;

/** A program that runs another. It may change its `state`. Undefined leaves the invocation to the host. */
export type Wrapper = (invocation: Invocation, start: Starter) => Flow | undefined;

export const startWith = ([name, ...args]: readonly Word[], invocation: Invocation, start: Starter): Flow =>
  name ? start({ ...invocation, name, args }) : ending(invocation.state, undefined);

export function inFolder(folder: Word | undefined, state: ShellState, { line: { host } }: ShellScope): ShellState {
  if (folder) state.setText(CWD, pathOfWord(folder, state.cwd, host.files) ?? HOLE);
  return state;
}

export const joined = (words: readonly Word[]): string => words.map(sketchOf).join(" ");

interface NewShell {
  readonly dialect?: Dialect;
  /** From `$0` on. */
  readonly args?: readonly Word[];
  readonly options?: readonly string[];
}

/** Runs text as code. If the text is wholly unknown, the command's source is searched for destructive verbs. */
export function runText(text: string, dialect: Dialect, { source, state, scope }: Invocation): Flow {
  if (text.trim() !== HOLE) return scope.line.interpret(text, dialect, state, scope);
  return giveUp("what text it would run", source, state, scope);
}

export function inNewShell(text: string, invocation: Invocation, shell: NewShell = {}): Flow {
  const { dialect = "bash", args = [], options = [] } = shell;
  const child = invocation.state.child();
  if (args[0]) for (const name of ["0", "BASH_SOURCE"]) child.set(name, [args[0]]);
  child.set(ARGUMENTS, args.slice(1));
  for (const option of options) child.setText(optionName(option), "on");
  const outer = { ...invocation.scope, tested: false };
  return asShell(child, outer, (state, scope) => runText(text, dialect, { ...invocation, state, scope }));
}

/** A file's text, a `<(…)` too. */
export function textOf(file: Word, state: ShellState, { line }: ShellScope): string {
  const path = pathOfWord(file, state.cwd, line.host.files);
  return line.pipes.get(file.text) ?? (path === undefined ? HOLE : line.host.read(path));
}
