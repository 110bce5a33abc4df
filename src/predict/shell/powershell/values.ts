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
import { callStatic, MEMBERS, withOwnSlashes } from "./dotnet.ts";
import { splitAt, type Token, type TokenPart } from "./tokens.ts";

export interface Frame {
  readonly state: ShellState;
  readonly scope: ShellScope;
  run(tokens: readonly Token[], state: ShellState, scope: ShellScope): Flow;
}

const HARMLESS_METHOD =
  /(\.(trim\w*|split|contains|startswith|endswith|substring|to\w+)|\[(\w+\.)*(math|path|string)\]::\w+)$/i;

/** Variables are kept apart from the environment, and have no letter case. */
export const variableKey = (name: string): string =>
  /^env:/i.test(name) ? name.slice(4) : `$${name.toLowerCase().replace(/^(script|global|local):/, "")}`;

function variable(name: string, { state, scope }: Frame): readonly Word[] {
  const key = variableKey(name);
  if (key === "$null") return [];
  if (key === "$true" || key === "$false") return truthValue(key === "$true");
  if (key === "$?") return truthValue(state.succeeded);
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
    if (part.type === "bare" && (method || (subject && /^((\.\w+)+|\[.*\])$/.test(part.text)))) {
      const given =
        method?.type === "group" ? splitAt(method.tokens, ",").filter(({ tokens }) => tokens.length > 0) : [];
      const args = given.map(({ tokens }) => outputOf(tokens, frame));
      const members = part.text
        .split(".")
        .slice(1)
        .map((name) => MEMBERS.get(name.toLowerCase()));
      const result = method && callStatic(part.text, args, source, frame);
      if (method && !result && !members.at(-1) && !HARMLESS_METHOD.test(part.text))
        giveUp(`what ${source} does`, source, frame.state, frame.scope);
      const texts = args.flat().map(sketchOf);
      const of = (item: Word): Word =>
        reworded(item, (start) =>
          members.reduce(
            (text, member) => (isKnown(text) && member ? member(text, texts, frame) : HOLE),
            members.length > 0 ? start : HOLE,
          ),
        );
      values.splice(0, values.length, result ?? subject?.map(of) ?? UNKNOWN);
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
  // Text is followed line by line, so a pattern that spans lines cannot be.
  if (/^-[ci]?replace$/.test(operator) && !/\n|\\[nr]|\\s\\S/.test(operand)) {
    const replaced = (text: string): string =>
      matching(() =>
        text.replace(
          new RegExp(operand, operator === "-creplace" ? "g" : "gi"),
          replacement.replace(/\$\{(\d+)\}/g, "$$$1"),
        ),
      );
    return left.map((item) => reworded(item, replaced));
  }
  const [, mindsCase, negation, test = ""] =
    /^-(?:(c)|i)??(not)?(like|match|eq|in|contains|[gl][te])$/.exec(operator.replace(/ne$/, "noteq")) ?? [];
  const [items, list] = test === "contains" ? [right, left] : [left, test === "in" ? right : right.slice(0, 1)];
  const [item] = items;
  if (!test || !item?.known || items.length > 1) return UNKNOWN;
  const answer = anyTrue(
    list.map((each) => (each.known ? compare(test, item.text, each.text, !!mindsCase) : undefined)),
  );
  return truthValue(negation ? not(answer) : answer);
}

const UNITS = ["", "kb", "mb", "gb"];

function numberIn(text: string): number {
  const [, digits, unit = ""] = /^(\d+(?:\.\d+)?)([kmg]b)?$/i.exec(text) ?? [];
  return Number(digits) * 1024 ** UNITS.indexOf(unit.toLowerCase());
}

function compare(test: string, given: string, operand: string, mindsCase: boolean): Answer {
  const subject = withOwnSlashes(given);
  if (test === "match")
    return truthOf(wordsOf(matching(() => String(new RegExp(operand, mindsCase ? "" : "i").test(subject) || ""))));
  if (/^[gl][te]$/.test(test)) {
    const excess = (numberIn(subject) - numberIn(operand)) * (test.startsWith("g") ? 1 : -1);
    return Number.isNaN(excess) ? undefined : excess > 0 || (excess === 0 && test.endsWith("e"));
  }
  const [text = "", wanted = ""] = [subject, operand].map((each) => (mindsCase ? each : each.toLowerCase()));
  return test === "like" ? new Pattern(wanted.replaceAll("\\", "\\\\")).matches(text) : text === wanted;
}
