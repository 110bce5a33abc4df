// The one reader of command-line options, in getopt's dialect and in that of git's parse-options.
import { knownStart, sketchOf, tail, type Word, wordOf } from "./words.ts";

interface OptionSpec {
  readonly spellings: readonly string[];
  readonly name: string;
  readonly takes: "nothing" | "value" | "attached";
}

export interface ArgsStyle {
  /** The options end at the first operand, since the rest is another command. */
  readonly stopAtOperand?: boolean;
  /** `--no-x` takes back `--x`, and an option that is not listed is not taken for a flag. */
  readonly git?: boolean;
  /** A long option is never shortened, for a table that lists only a few of a program's options. */
  readonly wholeNames?: boolean;
}

/**
 * A table of options is words such as `r,R,recursive`, `m,message=` (takes a value) and `S,gpg-sign?` (may have one
 * attached). A single letter is a short option. An option goes by its last spelling.
 */
export const optionsIn = (table: string): OptionSpec[] =>
  (table.match(/\S+/g) ?? []).map((word) => {
    const spellings = word.replace(/[=?]$/, "").split(",");
    const takes = word.endsWith("=") ? "value" : word.endsWith("?") ? "attached" : "nothing";
    return { spellings, name: spellings.at(-1) ?? "", takes };
  });

export class Args {
  /** The arguments as they were given. */
  readonly words: readonly Word[];
  /** What is not an option, on both sides of `--`. */
  readonly operands: Word[] = [];
  /** The options in force, in the order given. */
  given: { readonly name: string; readonly value?: Word }[] = [];
  /** How many operands stand before `--`, if there is one. */
  separator: number | undefined;
  /** An option is not in the table, or is ambiguous. Another version of the program may accept it. */
  unrecognized = false;
  /** Git would print an error or its help, and do nothing. */
  stopsEarly = false;
  readonly negated = new Set<string>();
  private readonly specs: readonly OptionSpec[];
  private readonly isGit: boolean;
  private readonly wholeNames: boolean;
  /** The words not read yet, last first. */
  private readonly rest: Word[];

  constructor(
    words: readonly Word[],
    table = "",
    { stopAtOperand = false, git = false, wholeNames = false }: ArgsStyle = {},
  ) {
    this.wholeNames = wholeNames;
    this.words = words;
    this.specs = optionsIn(table);
    this.isGit = git;
    this.rest = words.toReversed();
    let ended = false;
    for (let word = this.rest.pop(); word; word = this.rest.pop()) {
      const text = git ? knownStart(word) : sketchOf(word);
      if (word.known && text === "--" && this.separator === undefined && !(stopAtOperand && this.operands.length > 0)) {
        this.separator = this.operands.length;
        ended = true;
      } else if (ended || !/^-./s.test(text) || (git && !word.known && /^--[^=]*$/.test(text))) {
        this.operands.push(word);
        ended ||= stopAtOperand;
      } else if (git && text === "--end-of-options") ended = true;
      else if (text.startsWith("--")) this.readLong(word, text);
      else this.readBundle(word, text);
    }
  }

  has(...names: string[]): boolean {
    return this.last(...names) !== undefined;
  }

  /** Which of these was given last. */
  last<Name extends string>(...names: Name[]): Name | undefined {
    return this.given.findLast(({ name }) => names.includes(name as Name))?.name as Name | undefined;
  }

  /** Whether nothing but these was given. */
  only(...names: string[]): boolean {
    return this.given.every(({ name }) => names.includes(name));
  }

  /** True for `--x`, false for `--no-x`, and undefined when config decides. */
  flag(name: string): boolean | undefined {
    return this.has(name) ? true : this.negated.has(name) ? false : undefined;
  }

  count(name: string): number {
    return this.given.filter((option) => option.name === name).length;
  }

  values(name: string): Word[] {
    return this.given.flatMap((option) => (option.name === name && option.value) || []);
  }

  value(name: string): Word | undefined {
    return this.given.findLast((option) => option.name === name)?.value;
  }

  /** The last value, with a `HOLE` for each unknown part. It is empty for an option that was given without one. */
  text(name: string): string | undefined {
    return this.has(name) ? sketchOf(this.value(name) ?? wordOf("")) : undefined;
  }

  /** Takes a flag as given, because a setting says so. */
  assume(name: string): void {
    this.given.push({ name });
  }

  /** Each option's values, in the order of the options' last use. */
  inForce(): Map<string, string[]> {
    const names = [...new Set(this.given.map(({ name }) => name).reverse())].reverse();
    return new Map(names.map((name) => [name, this.values(name).map(({ text }) => text)]));
  }

  private readLong(word: Word, text: string): void {
    const [spelled = ""] = text.slice(2).split("=", 1);
    const attached = text.includes("=") ? tail(word, spelled.length + 3) : undefined;
    const { option, negative } = this.lookUp(spelled) ?? {};
    if (!option) this.unlisted(spelled, attached);
    else if (this.isGit && attached && (negative || option.takes === "nothing")) this.stopsEarly = true;
    else if (negative) {
      this.given = this.given.filter(({ name }) => name !== option.name);
      this.negated.add(option.name);
    } else this.give(option, attached);
  }

  private readBundle(word: Word, text: string): void {
    for (let index = 1; index < text.length; index++) {
      const option = this.specs.find(({ spellings }) => spellings.includes(text.charAt(index)));
      const takesRest = option && option.takes !== "nothing" && (index + 1 < text.length || !word.known);
      if (option) this.give(option, takesRest ? tail(word, index + 1) : undefined);
      else this.unlisted(text.charAt(index));
      if (takesRest) return;
    }
    if (this.isGit && !word.known) this.operands.push({ text: word.text, known: false });
  }

  /** A long option may be shortened. Where several fit, git's dialect takes the first, and getopt's takes none. */
  private lookUp(spelled: string): { option: OptionSpec; negative?: boolean } | undefined {
    const long = this.specs.flatMap((option) =>
      option.spellings.filter((name) => name.length > 1).map((name) => ({ option, name })),
    );
    const opposite = (name: string): string => (name.startsWith("no-") ? name.slice(3) : `no-${name}`);
    const negatives = this.isGit
      ? long.map(({ option, name }) => ({ option, name: opposite(name), negative: true }))
      : [];
    const fitting = [...long, ...negatives].filter(({ name }) => spelled !== "" && name.startsWith(spelled));
    const exact = fitting.find(({ name }) => name === spelled);
    if (this.wholeNames) return exact;
    if (exact || fitting.every(({ option }) => option === fitting[0]?.option)) return exact ?? fitting[0];
    this.unrecognized = true;
    return this.isGit ? fitting[0] : undefined;
  }

  private give({ name, takes }: OptionSpec, attached: Word | undefined): void {
    const value = attached ?? (takes === "value" ? this.rest.pop() : undefined);
    const isMissing = takes === "value" && !value;
    this.stopsEarly ||= isMissing;
    this.given.push({ name, value: isMissing && !this.isGit ? wordOf("") : value });
  }

  private unlisted(name: string, value?: Word): void {
    if (!this.isGit) this.given.push({ name, value });
    if (/^(h|help|help-all)$/.test(name)) this.stopsEarly = true;
    else this.unrecognized = true;
  }
}
