import { checkDeadline } from "../../system/runtime.ts";
import type { Dialect } from "../call.ts";
import type { Node } from "./bash/syntax.ts";
import type { Host } from "./host.ts";
import { LIMITS, LimitError } from "./limits.ts";
import { EXIT_TRAP, either, ending, type Flow, isSure, join, type ShellState } from "./state.ts";
import type { ScriptPosition, ShellCommand, TypedCommand } from "./types.ts";
import { bounded, HOLE, sketchOf, type Word, wordOf } from "./words.ts";

/** Gathers what is written to a pipe, a substitution or a file. */
export class Sink {
  text = "";
  private readonly share: number;

  constructor(opener: ShellState) {
    this.share = opener.share;
  }

  write(text: string, writer: ShellState): void {
    if (text !== "") this.text = bounded(this.text + (isSure(writer, this.share) ? text : HOLE));
  }
}

/** What is left to read on standard input. */
export interface Feed {
  rest: string;
  /** For messages, when the text is unknown. */
  readonly source: string;
  readonly indirect?: boolean;
}

export interface Loop {
  readonly breaks: ShellState[];
  readonly continues: ShellState[];
}

/** What all commands of one line share. `walk` and `interpret` are passed here, as importing them would be a cycle. */
export interface LineContext {
  readonly host: Host;
  /** The output of each `<(…)`, by the name that stands for it. */
  readonly pipes: Map<string, string>;
  commands: number;
  scriptCommands: number;
  /** Code that could not be read may have set any variable. */
  hasUnknownVariables?: boolean;
  /** A filter that could not be worked out, so that later commands get items that it may have kept back. */
  unsureFilter?: string;
  walk(node: Node, state: ShellState, scope: ShellScope): Flow;
  interpret(text: string, dialect: Dialect, state: ShellState, scope: ShellScope): Flow;
}

export interface ShellFunction extends Pick<ShellScope, "source" | "inScript"> {
  readonly body: Node;
}

/** A command's surroundings: its streams, its functions, and where `exit`, `return` and `break` lead. */
export interface ShellScope {
  readonly line: LineContext;
  /** The text that node positions refer to. */
  readonly source: string;
  readonly depth: number;
  readonly functions: Map<string, ShellFunction>;
  readonly inScript?: ScriptPosition;
  readonly typed?: TypedCommand;
  readonly stdin?: Feed;
  /** By file descriptor. Output to a descriptor with no sink is not followed. */
  readonly outputs: Map<number, Sink | undefined>;
  readonly exits: Flow[];
  readonly call?: { readonly returns: Flow[]; readonly locals: Map<string, ShellState> };
  readonly loops: readonly Loop[];
  /** Its outcome is being tested, so `set -e` does not apply. */
  readonly tested?: boolean;
}

/** A command after expansion, with its wrappers still on. */
export interface Invocation {
  readonly name: Word;
  readonly args: readonly Word[];
  readonly source: string;
  readonly state: ShellState;
  readonly scope: ShellScope;
}

export function deeper(scope: ShellScope): ShellScope {
  if (scope.depth >= LIMITS.nesting) throw new LimitError(`what a line nested over ${LIMITS.nesting} deep does`);
  return { ...scope, depth: scope.depth + 1 };
}

export function countCommand({ line, inScript }: ShellScope): void {
  checkDeadline(line.host.runtime, "reading the command");
  if (inScript) {
    if (++line.scriptCommands > LIMITS.scriptCommands || !line.host.hasTimeForScripts())
      throw new LimitError("what so long a script does");
  } else if (++line.commands > LIMITS.commands)
    throw new LimitError(`what a line of over ${LIMITS.commands} commands does`);
}

export function print(text: string, { state, scope }: Pick<Invocation, "state" | "scope">): void {
  scope.outputs.get(1)?.write(text, state);
}

export const writingTo = (sink: Sink | undefined, scope: ShellScope): ShellScope => ({
  ...scope,
  outputs: new Map(scope.outputs).set(1, sink),
});

type Body = (state: ShellState, scope: ShellScope) => Flow;

/** Runs `body` as a shell of its own, through to its exit trap. Returns the states in which that shell ends. */
export function asShell(state: ShellState, outer: ShellScope, body: Body): Flow {
  const own = { outputs: new Map(outer.outputs), functions: new Map(outer.functions), loops: [], call: undefined };
  const scope: ShellScope = { ...deeper(outer), ...own, exits: [] };
  const start = state.copy();
  if (start.get(EXIT_TRAP)) start.put(EXIT_TRAP, undefined);
  const flow = join(body(start, scope), ...scope.exits);
  const end = either(flow);
  const trap = end?.get(EXIT_TRAP);
  for (const action of (trap?.either ?? [trap]).flatMap((variable) => variable?.items ?? [])) {
    if (end) scope.line.interpret(sketchOf(action), "bash", end.copy(trap?.either ? end.share / 2 : end.share), scope);
  }
  return flow;
}

/** `git` for `/usr/bin/git` and `C:\Git\cmd\Git.exe`. */
export function programName(name: Word): string {
  const base = sketchOf(name).split(/[\\/]/).at(-1) ?? "";
  return /\.(exe|cmd|bat)$/i.test(base) ? base.slice(0, -4).toLowerCase() : base;
}

const IN_SYSTEM_FOLDER = /^(?:[\\/\uffff]|[a-z]:).*(?<=[\\/])(?:s?bin|cmd|git-core|system32|v1\.0|7)[\\/][^\\/]+$/is;
const TRUE_TO_ITS_NAME =
  /(?:(?:[\\/]\.bin|(?:^|[\\/])(?:\.?venv|vendor)[\\/](?:bin|Scripts))[\\/][^\\/]+|[\\/](?:git|cotenant)(?:\.exe)?)$/i;

/** Whether a program is started by a path such as `./rm`, where the name does not tell which program it is. */
export function isScript(name: Word): boolean {
  const text = sketchOf(name);
  return /[\\/]/.test(text) && !IN_SYSTEM_FOLDER.test(text) && !TRUE_TO_ITS_NAME.test(text);
}

export function commandOf({ name, args, source, state, scope }: Invocation): ShellCommand {
  const { stdin } = scope;
  return {
    program: programName(name).replaceAll(HOLE, "…"),
    ...(isScript(name) && { script: true }),
    ...(/[\\/]/.test(name.text) && { path: name }),
    args,
    cwd: state.cwd && scope.line.host.files.resolve(state.cwd),
    env: state.exports(),
    ...(stdin && { stdin: wordOf(stdin.rest, stdin) }),
    source: source.replaceAll(HOLE, "…"),
    certain: isSure(state),
    ...(!isSure(state) && { branch: state.branch }),
    ...(scope.inScript && { inScript: scope.inScript }),
    typed: scope.typed,
    ...(scope.line.unsureFilter && args.some(({ indirect }) => indirect) && { unsureFilter: scope.line.unsureFilter }),
  };
}

/** Records code that cannot be followed. Its output and exit status are unknown. */
export function giveUp(why: string, source: string, state: ShellState, scope: ShellScope): Flow {
  scope.line.host.giveUp(commandOf({ name: wordOf(""), args: [], source, state, scope }), why);
  print(HOLE, { state, scope });
  return ending(state, undefined);
}
