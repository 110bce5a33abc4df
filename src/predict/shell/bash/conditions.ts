// `test`, `[` and `[[`.

import { escapePattern, Pattern } from "../../../system/glob.ts";
import { type Answer, allTrue, anyTrue, not } from "../answers.ts";
import { pathOf } from "../host.ts";
import type { Invocation } from "../scope.ts";
import { HOLE, isKnown } from "../words.ts";
import { applyOperator } from "./arithmetic.ts";
import type { Expander } from "./expand.ts";
import type { TestExpression } from "./syntax.ts";

type Where = Pick<Invocation, "state" | "scope">;

const COMPARISONS = new Map(
  Object.entries({ "-eq": "==", "-ne": "!=", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">=" }),
);

const isFilled = (text: string): Answer => text.replaceAll(HOLE, "") !== "" || (isKnown(text) ? false : undefined);

export function unaryTest(operator: string, operand: string, { state, scope }: Where): Answer {
  if (operator === "-n") return isFilled(operand);
  if (operator === "-z") return not(isFilled(operand));
  const { files, sure } = scope.line.host;
  const path = isKnown(operand) ? pathOf(operand, state.cwd, files) : undefined;
  if (path === undefined || !sure || !/^-[edfLhrwxs]$/.test(operator)) return undefined;
  if (operand === "") return false;
  if (operator === "-L" || operator === "-h") return files.kindOf(path) === "link";
  const kind = files.kindOf(files.resolve(path));
  if (kind === undefined) return false;
  return { "-e": true, "-d": kind === "folder", "-f": kind === "file" }[operator];
}

/** For `=` and `!=`, `right` is a pattern. */
function binaryTest(operator: string, left: string, right: string): Answer {
  if (!isKnown(left + right)) return undefined;
  if (/^(==?|!=)$/.test(operator)) return new Pattern(right).matches(left) !== (operator === "!=");
  const numbers = [left, right.replace("\\", "")].map((text) => (/^\s*-?\d+$/.test(text) ? Number(text) : undefined));
  const value = applyOperator(COMPARISONS.get(operator) ?? "", numbers[0], numbers[1]);
  return value === undefined ? undefined : value === 1;
}

export function testArguments(args: readonly string[], where: Where): Answer {
  const [first = "", second = "", third = ""] = args;
  if (args.length <= 1) return isFilled(first);
  if (args.length === 3 && (/^(==?|!=)$/.test(second) || COMPARISONS.has(second))) {
    return binaryTest(second, first, escapePattern(third));
  }
  if (args.includes("(")) return undefined;
  for (const [connective, combine] of [["-o", anyTrue] as const, ["-a", allTrue] as const]) {
    const at = args.indexOf(connective, 1);
    if (at > 0) return combine([args.slice(0, at), args.slice(at + 1)].map((side) => testArguments(side, where)));
  }
  if (first === "!") return not(testArguments(args.slice(1), where));
  return args.length === 2 ? unaryTest(first, second, where) : undefined;
}

export function evaluateTest(node: TestExpression, expander: Expander): Answer {
  switch (node.type) {
    case "TestUnary":
      return unaryTest(node.operator, expander.text(node.operand), expander);
    case "TestBinary":
      return binaryTest(node.operator, expander.text(node.left), expander.pattern(node.right));
    case "TestLogical":
      return (node.operator === "&&" ? allTrue : anyTrue)(node.operands.map((side) => evaluateTest(side, expander)));
    case "TestNot": {
      const answer = evaluateTest(node.operand, expander);
      return node.negations.length % 2 === 1 ? not(answer) : answer;
    }
    case "TestGroup":
      return evaluateTest(node.expression, expander);
  }
}
