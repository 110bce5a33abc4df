// Follows a command line without running it, and tells a host of each program that it would start.

import type { Dialect } from "../call.ts";
import { runBash, walk } from "./bash/walk.ts";
import type { Host } from "./host.ts";
import { isPastLimit, LIMITS, LimitError } from "./limits.ts";
import { runPowerShell } from "./powershell/run.ts";
import { asShell, deeper, giveUp, type LineContext, type ShellScope } from "./scope.ts";
import { CWD, either, type Flow, optionName, ShellState, successOf } from "./state.ts";
import type { ScriptPosition, TypedCommand } from "./types.ts";
import { HOLE, type Word } from "./words.ts";

interface Start {
  readonly cwd: string | undefined;
  readonly env?: ReadonlyMap<string, Word>;
  readonly certain?: boolean;
  /** The agent's own line, which its client runs in the user's shell. */
  readonly isTyped?: boolean;
  readonly inScript?: ScriptPosition;
  readonly typed?: TypedCommand;
}

interface End {
  /** Where the shell stands afterwards, if that is sure. */
  readonly cwd: string | undefined;
  readonly succeeds: boolean | undefined;
}

export function followLine(text: string, dialect: Dialect, start: Start, host: Host): End {
  const line: LineContext = { host, pipes: new Map(), commands: 0, scriptCommands: 0, walk, interpret };
  const scope: ShellScope = {
    line,
    source: text,
    depth: 0,
    functions: new Map(),
    outputs: new Map(),
    exits: [],
    loops: [],
    inScript: start.inScript,
    typed: start.typed,
  };
  const state = new ShellState(host.runtime.env);
  if (start.certain === false) state.branch = { share: 1 / 2 };
  state.setText(CWD, start.cwd ?? HOLE);
  const { shell, env } = host.runtime;
  if (start.isTyped && (shell ?? env.SHELL)?.endsWith("zsh")) state.setText(optionName("zsh"), "on");
  for (const [name, value] of start.env ?? []) state.set(name, [value], true);
  try {
    const flow = asShell(state, scope, (...shell) => interpret(text, dialect, ...shell));
    const cwd = (either(flow) ?? state).cwd;
    return { cwd: cwd && host.files.resolve(cwd), succeeds: successOf(flow) };
  } catch (error) {
    if (!isPastLimit(error)) throw error;
    giveUp(error instanceof LimitError ? error.message : "what so large a line does", text, state, scope);
    return { cwd: undefined, succeeds: undefined };
  }
}

function interpret(text: string, dialect: Dialect, state: ShellState, scope: ShellScope): Flow {
  if (text.length > LIMITS.lineLength) {
    return giveUp(`what a line of over ${LIMITS.lineLength} characters does`, text, state, scope);
  }
  return (dialect === "bash" ? runBash : runPowerShell)(text, state, { ...deeper(scope), source: text });
}
