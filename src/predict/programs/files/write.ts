// Redirects, and the programs that give a file new content.
//
// A write to a name that is not known is opaque and not `unresolved`: it is nearly always a log or a new file, and
// the snapshot covers the rest. Only `truncate` and `shred`, which are there to destroy, count as destructive verbs.
import { isDevice } from "../../../system/paths.ts";
import { contentFrom, textIn } from "../../content.ts";
import { allTrue } from "../../shell/answers.ts";
import { HOLE, isKnown, knownStart, tail, type Word } from "../../shell/words.ts";
import { type Program, type Programs, type Run, silent } from "../run.ts";

export function writeTo(run: Run, target: Word, text: string, append = false): void {
  const file = run.pathOf(target);
  if (file === undefined) run.opaque();
  else if (isDevice(target.text) || run.isFolder(file)) return;
  else if (!append && !isKnown(text) && putsBackFiltered(run, file)) run.disk.edit(file);
  else if (!append) {
    run.disk.replace(file, !target.indirect, contentFrom(text));
    run.disk.archives.keep(run.disk.resolve(file), text);
  } else {
    const old = !isKnown(text) || !run.disk.kindOf(file) ? "" : textIn(run.disk.read(file));
    run.disk.edit(file, contentFrom(old + text));
  }
}

/** Whether `cat changed > original` puts a stream editor's output back into the file that the editor read. */
function putsBackFiltered(run: Run, file: string): boolean {
  const [source, ...others] = run.command.program === "cat" ? run.command.args : [];
  const fullPath = source && others.length === 0 ? run.pathOf(source) : undefined;
  return fullPath !== undefined && run.holdsFiltered(fullPath, file);
}

const tee: Program = (run) => {
  const options = run.options("a,append output-error?");
  const succeeds = allTrue(options.operands.map((target) => run.canWrite(target)));
  for (const target of options.operands) writeTo(run, target, run.stdin, options.has("append"));
  return { succeeds, stdout: run.stdin };
};

const truncate: Program = (run) => {
  const options = run.options("s,size= r,reference= c,no-create");
  const size = options.text("size") ?? HOLE;
  const succeeds = isKnown(size) ? allTrue(options.operands.map((target) => run.canWrite(target))) : undefined;
  for (const target of options.operands) {
    const file = run.pathOf(target);
    if (file === undefined) run.unresolved(target, ["tracked", "untracked"]);
    else if (options.has("no-create") && !run.disk.kindOf(file)) continue;
    else if (/^[+>%]/.test(size)) run.disk.edit(file);
    else {
      const bytes = size === "0" ? Buffer.alloc(0) : /^\d+$/.test(size) ? run.disk.read(file) : undefined;
      const kept = bytes && bytes.length >= Number(size) ? { bytes: bytes.subarray(0, Number(size)) } : undefined;
      run.disk.replace(file, !target.indirect, kept);
    }
  }
  return silent(succeeds);
};

const shred: Program = (run) => {
  const options = run.options("n,iterations= s,size= u remove? random-source=");
  const outcomes = options.operands.map((target) => {
    const file = run.pathOf(target);
    if (file === undefined) return run.unresolved(target, ["tracked", "untracked"]);
    if (!run.disk.kindOf(file) || run.isFolder(file)) return run.whenMissing;
    run.disk.replace(file, !target.indirect);
    if (options.has("u", "remove")) run.disk.remove(file, !target.indirect);
    return true;
  });
  return silent(allTrue(outcomes));
};

const dd: Program = (run) => {
  const { args } = run.command;
  const operand = (key: string): Word | undefined => {
    const word = args.findLast((arg) => knownStart(arg).startsWith(`${key}=`));
    return word && tail(word, key.length + 1);
  };
  const [source, target] = [operand("if"), operand("of")];
  if (!target) return {};
  const whole = args.every(({ text }) => /^(if|of|bs|status)=/.test(text));
  const appends = operand("conv")?.text.includes("notrunc") && operand("oflag")?.text.includes("append");
  writeTo(run, target, whole ? run.input(source ? [source] : []) : HOLE, appends);
  return { stdout: "" };
};

export const WRITERS: Programs = { tee, sponge: tee, truncate, shred, dd };
