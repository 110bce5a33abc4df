// Stream editors: filters that can also rewrite the files that they are given.

import { contentFrom, textIn } from "../../content.ts";
import { Args } from "../../shell/options.ts";
import { HOLE, isKnown, sketchOf, type Word, wordOf } from "../../shell/words.ts";
import { runAwk } from "../awk.ts";
import { linePicker, onlySubstitutes } from "../perl.ts";
import { type Program, type Programs, type Run, type RunResult, silent } from "../run.ts";
import { actsOutside, parseSed, runSed } from "../sed.ts";

/** Past this many files in one run, results are not worked out. */
const MOST_COMPUTED = 50;

interface EditOptions {
  readonly backupSuffix?: string;
  readonly change?: (text: string) => string;
  /** The file keeps only what the script prints, so it is written anew rather than edited. */
  readonly picksLines?: boolean;
}

function editInPlace(run: Run, files: readonly Word[], how: EditOptions = {}): RunResult {
  const { disk } = run;
  const { backupSuffix, change, picksLines } = how;
  run.meansToChange();
  const succeeds = run.forEachPath(files, (file, word, index) => {
    if (disk.kindOf(disk.resolve(file)) !== "file") return run.whenMissing;
    const old = change && index < MOST_COMPUTED ? textIn(disk.read(file)) : HOLE;
    const text = change?.(old) ?? HOLE;
    if (backupSuffix && isKnown(backupSuffix)) disk.copy(file, file + backupSuffix, false);
    const isRewritten = text !== old && (text === "" || (picksLines && isKnown(text)));
    if (isRewritten) disk.replace(file, !word.indirect, contentFrom(text));
    else disk.edit(file, contentFrom(text));
    return true;
  });
  return silent(succeeds);
}

/** BSD's `-i ''` and `-i .bak`, as GNU spells them. */
const withAttachedSuffix = (args: readonly Word[]): Word[] =>
  args.flatMap((word, at) => {
    const takesNext = (index: number): boolean =>
      /^-[nEr]*[iI]$/.test(args[index]?.text ?? "") && /^(\.\w+|~|)$/.test(args[index + 1]?.text ?? "-");
    return takesNext(at - 1) ? [] : [takesNext(at) ? wordOf(word.text + args[at + 1]?.text) : word];
  });

const sed: Program = (run) => {
  const spec = "i,I,in-place? e,expression= f,file= n,silent,quiet E,r,regexp-extended l,line-length= z,null-data";
  const options = new Args(withAttachedSuffix(run.command.args), spec);
  const scripted = options.has("expression", "file");
  const files = options.operands.slice(Number(!scripted));
  const text = (scripted ? options.values("expression") : options.operands.slice(0, 1)).map(sketchOf).join("\n");
  const script = options.has("file") ? undefined : parseSed(text);
  const syntax = options.has("regexp-extended") ? "extended" : "basic";
  const change = (input: string): string =>
    script && !options.has("null-data") ? runSed(script, input, syntax, options.has("quiet")) : HOLE;
  const result = options.has("in-place")
    ? editInPlace(run, files, { backupSuffix: options.text("in-place"), change, picksLines: options.has("quiet") })
    : { output: () => change(run.input(files)) };
  return !script || actsOutside(script) ? run.opaque() : result;
};

const AWK_ACTS = /system\s*\(|\bprintf?\b[^;{}\n]{0,500}[>|]|\|&?\s*getline/;

const awk: Program = (run) => {
  const options = run.options("F,field-separator= v,assign= f,E,file= i,include= l,load= e,source=", {
    stopAtOperand: true,
  });
  const scripted = options.has("file", "source");
  const program = (scripted ? options.values("source") : options.operands.slice(0, 1)).map(sketchOf).join("\n");
  const files = options.operands.slice(Number(!scripted)).filter(({ text }) => !/^\w+=/.test(text));
  const inPlace = options.text("include")?.startsWith("inplace");
  const acts =
    AWK_ACTS.test(program.replace(/"(?:\\.|[^"\\])*"/g, '""')) || options.has("file", "load") || program === HOLE;
  const change = (input: string): string => runAwk(program, options.text("field-separator"), input);
  const result = inPlace
    ? editInPlace(run, files, { change, picksLines: true })
    : { output: () => change(run.input(files)) };
  return acts ? run.opaque() : result;
};

const perl: Program = (run) => {
  const options = run.options("i? E,e= I= M,m? F? C? x?", { stopAtOperand: true });
  const code = options.values("e").map(sketchOf).join(";");
  const files = options.operands.slice(Number(!options.has("e")));
  const picksLines = options.has("n") && options.only("n", "i", "e", "w");
  const change = picksLines ? linePicker(code) : undefined;
  const isFollowed = change !== undefined || (options.has("p") && onlySubstitutes(code));
  const result = options.has("i")
    ? editInPlace(run, files, { backupSuffix: options.text("i"), change, picksLines })
    : { output: () => change?.(run.input(files)) ?? HOLE };
  return isFollowed ? result : run.opaque();
};

const yq: Program = (run) => {
  const options = run.options("i,in-place,inplace s,split-exp= o,output-format= p,input-format= I,indent=");
  if (options.has("split-exp")) return run.opaque();
  return options.has("inplace") ? editInPlace(run, options.operands.slice(-1)) : {};
};

const dos2unix: Program = (run) => {
  const options = run.options();
  return options.only("q", "k") ? editInPlace(run, options.operands) : run.opaque();
};

const STREAM_EDITOR = /^(jq|yq|g?sed|[gmn]?awk|perl|iconv|(un)?expand|fmt|fold)$/;

/** The file that a stream editor reads. Moving the output over that file later counts as an edit, like `sed -i`. */
export function filteredBy(run: Run): string | undefined {
  const { program, args } = run.command;
  const last = STREAM_EDITOR.test(program) ? args.at(-1) : undefined;
  const path = last && run.pathOf(last);
  return path && run.disk.resolve(path);
}

export const EDITORS: Programs = { sed, yq, "awk mawk nawk": awk, "perl ruby": perl, "dos2unix unix2dos": dos2unix };
