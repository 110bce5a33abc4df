// Code that comes from a file. Its commands are followed like typed ones, and each knows where it is written.
import { pathOfWord } from "./host.ts";
import { isPastLimit, LIMITS } from "./limits.ts";
import { giveUp, type Invocation, type ShellScope } from "./scope.ts";
import type { Flow } from "./state.ts";
import type { Script, ScriptPosition } from "./types.ts";
import type { Word } from "./words.ts";

export function scriptNamed(name: Word, { state, scope }: Invocation, isSourced?: boolean): Script | undefined {
  const { host } = scope.line;
  const file = pathOfWord(name, state.cwd, host.files);
  const text = file === undefined ? undefined : host.readScript(file, isSourced);
  return file === undefined || text === undefined ? undefined : { file, text };
}

/** Follows `invocation` as the start of a script. Past a limit the rest of the script is opaque, and the line goes on. */
export function asScript(script: Script, invocation: Invocation, follow: (inner: Invocation) => Flow): Flow {
  const { source, state, scope: outer } = invocation;
  const { caller = source, depth = 0, isInHook } = outer.inScript ?? {};
  const scope = { ...outer, inScript: { script, caller, depth: depth + 1, isInHook } };
  if (script.hasUnknownVariables) scope.line.hasUnknownVariables = true;
  try {
    if (depth < LIMITS.scriptDepth) return follow({ ...invocation, state: state.copy(), scope });
  } catch (error) {
    if (!isPastLimit(error)) throw error;
  }
  scope.line.hasUnknownVariables = true;
  return giveUp("what the rest of a script does", source, state, scope);
}

/** The scope of the command at `offset`. Text that a script hands to `eval` or `sh -c` stays at that command's place. */
export const atOffset = (offset: number, scope: ShellScope): ShellScope =>
  scope.inScript?.script.text === scope.source ? { ...scope, inScript: { ...scope.inScript, offset } } : scope;

/** The line of the script's file. A trap's command has no offset, and is looked for by its text. */
export function lineOf({ script, offset }: ScriptPosition, source: string): number {
  const before = script.text.slice(0, offset ?? Math.max(0, script.text.indexOf(source)));
  const index = before.split("\n").length - 1;
  return script.lineOf?.(index) ?? index + 1;
}
