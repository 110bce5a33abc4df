// Reads a command's arguments as git's parse-options does.
import type { Word } from "../shell/types.ts";

interface Option {
  /** The long name, or the letter of one that has none. */
  readonly name: string;
  readonly letter?: string;
  readonly long: boolean;
  readonly takes: "nothing" | "value" | "attached";
}

export const known = (text: string): Word => ({ text, known: true });

/** As much of a word's start as is known. */
export const spelling = (word: Word): string => (word.known ? word.text : (word.prefix ?? ""));

/** A table is words such as `f,force`, `-x`, `m,message=` (takes a value) and `S,gpg-sign?` (may have one attached). */
export function optionsIn(table: string): Option[] {
  return table
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => {
      const [, dash, letter, name = "", mark] = /^(-)?(?:(.),)?(.+?)([=?])?$/.exec(word) ?? [];
      const takes = mark === "=" ? "value" : mark === "?" ? "attached" : "nothing";
      return { name, letter: dash ? name : letter, long: !dash, takes };
    });
}

export class Arguments {
  /** What is not an option, on both sides of `--`. */
  readonly operands: Word[] = [];
  /** How many operands stand before `--`, if there is one. */
  separator: number | undefined;
  /** An option is unknown or ambiguous here. Another version of git may accept it. */
  unrecognized = false;
  /** Git would print an error or its help, and do nothing. */
  stopsEarly = false;
  private readonly table: readonly Option[];
  /** In the order of last use, with one item for each use. */
  private readonly given = new Map<string, (Word | undefined)[]>();
  private readonly negated = new Set<string>();

  constructor(table: string, words: readonly Word[], endsAtOperand = false) {
    this.table = optionsIn(table);
    const rest = [...words].reverse();
    let optionsEnded = false;
    for (let word = rest.pop(); word; word = rest.pop()) {
      const text = spelling(word);
      if (word.known && text === "--" && this.separator === undefined) {
        this.separator = this.operands.length;
        optionsEnded = true;
      } else if (optionsEnded || !/^-./s.test(text)) {
        this.operands.push(word);
        optionsEnded ||= endsAtOperand;
      } else if (text === "--end-of-options") optionsEnded = true;
      else if (text.startsWith("--")) this.readLong(word, text, rest);
      else this.readBundle(word, text, rest);
    }
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.given.has(name));
  }

  /** True for `--x`, false for `--no-x`, and undefined when config decides. */
  flag(name: string): boolean | undefined {
    return this.has(name) ? true : this.negated.has(name) ? false : undefined;
  }

  count(name: string): number {
    return this.given.get(name)?.length ?? 0;
  }

  values(name: string): Word[] {
    return (this.given.get(name) ?? []).filter((value) => value !== undefined);
  }

  value(name: string): Word | undefined {
    return this.given.get(name)?.at(-1);
  }

  /** The one of these that was given last. */
  last<Name extends string>(...names: Name[]): Name | undefined {
    return [...this.given.keys()].findLast((name): name is Name => names.includes(name as Name));
  }

  /** Takes a flag as given, because a setting says so. */
  assume(name: string): void {
    this.given.set(name, [undefined]);
  }

  inForce(): Map<string, string[]> {
    return new Map([...this.given.keys()].map((name) => [name, this.values(name).map((value) => value.text)]));
  }

  private readLong(word: Word, text: string, rest: Word[]): void {
    const equals = text.indexOf("=");
    if (!word.known && equals < 0) {
      this.operands.push(word);
      return;
    }
    const spelled = text.slice(2, equals < 0 ? undefined : equals);
    const { option, negative } = this.lookUp(spelled) ?? {};
    if (!option) this.reject(spelled === "help" || spelled === "help-all");
    else if (equals >= 0 && (negative || option.takes === "nothing")) this.stopsEarly = true;
    else if (negative) {
      this.given.delete(option.name);
      this.negated.add(option.name);
    } else this.give(option, equals < 0 ? undefined : tail(word, equals + 1), rest);
  }

  private readBundle(word: Word, text: string, rest: Word[]): void {
    for (let index = 1; index < text.length; index++) {
      const option = this.table.find(({ letter }) => letter === text[index]);
      if (!option) this.reject(text[index] === "h");
      else if (option.takes === "nothing") this.give(option, undefined, rest);
      else {
        this.give(option, index + 1 < text.length || !word.known ? tail(word, index + 1) : undefined, rest);
        return;
      }
    }
    if (!word.known) this.operands.push({ text: word.text, known: false });
  }

  /** An exact name wins. Of several that a prefix fits, the first in the table is taken. */
  private lookUp(spelled: string): { option: Option; negative: boolean } | undefined {
    const long = this.table.filter((option) => option.long);
    const opposite = (name: string): string => (name.startsWith("no-") ? name.slice(3) : `no-${name}`);
    const spellings = [
      ...long.map((option) => ({ option, negative: false, name: option.name })),
      ...long.map((option) => ({ option, negative: true, name: opposite(option.name) })),
    ];
    const exact = spellings.find(({ name }) => name === spelled);
    if (exact) return exact;
    const fitting = spellings.filter(({ name }) => spelled !== "" && name.startsWith(spelled));
    if (fitting.length > 1) this.unrecognized = true;
    return fitting[0];
  }

  private give({ name, takes }: Option, attached: Word | undefined, rest: Word[]): void {
    const value = attached ?? (takes === "value" ? rest.pop() : undefined);
    if (takes === "value" && !value) this.stopsEarly = true;
    const uses = this.given.get(name) ?? [];
    uses.push(value);
    this.given.delete(name);
    this.given.set(name, uses);
  }

  private reject(asksForHelp: boolean): void {
    if (asksForHelp) this.stopsEarly = true;
    else this.unrecognized = true;
  }
}

/** A word without its first characters, which are known. */
export const tail = (word: Word, start: number): Word =>
  word.known ? { ...word, text: word.text.slice(start) } : { ...word, prefix: word.prefix?.slice(start) };
