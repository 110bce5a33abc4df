// PowerShell's values, as lists of words. A file object is its path.
import path from "node:path";
import { Pattern } from "../../../system/glob.ts";
import { homeFolder } from "../../../system/paths.ts";
import { type Answer, allTrue, anyTrue, not } from "../answers.ts";
import { matching } from "../regex.ts";
import { deeper, giveUp, type ShellScope, Sink, writingTo } from "../scope.ts";
import type { Flow, ShellState } from "../state.ts";
import {
  bounded,
  HOLE,
  isKnown,
  recordsOf,
  reworded,
  sketchOf,
  UNKNOWN,
  type Word,
  wordOf,
  wordsOf,
} from "../words.ts";
import { splitAt, type Token, type TokenPart } from "./tokens.ts";

export interface Frame {
  readonly state: ShellState;
  readonly scope: ShellScope;
  run(tokens: readonly Token[], state: ShellState, scope: ShellScope): Flow;
}

const MEMBERS = new Map<string, (text: string, args: string[]) => string>([
  ["fullname", (text) => text],
  ["path", (text) => text],
  ["tostring", (text) => text],
  ["name", (text) => path.basename(text)],
  ["basename", (text) => path.parse(text).name],
  ["extension", (text) => path.extname(text)],
  ["trim", (text, args) => (args.length > 0 ? HOLE : text.trim())],
  ["replace", (text, [from = HOLE, to = HOLE]) => (/[\n\uffff]/.test(from) ? HOLE : text.split(from).join(to))],
]);

const HARMLESS_METHOD =
  /(\.(trim\w*|split|contains|startswith|endswith|substring|to\w+)|\[(\w+\.)*(math|path|string)\]::\w+)$/i;

/** Variables are kept apart from the environment, and have no letter case. */
export const variableKey = (name: string): string =>
  /^env:/i.test(name) ? name.slice(4) : `$${name.toLowerCase().replace(/^(script|global|local):/, "")}`;

function variable(name: string, { state, scope }: Frame): readonly Word[] {
  const key = variableKey(name);
  if (key === "$null") return [];
  if (key === "$true" || key === "$false") return truthValue(key === "$true");
  if (key === "$pwd") return wordsOf(state.cwd ?? HOLE);
  if (key === "$home") return wordsOf(homeFolder(scope.line.host.runtime.env));
  return state.items(key === "$psitem" ? "$_" : key) ?? UNKNOWN;
}

export const truthValue = (answer: Answer): Word[] => wordsOf(answer === undefined ? HOLE : answer ? "True" : "False");

export const truthOf = (value: readonly Word[]): Answer =>
  value.some(({ known }) => !known) ? undefined : value.some(({ text }) => !/^(False|0|)$/.test(text));

export function isExpression([first]: readonly Token[]): boolean {
  const part = first?.parts?.[0];
  return (
    part !== undefined && (part.type !== "bare" || /^(\d+$|[-[!\uffff])/.test(part.text)) && first?.text[0] !== "`"
  );
}

/** What some statements put out. */
export function outputOf(tokens: readonly Token[], frame: Frame): readonly Word[] {
  const [{ state, run }, scope] = [frame, deeper(frame.scope)];
  if (isExpression(tokens) && tokens.every(({ parts, text }) => parts || text === ",")) {
    return evaluate(tokens, { ...frame, scope });
  }
  const sink = new Sink(state);
  run(tokens, state.copy(), writingTo(sink, scope));
  const lines = recordsOf(sink.text);
  return lines.map((line) => wordOf(line, { indirect: lines.length > 1 || !path.isAbsolute(line) }));
}

export function tokenValue({ parts = [], text: source }: Token, frame: Frame): readonly Word[] {
  const rest = [...parts];
  const values: (readonly Word[])[] = [];
  for (let part = rest.shift(); part; part = rest.shift()) {
    const method =
      part.type === "bare" && rest[0]?.type === "group" && /(\.|::)\w+$/.test(part.text) ? rest.shift() : undefined;
    const subject = values.length === 1 && parts[0]?.type !== "bare" ? values[0] : undefined;
    if (part.type === "bare" && (method || (subject && /^(\.\w+|\[.*\])$/.test(part.text)))) {
      const args = method ? partValue(method, frame).map(sketchOf) : [];
      const member = MEMBERS.get(part.text.slice(1).toLowerCase());
      if (method && !member && !HARMLESS_METHOD.test(part.text))
        giveUp(`what ${source} does`, source, frame.state, frame.scope);
      const of = (item: Word): Word => reworded(item, (text) => (isKnown(text) && member ? member(text, args) : HOLE));
      values.splice(0, values.length, subject?.map(of) ?? UNKNOWN);
    } else values.push(partValue(part, frame));
  }
  const value = values.length === 1 ? (values[0] ?? []) : [glued(values)];
  return value.map((word) => (word.known ? word : wordOf(sketchOf(word), { source, indirect: word.indirect })));
}

const glued = (values: readonly (readonly Word[])[]): Word =>
  wordOf(bounded(values.map((value) => value.map(sketchOf).join(" ")).join("")), {
    indirect: values.flat().some(({ indirect }) => indirect),
  });

function partValue(part: TokenPart, frame: Frame): readonly Word[] {
  switch (part.type) {
    case "bare":
      return wordsOf(part.text);
    case "quoted":
      return [glued(part.parts.map((inner) => partValue(inner, frame)))];
    case "variable":
      return variable(part.name, frame);
    case "group":
      return outputOf(part.tokens, frame);
    case "block":
      // The command that receives a script block may run it, so the block is followed as uncertain.
      frame.run(part.tokens, frame.state.copy(frame.state.share / 2), deeper(frame.scope));
      return UNKNOWN;
    case "table":
      for (const token of part.tokens) tokenValue(token, frame);
      return UNKNOWN;
  }
}

/** An expression's value. Every group in it is followed, whatever becomes of the value. */
export function evaluate(tokens: readonly Token[], frame: Frame): readonly Word[] {
  for (const [connective, combine] of [["-or", anyTrue] as const, ["-and", allTrue] as const]) {
    const asOperator = (token: Token): Token =>
      token.text.toLowerCase() === connective ? { ...token, text: connective, parts: undefined } : token;
    const sides = splitAt(tokens.map(asOperator), connective);
    if (sides.length > 1) return truthValue(combine(sides.map((side) => truthOf(evaluate(side.tokens, frame)))));
  }
  const negated = /^(-not|!)$/i.test(tokens[0]?.text ?? "");
  const terms: { operator: string; value: Word[] }[] = [{ operator: "", value: [] }];
  for (const token of tokens.slice(Number(negated))) {
    if (/^(-[a-z]+|[-+*/%]|[-+]?=)$/i.test(token.text)) terms.push({ operator: token.text.toLowerCase(), value: [] });
    else if (token.parts) for (const word of tokenValue(token, frame)) terms.at(-1)?.value.push(word);
  }
  const [first, ...rest] = terms;
  const value = rest.reduce(
    (left: readonly Word[], term) => operate(left, term.operator, term.value),
    first?.value ?? [],
  );
  return negated ? truthValue(not(truthOf(value))) : value;
}

export function operate(left: readonly Word[], operator: string, right: readonly Word[]): readonly Word[] {
  const [subject = "", operand = "", replacement = ""] = [left.map(sketchOf).join("\n"), ...right.map(sketchOf)];
  if (operator === "+")
    return left.length === 1 && !/^\d+$/.test(subject) ? [glued([left, right])] : [...left, ...right];
  if (!isKnown(subject + operand)) return UNKNOWN;
  if (/^-c?replace$/.test(operator) && !/\n|\\[nrs]/.test(operand)) {
    const flags = operator === "-replace" ? "gim" : "gm";
    return wordsOf(...matching(() => subject.replace(new RegExp(operand, flags), replacement)).split("\n"));
  }
  const [, negation, test] = /^-(not)?(like|match|eq)$/.exec(operator === "-ne" ? "-noteq" : operator) ?? [];
  if (!test || left.length !== 1) return UNKNOWN;
  const answer = compare(test, subject, operand);
  return truthValue(negation ? not(answer) : answer);
}

/** `-eq`, `-like` or `-match`, none of which minds letter case. */
function compare(test: string, subject: string, operand: string): Answer {
  if (test === "match") return truthOf(wordsOf(matching(() => String(new RegExp(operand, "i").test(subject) || ""))));
  const [text, wanted] = [subject.toLowerCase(), operand.toLowerCase()];
  return test === "eq" ? text === wanted : new Pattern(wanted.replaceAll("\\", "/")).matches(text);
}
