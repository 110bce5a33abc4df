// Reads a sed script, and runs the common ones.
import { matching, regexOf, regexSource, type Syntax } from "../shell/regex.ts";
import { HOLE, isKnown, REVISIONS, recordsOf } from "../shell/words.ts";

interface Instruction {
  readonly from?: string;
  readonly to?: string;
  readonly negated: boolean;
  readonly verb: string;
  /** For `s` the pattern, the replacement and the flags. Otherwise the text after the verb. */
  readonly args: readonly string[];
}

const ADDRESS = String.raw`[\d$~+\uffff]+|/(?:\\.|[^/\\\n])*/I?`;
const HEAD = new RegExp(String.raw`[\s;]*(?:(${ADDRESS})(?:\s*,\s*(${ADDRESS}))?)?\s*(!?)\s*(\S?)`, "y");
const DELIMITED = /(.)((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1([^;}\n]*)/sy;
const TO_LINE_END = /(?:\\.|[^\\\n])*/sy;
const TO_SEMICOLON = /[^;}\n]*/y;

/** Undefined for a script that cannot be read. */
export function parseSed(script: string): Instruction[] | undefined {
  const instructions: Instruction[] = [];
  let at = 0;
  const take = (pattern: RegExp): string[] | undefined => {
    const sticky = new RegExp(pattern);
    sticky.lastIndex = at;
    const match = sticky.exec(script);
    at += match?.[0].length ?? 0;
    return match ?? undefined;
  };
  for (;;) {
    const [, from, to, bang, verb = ""] = take(HEAD) ?? [];
    if (verb === "") return from === undefined ? instructions : undefined;
    if (!/[sy{}aicrRwWe#:btTqQlL=dDgGhHnNpPxzF]/.test(verb)) return undefined;
    const rest = "aicrRwWe#".includes(verb) ? TO_LINE_END : TO_SEMICOLON;
    const args = "sy".includes(verb) ? delimited(take(DELIMITED)) : "{}".includes(verb) ? [] : take(rest);
    if (!args) return undefined;
    instructions.push({ from, to, negated: bang === "!", verb, args });
  }
}

function delimited(match: string[] | undefined): string[] | undefined {
  const [, delimiter = "", pattern = "", replacement = "", flags = ""] = match ?? [];
  return match && [pattern.replaceAll(`\\${delimiter}`, `[${delimiter}]`), replacement, flags.trim()];
}

/** Whether the script writes files of its own or runs commands. */
export const actsOutside = (script: readonly Instruction[]): boolean =>
  script.some(({ verb, args }) => "wWe".includes(verb) || (verb === "s" && /[we]/.test(args[2] ?? "")));

export function runSed(script: readonly Instruction[], input: string, syntax: Syntax, quiet: boolean): string {
  const onlyPicks = script.every(({ verb }) => "dpq".includes(verb));
  if (!isKnown(input)) return onlyPicks && input.trimEnd() === REVISIONS ? input : HOLE;
  if (script.some(({ verb }) => !"sdpqaic#".includes(verb))) return HOLE;
  return matching(() => {
    const lines = recordsOf(input);
    const steps = script.map((step) => ({
      ...step,
      applies: addressTest(step, lines.length, syntax),
      substitute: step.verb === "s" ? substitution(step.args, syntax) : undefined,
    }));
    const output: string[] = [];
    for (const [index, original] of lines.entries()) {
      let [line, shown, stop] = [original, !quiet, false];
      const appended: string[] = [];
      for (const { verb, args, to, applies, substitute } of steps) {
        if (!applies(line, index + 1)) continue;
        const changed = substitute?.(line);
        line = changed ?? line;
        if (verb === "p" || (changed !== undefined && args[2]?.includes("p"))) output.push(line);
        if ("aic".includes(verb))
          (verb === "a" ? appended : output).push(verb === "c" && to ? HOLE : insertedText(args));
        stop ||= verb === "q";
        shown &&= verb !== "d" && verb !== "c";
        if ("dcq".includes(verb)) break;
      }
      output.push(...(shown ? [line] : []), ...appended);
      if (stop) break;
      if (index === lines.length - 1 && shown && appended.length === 0 && !input.endsWith("\n"))
        return output.join("\n");
    }
    return output.map((line) => `${line}\n`).join("");
  });
}

const unescapedChar = (char: string): string => (char === "n" ? "\n" : char === "t" ? "\t" : char);

const insertedText = ([text = ""]: readonly string[]): string =>
  text.replace(/^\s*(\\\n?)?/, "").replace(/\\(.)/gs, (_, char) => unescapedChar(char));

type LineTest = (line: string, number: number) => boolean;

function addressTest({ from, to, negated }: Instruction, lastLine: number, syntax: Syntax): LineTest {
  const testOf = (address: string, orLater: boolean): LineTest => {
    const wanted = address === "$" ? lastLine : /^[1-9]\d*$/.test(address) ? Number(address) : undefined;
    if (wanted !== undefined) return (_, number) => (orLater ? number >= wanted : number === wanted);
    const pattern = /^\/(.+)\/I?$/s.exec(address)?.[1] ?? HOLE;
    const regex = regexOf(regexSource(pattern, syntax), address.endsWith("I") ? "i" : "");
    return (line) => regex.test(line);
  };
  if (from === undefined) return () => !negated;
  const [starts, ends] = [testOf(from, false), to === undefined ? undefined : testOf(to, true)];
  let inside = false;
  return (line, number) => {
    const hit = inside || starts(line, number);
    // A pattern cannot end a range on the line that began it.
    inside = hit && ends !== undefined && ((!inside && to?.startsWith("/")) || !ends(line, number));
    return hit !== negated;
  };
}

/** The function returned gives undefined for a line with no match. */
function substitution(
  [pattern, replacement = "", flags = ""]: readonly string[],
  syntax: Syntax,
): (line: string) => string | undefined {
  const followed = /^[gpiI]*$/.test(flags) && !/\\[LUluEx]/.test(replacement);
  const source = followed && pattern ? regexSource(pattern, syntax) : HOLE;
  const regex = regexOf(source, (flags.includes("g") ? "g" : "") + (/i/i.test(flags) ? "i" : ""));
  const template = replacement.replace(/\\(.)|[&$]/gs, (all, char?: string) => {
    if (all === "&" || char === "0") return "$&";
    return all.endsWith("$") ? "$$" : /\d/.test(char ?? "") ? `$0${char}` : unescapedChar(char ?? "");
  });
  return (line) => (line.search(regex) < 0 ? undefined : line.replace(regex, template));
}
