// The interpreter says what runs, but not on which line. So each command is given a variable that names it.
import { type Node, parseBash } from "../../predict/shell/bash/syntax.ts";
import type { Snippet } from "./snippets.ts";

export const LABEL = "COTENANT_AUDIT_LABEL";

/** A command as it is written. */
export interface CommandSource {
  readonly line: number;
  readonly source: string;
}

export interface Labelled {
  readonly code: string;
  /** Each command by itself, with the label in it. */
  readonly commands: readonly { readonly label: number; readonly code: string }[];
  readonly functions: readonly { readonly name: string; readonly code: string; readonly labels: readonly number[] }[];
}

/** A command's label is its index in `written`, to which this adds. */
export function labelled({ code, line, oneLine }: Snippet, written: CommandSource[]): Labelled {
  const nodes = [...nodesIn(parseBash(code))];
  const first = written.length;
  const commands = nodes.filter((node) => node.type === "Command" && node.name).sort((a, b) => a.pos - b.pos);
  let [row, counted] = [line, 0];
  for (const { pos, end } of commands) {
    row += oneLine ? 0 : code.slice(counted, pos).split("\n").length - 1;
    counted = pos;
    written.push({ line: row, source: code.slice(pos, end) });
  }
  const labelsIn = (from: number, to: number): number[] =>
    commands.flatMap(({ pos }, index) => (pos >= from && pos < to ? [first + index] : []));
  const codeOf = (from: number, to: number): string => {
    let [text, at] = ["", from];
    for (const label of labelsIn(from, to)) {
      const pos = commands[label - first]?.pos ?? at;
      text += `${code.slice(at, pos)}${LABEL}=${label} `;
      at = pos;
    }
    return text + code.slice(at, to);
  };
  return {
    code: codeOf(0, code.length),
    commands: commands.map(({ pos, end }, index) => ({
      label: first + index,
      code: `${LABEL}=${first + index} ${code.slice(pos, end)}`,
    })),
    functions: nodes
      .filter((node) => node.type === "Function")
      .map(({ name, pos, end }) => ({ name: name.value, code: codeOf(pos, end), labels: labelsIn(pos, end) })),
  };
}

/** Fields that the parser computes on first use, and that are not among a node's own. */
const COMPUTED = ["parts", "script", "expression"];

/** Skips a script in backticks that the parser has unescaped, since its positions refer to the unescaped text. */
function* nodesIn(value: unknown, seen = new Set<unknown>()): Generator<Node> {
  if (typeof value !== "object" || value === null || seen.has(value)) return;
  seen.add(value);
  const node = value as Record<string, unknown>;
  if (node.type === "Script" && node.source !== undefined && seen.size > 1) return;
  if (typeof node.type === "string") yield value as Node;
  for (const key of new Set([...Object.keys(node), ...COMPUTED])) yield* nodesIn(node[key], seen);
}
