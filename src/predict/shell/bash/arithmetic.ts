import type { ShellState } from "../state.ts";
import { HOLE } from "../words.ts";
import type { ArithmeticExpression, Script, WordPart } from "./syntax.ts";

interface Operands {
  readonly state: ShellState;
  partsText(parts: readonly WordPart[]): string;
  substitute(script: Script | undefined): string;
}

const OPERATORS: Readonly<Record<string, (a: number, b: number) => number | boolean>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => Math.trunc(a / b),
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
  "<": (a, b) => a < b,
  ">": (a, b) => a > b,
  "<=": (a, b) => a <= b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "&&": (a, b) => a !== 0 && b !== 0,
  "||": (a, b) => a !== 0 || b !== 0,
  ",": (_, b) => b,
};

export function applyOperator(operator: string, a: number | undefined, b: number | undefined): number | undefined {
  const value = a === undefined || b === undefined ? undefined : Number(OPERATORS[operator]?.(a, b));
  return Number.isSafeInteger(value) ? value : undefined;
}

/** A number, or the name of a variable that holds one. */
export function numberOf(text: string, state: ShellState): number | undefined {
  const name = /^\s*\$?([a-z_]\w*)\s*$/i.exec(text)?.[1];
  const digits = (name === undefined ? text : (state.text(name) ?? HOLE)).trim();
  if (/^0[0-7]+$/.test(digits)) return Number.parseInt(digits, 8);
  return /^(-?\d{0,15}|0x[\da-f]{1,12})$/i.test(digits) ? Number(digits) : undefined;
}

export function calculate(node: ArithmeticExpression | undefined, operands: Operands): number | undefined {
  const { state } = operands;
  const of = (inner: ArithmeticExpression): number | undefined => calculate(inner, operands);
  const store = (target: ArithmeticExpression, value: number | undefined): number | undefined => {
    const name = target.type === "ArithmeticWord" ? /^\w+/.exec(target.value)?.[0] : undefined;
    if (name) state.setText(name, String(value ?? HOLE));
    return value;
  };
  switch (node?.type) {
    case undefined:
      return undefined;
    case "ArithmeticWord":
      return numberOf(node.parts ? operands.partsText(node.parts) : node.value, state);
    case "ArithmeticCommandExpansion":
      return numberOf(operands.substitute(node.script), state);
    case "ArithmeticGroup":
      return of(node.expression);
    case "ArithmeticTernary": {
      const [test, consequent, alternate] = [node.test, node.consequent, node.alternate].map(of);
      return test === undefined ? undefined : test ? consequent : alternate;
    }
    case "ArithmeticUnary": {
      const value = of(node.operand);
      if (node.operator.length === 1) return applyOperator(node.operator === "!" ? "==" : node.operator, 0, value);
      const stepped = store(node.operand, applyOperator(node.operator.charAt(0), value, 1));
      return node.prefix ? stepped : value;
    }
    case "ArithmeticBinary": {
      const { operator, left, right } = node;
      if (operator === "=") return store(left, of(right));
      const assigns = operator.endsWith("=") && !(operator in OPERATORS);
      const value = applyOperator(assigns ? operator.slice(0, -1) : operator, of(left), of(right));
      return assigns ? store(left, value) : value;
    }
  }
}
