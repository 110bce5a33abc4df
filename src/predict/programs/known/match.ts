// Finds the row of the table that fits a command.
import type { ProgramRule } from "../../../config/config.ts";
import { Args } from "../../shell/options.ts";
import { byName } from "../../shell/table.ts";
import type { ShellCommand } from "../../shell/types.ts";
import { knownStart, reworded, type Word } from "../../shell/words.ts";
import { COMPILED } from "./compiled.ts";
import type { KnownProgram, Use } from "./entry.ts";
import { JAVASCRIPT } from "./javascript.ts";
import { OTHERS } from "./others.ts";
import { PYTHON } from "./python.ts";

const KNOWN = byName<KnownProgram>({ ...JAVASCRIPT, ...PYTHON, ...COMPILED, ...OTHERS });

export interface KnownUse {
  readonly program: KnownProgram;
  readonly use: Use;
  readonly options: Args;
  /** Those after the subcommand. */
  readonly operands: readonly Word[];
}

export const isKnownProgram = (name: string): boolean => KNOWN.has(name);

/** The user's own rows come first. */
export function knownUse(command: ShellCommand, rules: readonly ProgramRule[]): KnownUse | undefined {
  const builtIn = KNOWN.get(command.program);
  const own = rules.flatMap(({ command: pattern, readOnly, writes, fixes }): [string, Use][] => {
    const [name = "", ...rest] = wordsIn(pattern);
    const use = writes || fixes ? { writes, fixes } : readOnly ? "read-only" : "opaque";
    return name.split(/[\\/]/).at(-1) === command.program ? [[rest.join(" "), use]] : [];
  });
  const found = own.length > 0 ? useOf(command.args, { ...builtIn, uses: Object.fromEntries(own) }) : undefined;
  return found ?? (builtIn && (!command.script || builtIn.byPath) ? useOf(command.args, builtIn) : undefined);
}

const wordsIn = (text = ""): string[] => text.match(/\S+/g) ?? [];
const isOption = (word: string): boolean => word.startsWith("-");
const nameOf = (option: string): string => option.replace(/^--?/, "");

function useOf(args: readonly Word[], program: KnownProgram): KnownUse | undefined {
  const patterns = Object.keys(program.uses).map((key) => ({
    key,
    words: wordsIn(key).map((word) => word.split("|")),
  }));
  const flags = patterns.flatMap(({ words }) => words.flat().filter(isOption).map(nameOf));
  const options = optionsOf(args, program, flags);
  const fitting = patterns.flatMap(({ key, words }) => {
    const count = operandsMatched(words, options);
    return count === undefined ? [] : [{ key, count, length: words.length }];
  });
  const [best] = fitting.sort((a, b) => b.length - a.length);
  const use = best && program.uses[best.key];
  if (!use) return undefined;
  // A word that is wholly unknown may be the very option that makes the program write.
  const mayHideOption =
    flags.length > 0 && options.operands.some((word) => !word.known && /^-?-?$/.test(knownStart(word)));
  const operands = options.operands.slice(best.count);
  return { program, options, operands, use: use === "read-only" && mayHideOption ? {} : use };
}

function optionsOf(args: readonly Word[], program: KnownProgram, flags: readonly string[]): Args {
  const paths = [...wordsIn(program.folder), ...wordsIn(program.outputs)].map((option) => `${option}=`);
  // A pattern's options count behind `--` too, as in `cargo fmt -- --check`. `+nightly` is no subcommand.
  const words = args.filter(({ text }) => text !== "--" && !text.startsWith("+"));
  const table = [program.values, ...paths, ...flags].join(" ");
  const withTwoDashes = (text: string): string => text.replace(/^-(?=\w[\w-])/, "--").replace(/^(-\w)=/, "$1");
  const spelled = program.singleDash ? words.map((word) => reworded(word, withTwoDashes)) : words;
  return new Args(spelled, table, { wholeNames: true });
}

/** How many operands the pattern spells out. Undefined if it does not fit. */
function operandsMatched(pattern: readonly string[][], options: Args): number | undefined {
  const isGiven = (option: string): boolean => options.has(nameOf(option)) && options.text(nameOf(option)) !== "false";
  let [position, spelled] = [0, 0];
  for (const choices of pattern) {
    const operand = options.operands[position];
    if (choices.some((choice) => (choice === "$" ? !operand : isOption(choice) && isGiven(choice)))) continue;
    if (operand?.known && choices.includes(operand.text)) spelled = position + 1;
    else if (!operand || !choices.includes("*")) return undefined;
    position++;
  }
  return spelled;
}
