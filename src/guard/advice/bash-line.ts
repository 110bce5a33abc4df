// A line of bash as text that can be changed one command at a time. What is not changed stays as the caller typed it.
import {
  firstError,
  type Node,
  parseBash,
  type Redirection,
  type SimpleCommand,
  type WordNode,
} from "../../predict/shell/bash/syntax.ts";
import { shellWord } from "../../system/text.ts";

interface Span {
  readonly pos: number;
  readonly end: number;
}

interface TextEdit extends Span {
  readonly text: string;
}

/** One pipeline at the top of the line, with the operator that leads to it. */
export interface Part {
  readonly after: ";" | "&" | "&&" | "||";
  readonly text: string;
}

/** A simple command, and the nodes around it from the outermost in. */
interface Located {
  readonly command: SimpleCommand;
  readonly around: readonly Node[];
}

export interface Rewritten {
  readonly parts: readonly Part[];
  /** The operator that led to the end of the line, if that was left out. */
  readonly afterLast?: Part["after"];
  /** The index in `parts` of the one that holds a command or, if that was left out, of the next. */
  readonly partOf: (offset: number) => number;
}

/**
 * Puts commands in the place of those that begin at these offsets. An empty list leaves one out. Undefined where that
 * cannot be done, or the line does not parse.
 */
export function rewritten(line: string, changes: ReadonlyMap<number, readonly string[]>): Rewritten | undefined {
  const typed = parseBash(line);
  const flat = firstError(typed) === undefined ? flattened(line) : undefined;
  if (flat === undefined) return undefined;
  const script = parseBash(flat);
  const [before, commands] = [commandsIn(typed), commandsIn(script)];
  const locate = (offset: number): Located | undefined =>
    commands[before.findIndex(({ command }) => command.pos === offset)];
  const edits = [...changes].map(([offset, replacement]) => {
    const located = locate(offset);
    return located && editFor(located, replacement, flat);
  });
  if (!edits.every((edit) => edit !== undefined)) return undefined;
  const tops = script.commands.flatMap(({ command }, index): { node: Span; after: Part["after"] }[] => {
    const first = script.commands[index - 1]?.background ? "&" : ";";
    if (command.type !== "AndOr") return [{ node: command, after: first }];
    return command.commands.map((node, at) => ({ node, after: command.operators[at - 1] ?? first }));
  });
  const parts: Part[] = [];
  const indexes: number[] = [];
  let pending: Part["after"] | undefined;
  for (const [index, { node, after }] of tops.entries()) {
    const own = edits.filter(({ pos, end }) => pos >= node.pos && end <= node.end);
    const isChoice = [after, tops[index + 1]?.after].includes("||");
    const isLeftOut = !isChoice && own.some(({ pos, text }) => pos === node.pos && text === NOTHING);
    const operator = pending === undefined || pending === "&&" ? after : pending;
    indexes.push(parts.length);
    pending = isLeftOut ? operator : undefined;
    if (!isLeftOut) parts.push({ after: operator, text: edited(flat, node, own).replace(/\s*\\\n\s*/g, " ") });
  }
  if (script.commands.at(-1)?.background) parts.push({ after: "&", text: "" });
  const partOf = (offset: number): number => {
    const { pos = 0 } = locate(offset)?.command ?? {};
    return indexes[tops.findLastIndex(({ node }) => node.pos <= pos)] ?? 0;
  };
  return { parts, partOf, afterLast: pending };
}

export const joined = (parts: readonly Part[]): string =>
  parts
    .map(({ after, text }, index) => (index === 0 ? text : `${after === ";" ? "" : " "}${after} ${text}`))
    .join("")
    .trim();

const NOTHING = "true";
const LOOPS = ["For", "Select", "While", "ArithmeticFor"];
/** Variables that say where git acts, or lift the guard. The new command needs neither. */
const NOT_CARRIED = /^(GIT_(DIR|WORK_TREE)|\w*OVERRIDE)$/;

/** A loop goes as a whole, and so do the stages of a pipe that feed the command. */
function editFor({ command, around }: Located, replacement: readonly string[], line: string): TextEdit {
  const loop = around.findIndex(({ type }) => LOOPS.includes(type));
  const [node, outer] = loop < 0 ? [command, around] : [around[loop] ?? command, around.slice(0, loop)];
  const pipe = outer.at(-1)?.type === "Pipeline" ? outer.at(-1) : undefined;
  const span = { pos: pipe?.type === "Pipeline" ? (pipe.commands[0]?.pos ?? node.pos) : node.pos, end: node.end };
  if (replacement.length === 0) return { ...span, end: pipe?.end ?? span.end, text: NOTHING };
  const textOf = ({ pos, end }: Span): string => line.slice(pos, end);
  const variables = command.prefix.filter((each) => each.type === "Assignment" && !NOT_CARRIED.test(each.name));
  const outputs = command.redirects.filter((each) => each.type === "Redirect" && each.operator.includes(">"));
  const commands = replacement
    .map((text) => (text.startsWith("(") ? text : [...variables.map(textOf), text].join(" ")))
    .join(" && ");
  const list = outer.at(-1);
  const needsGroup = pipe || outputs.length > 0 || (list?.type === "AndOr" && list.operators.includes("||"));
  const group = replacement.length > 1 && needsGroup ? `{ ${commands}; }` : commands;
  return { ...span, text: [group, ...outputs.map(textOf)].join(" ") };
}

function edited(text: string, { pos, end }: Span, edits: readonly TextEdit[]): string {
  let [result, from] = ["", pos];
  for (const edit of edits.toSorted((a, b) => a.pos - b.pos)) {
    // Two commands of one loop have one place.
    if (edit.pos < from) result += ` && ${edit.text}`;
    else result += text.slice(from, edit.pos) + edit.text;
    from = Math.max(from, edit.end);
  }
  return result + text.slice(from, end);
}

function commandsIn(node: Node, around: readonly Node[] = []): Located[] {
  return node.type === "Command"
    ? [{ command: node, around }]
    : childrenOf(node).flatMap((child) => commandsIn(child, [...around, node]));
}

function childrenOf(node: Node): readonly Node[] {
  if ("commands" in node) return node.commands;
  if ("command" in node) return [node.command];
  if (node.type === "If")
    return [...[node, ...node.elif].flatMap((each) => [each.clause, each.then]), ...(node.else ? [node.else] : [])];
  if (node.type === "Case") return node.items.map(({ body }) => body);
  if (node.type === "While") return [node.clause, node.body];
  return node.type === "ArithmeticCommand" || !("body" in node) ? [] : [node.body];
}

/** Advice stands in a code span, so here-documents and texts of several lines become one word each. */
function flattened(line: string): string | undefined {
  const nodesIn = (node: Node): Node[] => [node, ...childrenOf(node).flatMap(nodesIn)];
  const nodes = nodesIn(parseBash(line));
  const documents = nodes
    .flatMap((node): readonly Redirection[] => ("redirects" in node ? node.redirects : []))
    .map(asHereString);
  const words = nodes
    .flatMap((node) => (node.type === "Command" ? node.args : []))
    .flatMap((word) => {
      const text = word.type === "Word" && /[\n`]/.test(word.text) ? literalIn(word) : undefined;
      return text === undefined ? [] : { pos: word.pos, end: word.end, text: shellWord(text) };
    });
  if (!documents.every((edits) => edits !== undefined)) return undefined;
  return edited(line, { pos: 0, end: line.length }, [...documents.flat(), ...words]);
}

function asHereString(redirect: Redirection): TextEdit[] | undefined {
  if (redirect.type !== "HereDoc") return [];
  const { pos, end, body, closing, delimiter, operator, descriptor } = redirect;
  const text = (operator === "<<-" ? body.text.replace(/^\t+/gm, "") : body.text).replace(/\n$/, "");
  const isLiteral = delimiter?.quoted || !/[$`\\]/.test(text);
  if (descriptor || (!isLiteral && text.includes('"'))) return undefined;
  return [
    { pos, end, text: `<<< ${isLiteral ? shellWord(text) : `"${text}"`}` },
    { pos: body.pos, end: closing?.end ?? body.end, text: "" },
  ];
}

const FROM_DOCUMENT = /^"\$\(cat <<\s*(['"]?)(\w+)\1\n(.*)\n\2\n\s*\)"$/s;

function literalIn({ text, value, parts = [] }: WordNode): string | undefined {
  const [, quote, , body] = FROM_DOCUMENT.exec(text) ?? [];
  if (body !== undefined) return quote || !/[$`\\]/.test(body) ? body.replace(/\n+$/, "") : undefined;
  const pieces = parts.flatMap((part): readonly { type: string }[] =>
    part.type === "DoubleQuoted" ? part.parts : [part],
  );
  return pieces.every(({ type }) => type === "Literal" || type === "SingleQuoted") ? value : undefined;
}
