// The perl and ruby one-liners that only substitute, or only pick lines.
import { applyOperator } from "../shell/bash/arithmetic.ts";
import { matching } from "../shell/regex.ts";
import { HOLE, isKnown } from "../shell/words.ts";

const SUBSTITUTIONS = /^(?:\s*s([/|#,!])(?:\\.|(?!\1)[^\\])*\1(?:\\.|(?!\1)[^\\])*\1[gimsx]*\s*(?:;|$))+\s*$/s;
const EVALUATES = /[@$]\{\s*[[\\]|\(\?\??\{/;
const PICKS = /^\s*(?:print(?:\s+\$_)?\s+(if|unless)\b(.*?)|next\s+(if|unless)\b(.*?);\s*print)\s*;?\s*$/s;
/** A match such as `!/foo/i`, with no variable and no escape that JavaScript would read differently. */
const MATCH = /^(!?)\s*m?\/((?:\\[^a-zA-Z]|\\[bdDnsStwW]|\$(?=[/|)])|[^/\\$@])+)\/(i?)$/;
const POSITION = /^\$\.\s*(==|!=|>=?|<=?)\s*(\d+)$/;
const LONGEST_PICKING = 500;

type Condition = (line: string, number: number) => boolean;

/** Nothing but substitutions, none of which evaluates code. */
export const onlySubstitutes = (code: string): boolean => SUBSTITUTIONS.test(code) && !EVALUATES.test(code);

/** What code run with `-n` prints for an input. Undefined for code that may do anything else. */
export function linePicker(code: string): ((input: string) => string) | undefined {
  if (!isKnown(code) || code.length > LONGEST_PICKING) return undefined;
  if (onlySubstitutes(code)) return () => "";
  const [, printWhen, printTest, skipWhen, skipTest] = PICKS.exec(code) ?? [];
  const holds = conditionOf((printTest ?? skipTest ?? "").trim().replace(/^\((.*)\)$/s, "$1"));
  const wanted = printWhen === "if" || skipWhen === "unless";
  const pick = (input: string): string =>
    (input.match(/[^\n]*\n|[^\n]+/g) ?? []).filter((line, at) => holds?.(line, at + 1) === wanted).join("");
  return holds && ((input) => (isKnown(input) ? matching(() => pick(input)) : HOLE));
}

function conditionOf(text: string): Condition | undefined {
  const [, operator, limit] = POSITION.exec(text) ?? [];
  if (operator) return (_, number) => applyOperator(operator, number, Number(limit)) === 1;
  const [, not, source, flags] = MATCH.exec(text) ?? [];
  if (!source || /\(\?[^:]|\[:/.test(source)) return undefined;
  // A line comes with its newline, before which `$` matches too.
  const anchored = source.replace(/\\.|\[[^\]]*\]|\$/g, (token) => (token === "$" ? "(?=\\n?$)" : token));
  return (line) => new RegExp(anchored, flags).test(line) === !not;
}
