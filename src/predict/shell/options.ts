import type { Word } from "./types.ts";
import { reworded, sketchOf, wordOf } from "./words.ts";

interface OptionSpec {
  readonly spellings: readonly string[];
  readonly name: string;
  readonly value: "none" | "required" | "attached";
}

/** A program's arguments, read as getopt reads them. */
export class Options {
  readonly operands: Word[] = [];
  /** In the order given. A flag's value is empty. */
  readonly given: { readonly name: string; readonly value: Word }[] = [];

  has(...names: string[]): boolean {
    return this.last(...names) !== undefined;
  }

  /** Which of these was given last. */
  last(...names: string[]): string | undefined {
    return this.given.findLast(({ name }) => names.includes(name))?.name;
  }

  all(name: string): Word[] {
    return this.given.filter((option) => option.name === name).map(({ value }) => value);
  }

  word(name: string): Word | undefined {
    return this.all(name).at(-1);
  }

  text(name: string): string | undefined {
    const word = this.word(name);
    return word && sketchOf(word);
  }

  /** Whether nothing but these was given. */
  only(...names: string[]): boolean {
    return this.given.every(({ name }) => names.includes(name));
  }
}

/**
 * `spec` lists options as in "r|R|recursive t|target-directory= i|in-place=?": `=` takes a value, and `=?` only an
 * attached one. An option goes by its last spelling, and one that is not listed is a flag.
 */
export function readOptions(args: readonly Word[], spec: string, { stopAtOperand = false } = {}): Options {
  const specs = spec.split(/\s+/).filter(Boolean).map(optionSpec);
  const options = new Options();
  const rest = args.toReversed();
  const add = (written: string, found: OptionSpec | undefined, attached?: Word): void => {
    const value = attached ?? (found?.value === "required" ? rest.pop() : undefined);
    options.given.push({ name: found?.name ?? written, value: value ?? wordOf("") });
  };
  for (let word = rest.pop(); word; word = rest.pop()) {
    const text = sketchOf(word);
    if (text === "--") break;
    if (text.startsWith("--")) {
      const [written = ""] = text.slice(2).split("=", 1);
      const attached = text.includes("=") ? reworded(word, () => text.slice(written.length + 3)) : undefined;
      add(written, longOption(specs, written), attached);
    } else if (text.length > 1 && text.startsWith("-")) {
      for (let index = 1; index < text.length; index++) {
        const found = specs.find(({ spellings }) => spellings.includes(text.charAt(index)));
        const takesRest = found !== undefined && found.value !== "none" && index + 1 < text.length;
        add(text.charAt(index), found, takesRest ? reworded(word, () => text.slice(index + 1)) : undefined);
        if (takesRest) break;
      }
    } else {
      options.operands.push(word);
      if (stopAtOperand) break;
    }
  }
  for (const word of rest.reverse()) options.operands.push(word);
  return options;
}

function optionSpec(text: string): OptionSpec {
  const [names = "", mark] = text.split("=");
  const spellings = names.split("|");
  const value = mark === undefined ? "none" : mark === "?" ? "attached" : "required";
  return { spellings, name: spellings.at(-1) ?? "", value };
}

function longOption(specs: readonly OptionSpec[], written: string): OptionSpec | undefined {
  const exact = specs.find(({ spellings }) => spellings.includes(written));
  const begun = specs.filter(({ spellings }) => spellings.some((name) => name.length > 1 && name.startsWith(written)));
  return exact ?? (begun.length === 1 ? begun[0] : undefined);
}
