import { stripVTControlCharacters, styleText } from "node:util";
import { printableJson } from "../base/text.ts";

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

export const print = (text = ""): void => void process.stdout.write(`${text}\n`);

export const printJson = (value: unknown): void => print(printableJson(value));

/** Progress and remarks go to stderr, so that stdout can be piped. */
export const remark = (text: string): void => void process.stderr.write(`${text}\n`);

export const warn = (text: string): void => remark(`${paint("yellow", "warning:", process.stderr)} ${text}`);

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const coloured = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : stream.isTTY && TERM !== "dumb");
  return coloured ? styleText(style, text, { validateStream: false }) : text;
}

/** Rows with their columns lined up. Colour in a cell takes no room. */
export function table(rows: readonly (readonly string[])[], indent = ""): string {
  const widths = rows.reduce<number[]>(
    (widest, row) => row.map((cell, index) => Math.max(widest[index] ?? 0, widthOf(cell))),
    [],
  );
  const pad = (cell: string, index: number): string => cell + " ".repeat((widths[index] ?? 0) - widthOf(cell));
  return rows.map((row) => (indent + row.map(pad).join("  ")).trimEnd()).join("\n");
}

const widthOf = (cell: string): number => [...stripVTControlCharacters(cell)].length;

/** The text for `addHelpText("after", …)`. Every command shows at least one example. */
export const examples = (...lines: readonly string[]): string =>
  `\n${lines.length > 1 ? "Examples" : "Example"}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
