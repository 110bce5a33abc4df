// Filters over known text, so that `… | head -1 | xargs rm` has a known target.
import { unique } from "../../system/collections.ts";
import { Args } from "../shell/options.ts";
import { unescaped } from "../shell/printing.ts";
import { HOLE, isKnown, joinRecords, recordsOf, reworded, sketchOf } from "../shell/words.ts";
import { writeTo } from "./files/write.ts";
import type { Program, Programs } from "./run.ts";

/** For filters that only pick and order lines. Partly known text passes whole, since the filter may keep any of it. */
const picked = (text: string, pick: (lines: string[]) => string[]): string =>
  isKnown(text) ? joinRecords(pick(recordsOf(text))) : text;

const cat: Program = (run) => {
  const options = run.options();
  const paths = options.operands.map((word) => run.pathOf(word));
  const succeeds = paths.every((path) => path !== undefined && run.disk.kindOf(path) === "file") || undefined;
  if (run.command.args.length === 0) return { succeeds, stdout: run.stdin };
  return options.only("u") ? { succeeds, output: () => run.input(options.operands) } : {};
};

const headOrTail: Program = (run) => {
  const args = run.command.args.map((word, at) =>
    at > 0 ? word : reworded(word, (text) => text.replace(/^-(?=\d)/, "-n")),
  );
  const options = new Args(args, "n,lines= c,bytes=");
  const [, sign, digits] = /^([-+]?)(\d+)$/.exec(options.text("lines") ?? "10") ?? [];
  if (!digits || !options.only("lines") || options.operands.length > 1) return {};
  const count = Number(digits);
  const pick = (lines: string[]): string[] => {
    const allBut = Math.max(0, lines.length - count);
    if (run.command.program.endsWith("head")) return lines.slice(0, sign === "-" ? allBut : count);
    return lines.slice(sign === "+" ? Math.max(0, count - 1) : allBut);
  };
  return { output: () => picked(run.input(options.operands), pick) };
};

const sort: Program = (run) => {
  const options = run.options("o,output= k,key= t,field-separator= S= T= r,reverse u,unique compress-program=");
  if (options.has("compress-program")) return run.opaque();
  const order = (lines: string[]): string[] => {
    const sorted = (options.has("unique") ? unique(lines) : lines).sort();
    return options.has("reverse") ? sorted.reverse() : sorted;
  };
  const output = (): string =>
    options.only("output", "reverse", "unique") ? picked(run.input(options.operands), order) : HOLE;
  const target = options.value("output");
  if (!target) return { output };
  const path = run.pathOf(target);
  const inPlace = path !== undefined && options.operands.some((word) => run.pathOf(word) === path);
  // Sorting a file onto itself loses none of its lines.
  if (inPlace) run.disk.edit(path);
  else writeTo(run, target, output());
  return { stdout: "" };
};

const uniq: Program = (run) => {
  const options = run.options("f,skip-fields= s,skip-chars= w,check-chars=");
  const [source, target] = options.operands;
  const single = (lines: string[]): string[] => lines.filter((line, at) => line !== lines[at - 1]);
  const output = (): string => (options.only() ? picked(run.input(source ? [source] : []), single) : HOLE);
  if (target) writeTo(run, target, output());
  return target ? {} : { output };
};

const overKnown = (text: string, change: (text: string) => string): string => (isKnown(text) ? change(text) : HOLE);

const cut: Program = (run) => {
  const options = run.options("d,delimiter= f,fields= c,b,characters=");
  const list = options.text("fields") ?? options.text("characters") ?? "";
  const delimiter = options.has("fields") ? (options.text("delimiter") ?? "\t") : "";
  if (!/^[\d,-]+$/.test(list) || !isKnown(delimiter) || !options.only("delimiter", "fields", "characters")) return {};
  const ranges = list.split(",").map((range) => range.split("-"));
  const wanted = (_: string, at: number): boolean =>
    ranges.some(([from, to = from]) => at + 1 >= Number(from) && (to === "" || at + 1 <= Number(to)));
  const cutLine = (line: string): string =>
    line.includes(delimiter) ? line.split(delimiter).filter(wanted).join(delimiter) : line;
  return { output: () => overKnown(run.input(options.operands), (text) => joinRecords(recordsOf(text).map(cutLine))) };
};

const tr: Program = (run) => {
  const options = run.options("d,delete");
  const [from = "", to = ""] = options.operands.map((word) => unescaped(sketchOf(word)));
  if (!options.only("delete") || /.-.|\[/s.test(from) || /.-.|\[/s.test(to) || !isKnown(from + to)) return {};
  const swap = (char: string): string =>
    from.includes(char) ? to.charAt(Math.min(from.lastIndexOf(char), to.length - 1)) : char;
  return { output: () => run.stdin.replace(/./gs, swap) };
};

const wc: Program = (run) => {
  const counts = run.command.args.length === 1 && run.command.args[0]?.text === "-l";
  return counts ? { output: () => overKnown(run.stdin, (text) => `${text.split("\n").length - 1}\n`) } : {};
};

const tac: Program = (run) => {
  const options = run.options();
  return options.only() ? { output: () => picked(run.input(options.operands), (lines) => lines.reverse()) } : {};
};

export const FILTERS: Programs = { cat, sort, uniq, cut, tr, wc, tac, "head tail": headOrTail };
