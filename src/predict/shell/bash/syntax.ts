// The one module that knows which parser is used.
import type * as Bash from "unbash";
import { parse } from "unbash";

export type * from "unbash";
export type { Command as SimpleCommand, ParsedScript as Script, Word as WordNode } from "unbash";

export type Node = Bash.ParsedScript | Bash.CompoundList | Bash.Statement | Bash.AndOr | Bash.PipelineNode;

export const parseBash = (text: string): Bash.ParsedScript => parse(text);

/** The position of the first syntax error. An error inside `$(…)` is found later, when that substitution runs. */
export const firstError = (script: Bash.ParsedScript): number | undefined =>
  script.errors?.length ? script.errors.reduce((first, { pos }) => Math.min(first, pos), script.end) : undefined;

export const textOfNode = ({ pos, end }: { pos: number; end: number }, source: string): string =>
  source.slice(pos, end);
