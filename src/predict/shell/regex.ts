// POSIX regular expressions, as JavaScript's.
import vm from "node:vm";
import { bracketSource } from "../../system/glob.ts";
import { HOLE, isKnown } from "./words.ts";

const LONGEST_MATCHING_MS = 500;
const TOKEN = /\\.|\[\^?\]?(?:\[:\w+:\]|[^\]]){0,200}\]|./gsu;

export type Syntax = "basic" | "extended" | "fixed";

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export function regexSource(pattern: string, syntax: Syntax): string {
  if (syntax === "fixed") return literal(pattern);
  return pattern.replace(TOKEN, (token, at: number) => {
    if (/^\[./s.test(token)) {
      const negated = token.startsWith("[^");
      const inside = token.slice(negated ? 2 : 1, -1).replace(/\\[nt]/g, (pair) => (pair === "\\n" ? "\n" : "\t"));
      return `[${negated ? "^" : ""}${bracketSource(inside.replaceAll("\\", "\\\\"))}]`;
    }
    const char = token.slice(token.startsWith("\\") ? 1 : 0);
    if ("(){}|+?".includes(char)) return (char === token) === (syntax === "extended") ? char : literal(char);
    if (token === "\\<" || token === "\\>") return "\\b";
    if (char !== token) return /[wWsSbBnrt1-9]/.test(char) ? token : literal(char);
    const anchors = (char === "^" && at === 0) || (char === "$" && at === pattern.length - 1);
    const nearGroup =
      /^\\[)|]/.test(pattern.slice(at + 1, at + 3)) || /\\[(|]$/.test(pattern.slice(Math.max(0, at - 2), at));
    return char === "]" || (syntax === "basic" && "^$".includes(char) && !anchors && !nearGroup) ? literal(char) : char;
  });
}

/** Throws on a pattern that is unknown or that JavaScript cannot read. */
export function regexOf(source: string, flags = ""): RegExp {
  if (!isKnown(source)) throw new SyntaxError("the pattern is not known");
  return new RegExp(source, `su${flags}`);
}

/** Runs code that uses the line's own regular expressions. If one is invalid or too slow, the result is a `HOLE`. */
export function matching(compute: () => string): string {
  try {
    return vm.runInNewContext("compute()", { compute }, { timeout: LONGEST_MATCHING_MS });
  } catch {
    return HOLE;
  }
}
