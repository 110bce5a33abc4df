// Reads zsh's forms of `$name` out of the parts that bash's grammar has made of them.
import type { Parameter } from "./parameters.ts";

export interface ZshParameter {
  readonly type: "ZshParameter";
  readonly read: Parameter;
}

type Part = string | { readonly type: string; readonly text?: string; readonly value?: unknown };

/** After a name, `:` and one of these letters is a modifier, so `$rev:src/a` is not what it is in bash. */
const SUFFIX = String.raw`(?:\[([^\]]*)\])?((?::[aAcehlPqQrtu]|:g?s.*)*)`;
const BARE = new RegExp(`^${SUFFIX}`, "s");
const BRACED = new RegExp(String.raw`^\$\{(=?)(\w+|@)${SUFFIX}\}$`, "s");
/** `${(f)a}`, `${~a}` and their like. */
const FLAGGED = /^\$\{[(~^=+$"]/;

/** No variable has this name, so its value is unknown. */
const NOT_MODELLED: ZshParameter = { type: "ZshParameter", read: { parameter: ":unknown" } };

const parameterOf = (parameter: string, subscript?: string, modifiers?: string, splits?: boolean): ZshParameter =>
  /[$(]/.test(subscript?.replace(/^\$\w+$/, "") ?? "")
    ? NOT_MODELLED
    : { type: "ZshParameter", read: { parameter, subscript: subscript?.replace("$", ""), modifiers, splits } };

const literalIn = (part: Part | undefined): string | undefined =>
  typeof part === "string" ? part : part?.type === "Literal" ? String(part.value) : undefined;

export function inZsh<P extends Part>(given: readonly P[]): (P | ZshParameter)[] {
  const parts = [...given];
  const result: (P | ZshParameter)[] = [];
  const putBack = (like: P, text: string): unknown =>
    text && parts.unshift((typeof like === "string" ? text : { type: "Literal", text, value: text }) as P);
  for (let part = parts.shift(); part !== undefined; part = parts.shift()) {
    const [literal, text = ""] = [literalIn(part), typeof part === "string" ? "" : part.text];
    const type = typeof part === "string" ? "" : part.type;
    // Bare text may come in several parts, as around a `[…]`.
    while (parts.length > 1 && typeof parts[0] === "string" && typeof parts[1] === "string")
      parts.splice(0, 2, (parts[0] + parts[1]) as P);
    const [flagged, flag, name = ""] = /^\$([=~^+])(\w+)/.exec(literal ?? "") ?? [];
    const [braced, splits, inBraces = "", ...suffix] = BRACED.exec(type === "ParameterExpansion" ? text : "") ?? [];
    if (flagged) {
      result.push(flag === "=" ? parameterOf(name, undefined, undefined, true) : NOT_MODELLED);
      putBack(part, literal?.slice(flagged.length) ?? "");
    } else if (braced) result.push(parameterOf(inBraces, suffix[0], suffix[1], splits === "="));
    else if (type === "ParameterExpansion" && FLAGGED.test(text)) result.push(NOT_MODELLED);
    else if (type === "SimpleExpansion") {
      const after = literalIn(parts[0]) ?? "";
      const [taken = "", subscript, modifiers] = BARE.exec(after) ?? [];
      const isOpen = (after.startsWith("[") && subscript === undefined) || (text === "$#" && /^\w/.test(after));
      result.push(isOpen ? NOT_MODELLED : parameterOf(text.slice(1), subscript, modifiers));
      if (taken || isOpen) putBack(parts.shift() as P, isOpen ? "" : after.slice(taken.length));
    } else result.push(part as P);
  }
  return result;
}
