import path from "node:path";
import { styleText } from "node:util";
import measure from "fast-string-truncated-width";
import { homeFolder, isWithin } from "../system/paths.ts";
import type { Env } from "../system/runtime.ts";
import { printable, printableJson } from "../system/text.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

const [CLEAR_LINE, RESET_STYLE] = ["\r\x1b[K", "\x1b[0m"];

let isShowingProgress = false;

/** One line on a terminal, which the next output replaces. */
export function progress(doing: string): void {
  if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
  process.stderr.write(
    CLEAR_LINE + paint("dim", `${printable(doing, (process.stderr.columns || 80) - 2)}…`, process.stderr),
  );
  isShowingProgress = true;
}

export function clearProgress(): void {
  if (isShowingProgress) process.stderr.write(CLEAR_LINE);
  isShowingProgress = false;
}

function writeLine(stream: NodeJS.WriteStream, text: string): void {
  clearProgress();
  stream.write(`${text}\n`);
}

export const print = (text = ""): void => writeLine(process.stdout, text);

export const printJson = (value: unknown): void => print(printableJson(value));

/** Remarks go to stderr, so that stdout can be piped. */
export const remark = (text: string): void => writeLine(process.stderr, text);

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

/** In terminal columns. */
export const widthOf = (text: string): number => measure(text).width;

/** Cuts a line to `width` columns. */
export function cutEnd(line: string, width: number): string {
  const { truncated, index } = measure(line, { limit: width, ellipsis: "…" });
  return truncated ? `${line.slice(0, index)}${line.includes("\x1b") ? RESET_STYLE : ""}…` : line;
}

/** Cuts a path to `width` columns. The end of a path says more than the start. */
export function cutStart(text: string, width: number): string {
  const { truncated, index } = measure([...text].reverse().join(""), { limit: width, ellipsis: "…" });
  return truncated ? `…${text.slice(text.length - index)}` : text;
}

/** With `~` for the home folder. */
export const fromHome = (file: string, env: Env): string =>
  isWithin(file, homeFolder(env)) ? path.join("~", path.relative(homeFolder(env), file)) : file;
