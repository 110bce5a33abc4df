import { LIMITS } from "../limits.ts";
import { HOLE } from "../words.ts";

const SEQUENCE = /^(?:(-?\d+)\.\.(-?\d+)|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?(\d+))?$/;

/** Brace expansion over a word's parts. Only strings, which are unquoted text, can hold braces. */
export function expandBraces<Other>(atoms: readonly (string | Other)[]): (string | Other)[][] {
  type Atoms = (string | Other)[];
  const done: Atoms[] = [];
  const split = atoms.flatMap((atom): Atoms => (typeof atom === "string" ? atom.split(/([{},])/) : [atom]));
  const pending = [split.filter((atom) => atom !== "")];
  let budget = LIMITS.words * 100;
  for (let word = pending.pop(); word; word = pending.pop()) {
    const group = firstGroup(word);
    if (!group) {
      done.push(word);
      continue;
    }
    budget -= group.choices.length * word.length;
    if (budget < 0 || done.length + pending.length + group.choices.length > LIMITS.words) {
      return [[...split.slice(0, split.indexOf("{")), HOLE]];
    }
    const [before, after] = [word.slice(0, group.open), word.slice(group.close + 1)];
    for (const choice of group.choices.reverse()) pending.push([...before, ...choice, ...after]);
  }
  return done;
}

interface Group<Atom> {
  readonly open: number;
  readonly close: number;
  readonly choices: Atom[][];
}

function firstGroup<Other>(atoms: readonly (string | Other)[]): Group<string | Other> | undefined {
  const opened: number[][] = [];
  let first: Group<string | Other> | undefined;
  for (const [index, atom] of atoms.entries()) {
    if (atom === "{") opened.push([index]);
    if (atom === ",") opened.at(-1)?.push(index);
    const marks = atom === "}" ? opened.pop() : undefined;
    const open = marks?.[0];
    if (!marks || open === undefined || (first && first.open < open)) continue;
    const listed = marks.map((mark, at) => atoms.slice(mark + 1, marks[at + 1] ?? index));
    const choices = marks.length > 1 ? listed : index === open + 2 ? sequence(atoms[open + 1]) : undefined;
    if (choices) first = { open, close: index, choices };
  }
  return first;
}

function sequence(inside: unknown): string[][] | undefined {
  const [match, from, to, fromLetter, toLetter, by] = (typeof inside === "string" && SEQUENCE.exec(inside)) || [];
  if (!match) return undefined;
  const [start, end] = [fromLetter?.charCodeAt(0) ?? Number(from), toLetter?.charCodeAt(0) ?? Number(to)];
  const step = (Number(by) || 1) * (end < start ? -1 : 1);
  const length = Math.floor((end - start) / step) + 1;
  if (!(length <= LIMITS.words)) return [[HOLE]];
  const width = /(^|\.\.)-?0\d/.test(`${from}..${to}`) ? Math.max(from?.length ?? 0, to?.length ?? 0) : 0;
  const padded = (value: number): string =>
    value < 0 ? `-${String(-value).padStart(width - 1, "0")}` : String(value).padStart(width, "0");
  return Array.from({ length }, (_, index) => [(fromLetter ? String.fromCharCode : padded)(start + index * step)]);
}
