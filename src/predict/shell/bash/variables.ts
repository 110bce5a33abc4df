// Assignments, and the builtins that set variables.
import { Args } from "../options.ts";
import { type Invocation, print } from "../scope.ts";
import { ARGUMENTS, optionName } from "../state.ts";
import { bounded, HOLE, isKnown, recordsOf, reworded, sketchOf, type Word, wordOf, wordsOf } from "../words.ts";
import { numberOf } from "./arithmetic.ts";
import { Expander } from "./expand.ts";
import { gapPattern, plainText, splitFields } from "./fields.ts";
import type { Assignment } from "./syntax.ts";

export function assign({ name, value, append, index }: Assignment, expander: Expander, exported?: boolean): void {
  const { state } = expander;
  if (value.type === "ArrayValue") {
    const items = value.elements.flatMap((element) => expander.fields(element));
    const keyed = value.elements.some(({ text }) => /^\[.*\]=/s.test(text));
    state.set(name, keyed ? wordsOf(HOLE) : [...(append ? (state.items(name) ?? []) : []), ...items], exported);
    return;
  }
  const word = expander.single(value);
  const items = state.get(name)?.either && !append && !index ? [] : (state.items(name) ?? []);
  const isZsh = state.isOn("zsh");
  // zsh counts from 1, and with no index it replaces or extends a whole array.
  if (isZsh && !index && items.length > 1) {
    state.set(name, append ? [...items, word] : [word], exported);
    return;
  }
  const number = index ? numberOf(expander.text(index), state) : 0;
  const at = isZsh && index && number !== undefined ? number - 1 : number;
  if (at === undefined || at < 0 || at > items.length) {
    state.set(name, wordsOf(HOLE), exported);
    return;
  }
  const old = append && items[at] ? sketchOf(items[at]) : "";
  const item = reworded(word, (text) => bounded(old + text));
  state.set(name, items.toSpliced(at, 1, item), exported);
}

export function declareLocal(name: string, { state, scope }: Pick<Invocation, "state" | "scope">): void {
  if (!scope.call || scope.call.locals.has(name)) return;
  scope.call.locals.set(name, state.copy());
  state.set(name, []);
}

/** `export`, `local`, `declare` and their like. */
export function declare(invocation: Invocation): boolean {
  const { name: builtin, args, state } = invocation;
  const options = new Args(args);
  if (options.has("p", "f", "F") || args.length === 0) {
    print(HOLE, invocation);
    return true;
  }
  const exported = builtin.text === "export" ? !options.has("n") : options.has("x") || undefined;
  for (const word of options.operands) {
    const [, name, value] = /^(\w+)(?:=(.*))?$/s.exec(sketchOf(word)) ?? [];
    if (name === undefined) continue;
    if (!["export", "readonly"].includes(builtin.text) && !options.has("g")) declareLocal(name, invocation);
    const transformed = builtin.text !== "export" && options.has("n", "l", "u", "A");
    const items = value === undefined ? state.items(name) : [reworded(word, () => value)];
    state.set(name, transformed ? wordsOf(HOLE) : (items ?? (options.has("a") ? [] : wordsOf(HOLE))), exported);
  }
  return true;
}

export function unset({ args, state, scope }: Invocation): boolean {
  const options = new Args(args);
  for (const { text } of options.operands) {
    if (options.has("f")) scope.functions.delete(text);
    else state.set(text.replace(/\[.*/s, ""), text.includes("[") ? wordsOf(HOLE) : []);
  }
  return true;
}

const OPTION_LETTERS = new Map(Object.entries({ e: "errexit", f: "noglob", a: "allexport", C: "noclobber" }));

export function set({ args, state }: Invocation): boolean {
  const rest = [...args];
  while (/^[-+]\w/.test(rest[0]?.text ?? "")) {
    const [sign, ...letters] = rest.shift()?.text ?? "";
    for (const letter of letters) {
      const option = letter === "o" ? rest.shift()?.text : OPTION_LETTERS.get(letter);
      if (option) state.put(optionName(option), sign === "-" ? { items: wordsOf("on") } : undefined);
    }
  }
  if (rest.length > 0) state.set(ARGUMENTS, rest.slice(rest[0]?.text === "--" ? 1 : 0));
  return true;
}

export function shopt({ args, state }: Invocation): boolean | undefined {
  const options = new Args(args);
  if (!options.has("s", "u")) return undefined;
  for (const { text } of options.operands) state.setText(optionName(text), options.has("s") ? "on" : "off");
  return true;
}

export function shift({ args: [count], state }: Invocation): boolean | undefined {
  const items = state.items(ARGUMENTS);
  const by = count ? numberOf(sketchOf(count), state) : 1;
  if (!items || by === undefined || (items.length <= by && items.some(({ known }) => !known))) {
    state.set(ARGUMENTS, wordsOf(HOLE));
    return undefined;
  }
  if (by <= items.length) state.set(ARGUMENTS, items.slice(by));
  return by <= items.length;
}

const delimiterOf = (given: string | undefined): string => (given === undefined ? "\n" : given.charAt(0) || "\0");

export function read({ args, state, scope }: Invocation): boolean | undefined {
  const options = new Args(args, "a= d= n= N= p= t= u= i=");
  const feed = options.has("u", "n", "N") ? undefined : scope.stdin;
  const input = feed?.rest ?? HOLE;
  const end = input.indexOf(delimiterOf(options.text("d")));
  const record = end < 0 ? input : input.slice(0, end);
  if (feed && (end >= 0 || isKnown(input))) feed.rest = end < 0 ? "" : input.slice(end + 1);

  const line = options.has("r") ? record : record.replace(/\\(.)/gs, "$1");
  const { separators } = new Expander(state, scope);
  const item = (text: string): Word => wordOf(text, { indirect: feed?.indirect });
  const array = options.text("a");
  const fields = (): string[] => splitFields([{ text: line, kind: "expanded" }], separators).map(plainText);
  if (array) state.set(array, fields().map(item));
  else if (options.operands.length === 0) state.set("REPLY", [item(line)]);
  const values = splitInto(options.operands.length, line, separators);
  for (const [index, { text }] of options.operands.entries()) state.set(text, [item(values[index] ?? "")]);
  return isKnown(record) ? end >= 0 : undefined;
}

/** The last value takes the rest of the line. */
function splitInto(count: number, line: string, separators: string): string[] {
  if (count > 1 && !isKnown(line)) return Array(count).fill(HOLE);
  const parts = line.split(gapPattern(separators));
  const isBlank = (gap = "x"): boolean => /^[ \t\n]+$/.test(gap);
  if (parts.at(-1) === "" && isBlank(parts.at(-2))) parts.splice(-2);
  if (parts[0] === "" && isBlank(parts[1])) parts.splice(0, 2);
  return Array.from({ length: count }, (_, at) =>
    at < count - 1 ? (parts[at * 2] ?? "") : parts.slice(at * 2).join(""),
  );
}

export function mapfile({ args, state, scope: { stdin } }: Invocation): boolean {
  const options = new Args(args, "d= n= O= s= u= C= c=");
  const delimiter = delimiterOf(options.text("d"));
  const records = recordsOf(stdin && options.only("t", "d") ? stdin.rest : HOLE, delimiter);
  const kept = options.has("t") || delimiter === "\0" ? "" : delimiter;
  const items = records.map((record) => wordOf(record + kept, { indirect: stdin?.indirect }));
  state.set(options.operands[0]?.text ?? "MAPFILE", items);
  return true;
}

/** For `let` and `getopts`: every variable that they name becomes unknown. */
export function forgetNamed({ args, state }: Invocation): undefined {
  for (const name of ["OPTARG", "OPTIND", ...args.flatMap(({ text }) => /^[a-z_]\w*/i.exec(text) ?? [])]) {
    state.setText(name, HOLE);
  }
}
