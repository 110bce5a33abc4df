// The awk programs that pick lines and file names: simple conditions, and one field to print.
import { applyOperator } from "../shell/bash/arithmetic.ts";
import { matching, regexOf, regexSource } from "../shell/regex.ts";
import { HOLE, isKnown, joinRecords, recordsOf } from "../shell/words.ts";

const PROGRAM = /^\s*(.*?)\s*(?:\{\s*print(?:\s+\$(\d+|NF))?\s*;?\s*\})?\s*$/s;
const MATCH = /^(?:(!?)|\$(\d+|NF)\s*(!?)~)\s*\/((?:\\.|[^/\\])+)\/$/;
const EQUALITY = /^\$(\d+|NF)\s*([=!])=\s*"([^"\\]*)"$/;
const POSITION = /^NR\s*(==|!=|>=?|<=?)\s*(\d+)$/;
const LONGEST_PROGRAM = 500;

type FieldOf = (field: string) => string;
type Condition = (fieldOf: FieldOf, number: number) => boolean;

/** A `HOLE` for any other program. */
export function runAwk(program: string, separator: string | undefined, input: string): string {
  const isPlain = isKnown(program + input + separator) && (separator ?? " ").length === 1;
  if (!isPlain || program.trim() === "" || program.length > LONGEST_PROGRAM) return HOLE;
  const [, pattern = "", printed = "0"] = PROGRAM.exec(program) ?? [];
  return matching(() => {
    const conditions = pattern.split("&&").map((text) => conditionOf(text.trim()));
    if (conditions.includes(undefined)) return HOLE;
    const holds: Condition = (...line) => conditions.every((condition) => condition?.(...line));
    const lines = recordsOf(input).map((line) => fieldsOf(line, separator));
    return joinRecords(lines.filter((fieldOf, at) => holds(fieldOf, at + 1)).map((fieldOf) => fieldOf(printed)));
  });
}

function fieldsOf(line: string, separator: string | undefined): FieldOf {
  const fields = separator && separator !== " " ? line.split(separator) : line.trim().split(/\s+/);
  return (field) => (field === "0" ? line : (fields.at(field === "NF" ? -1 : Number(field) - 1) ?? ""));
}

function conditionOf(text: string): Condition | undefined {
  if (text === "" || text === "1") return () => true;
  const [, not, matched = "0", notField, source] = MATCH.exec(text) ?? [];
  const regex = source && regexOf(regexSource(source, "extended"));
  if (regex) return (fieldOf) => regex.test(fieldOf(matched)) === !(not || notField);
  const [, compared, sign, value] = EQUALITY.exec(text) ?? [];
  if (compared) return (fieldOf) => (fieldOf(compared) === value) === (sign === "=");
  const [, operator, limit] = POSITION.exec(text) ?? [];
  return operator ? (_, number) => applyOperator(operator, number, Number(limit)) === 1 : undefined;
}
