// xargs and parallel: one command, run over a list of items.
import path from "node:path";
import { shellWord } from "../../../system/text.ts";
import { allTrue } from "../answers.ts";
import { LIMITS } from "../limits.ts";
import { Args } from "../options.ts";
import { unescaped } from "../printing.ts";
import type { Invocation } from "../scope.ts";
import { ending, type Flow, successOf } from "../state.ts";
import { HOLE, isKnown, recordsOf, sketchOf, type Word, wordOf, wordsOf } from "../words.ts";
import { inNewShell, joined, startWith, textOf, type Wrapper } from "./wrapper.ts";

const SHARED = "0,null a,arg-file= d,delimiter= n,max-args= L,max-lines= I= P,max-procs= r,no-run-if-empty";

/** Splits at blanks, minding quotes and backslashes. */
export const splitItems = (text: string): string[] =>
  (text.match(/(?:"[^"\n]*"|'[^'\n]*'|\\.|\S)+/gs) ?? []).map(unquoted);

const unquoted = (item: string): string => item.replace(/"([^"]*)"|'([^']*)'|\\(.)/gs, "$1$2$3");

function inputOf(options: Args, { state, scope }: Invocation): string {
  const file = options.value("arg-file");
  return file ? textOf(file, state, scope) : (scope.stdin?.rest ?? "");
}

const delimiterOf = (options: Args): string | undefined =>
  options.has("null") ? "\0" : options.has("delimiter") ? unescaped(options.text("delimiter") ?? "") : undefined;

function batches<T>(items: readonly T[], size: number): T[][] {
  const step = size >= 1 ? size : items.length;
  return Array.from({ length: Math.ceil(items.length / step) || 0 }, (_, at) =>
    items.slice(at * step, (at + 1) * step),
  );
}

const allOf = (flows: readonly Flow[], { state }: Invocation): Flow => ending(state, allTrue(flows.map(successOf)));

export const xargs: Wrapper = (invocation, start) => {
  const spec = `${SHARED} i,replace? J= l? E= e,eof? s,max-chars= R= S= process-slot-var=`;
  const options = new Args(invocation.args, spec, { stopAtOperand: true });
  const template = options.operands.length > 0 ? options.operands : wordsOf("echo");
  const input = inputOf(options, invocation);
  const delimiter = delimiterOf(options);
  const mark = options.text("I") ?? (options.has("replace") ? options.text("replace") || "{}" : undefined);
  const source = `the output of ${invocation.scope.stdin?.source ?? "a file"}`;
  const item = (text: string): Word => wordOf(text, { source, indirect: true });
  const lines = (): string[] => recordsOf(input).filter((line) => line.trim() !== "");

  const filled = (marker: string): Word[][] => {
    const items = delimiter ? recordsOf(input, delimiter) : lines().map((line) => unquoted(line.trimStart()));
    return (items.length > LIMITS.turns ? [HOLE] : items).map((text) =>
      template.map((word) => (sketchOf(word).includes(marker) ? item(sketchOf(word).split(marker).join(text)) : word)),
    );
  };
  const appended = (): Word[][] => {
    const items = delimiter ? recordsOf(input, delimiter) : splitItems(input);
    const perRun = Number(options.text("max-lines") ?? (options.has("l") ? options.text("l") || 1 : 0));
    const groups =
      perRun > 0 && !delimiter
        ? batches(lines(), perRun).map((group) => group.flatMap(splitItems))
        : batches(items, perRun || Number(options.text("max-args")));
    if (groups.length === 0 && !options.has("no-run-if-empty")) groups.push([]);
    const slot = template.findIndex(({ text }) => text === options.text("J"));
    const [before, after] = slot < 0 ? [template, []] : [template.slice(0, slot), template.slice(slot + 1)];
    return (groups.length > LIMITS.turns ? [items] : groups).map((group) => [...before, ...group.map(item), ...after]);
  };

  const unfed = { ...invocation, scope: { ...invocation.scope, stdin: undefined } };
  const runs = (mark ? filled(mark) : appended()).map((argv) => startWith(argv, unfed, start));
  return allOf(runs, invocation);
};

const withoutExtension = (name: string): string => name.replace(/\.[^./]*$/, "");

const REPLACEMENTS = new Map<string, (item: string) => string>([
  ["{}", (item) => item],
  ["{.}", withoutExtension],
  ["{/}", path.posix.basename],
  ["{//}", path.posix.dirname],
  ["{/.}", (item) => withoutExtension(path.posix.basename(item))],
]);

export const parallel: Wrapper = (invocation) => {
  const spec = `${SHARED} j,jobs= N= S,sshlogin= C,colsep= halt= timeout= delay= joblog= results= retries= dry-run`;
  const options = new Args(invocation.args, spec, { stopAtOperand: true });
  if (options.has("dry-run")) return ending(invocation.state, true);
  const isDivider = ({ text }: Word): boolean => /^::::?\+?$/.test(text);
  const divider = options.operands.findIndex(isDivider);
  const template = joined(divider < 0 ? options.operands : options.operands.slice(0, divider));
  const listed = divider < 0 ? undefined : options.operands.slice(divider + 1);
  const simple = !listed || (options.operands[divider]?.text === ":::" && !listed.some(isDivider));
  const items = listed?.map(sketchOf) ?? recordsOf(inputOf(options, invocation), delimiterOf(options));

  const lineFor = (item: string): string => {
    // The item is passed as `$1` and not pasted into the text, so that its word stays marked as `indirect`.
    const filled = template.replaceAll(options.text("I") ?? "{}", "{}").replace(/\{[./\d]*\}/g, (mark) => {
      const text = isKnown(item) ? (REPLACEMENTS.get(mark)?.(item) ?? HOLE) : HOLE;
      return mark === "{}" ? '"$1"' : shellWord(text);
    });
    return template === "" ? item : filled === template ? `${template} "$1"` : filled;
  };
  const runs = (simple && items.length <= LIMITS.turns ? items : [HOLE]).map((item) =>
    inNewShell(lineFor(item), invocation, { args: [invocation.name, wordOf(item, { indirect: true })] }),
  );
  return allOf(runs, invocation);
};
