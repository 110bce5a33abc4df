// Programs that make files and folders, or change their modes.
import path from "node:path";
import { freshId } from "../../../system/hash.ts";
import { upwards } from "../../../system/paths.ts";
import { EMPTY } from "../../content.ts";
import type { Answer } from "../../shell/answers.ts";
import { sketchOf, type Word, wordOf } from "../../shell/words.ts";
import { type Program, type Programs, type Run, silent } from "../run.ts";

export function tempFolder({ command, runtime: { env } }: Run): string {
  const exported = command.env.get("TMPDIR");
  return (exported ? sketchOf(exported) : env.TMPDIR) || env.TEMP || "/tmp";
}

export const makeFolders = (run: Run, targets: readonly Word[], parents: boolean): Answer =>
  run.forEachPath(targets, (fullPath) => {
    if (run.disk.kindOf(fullPath)) return parents ? run.isFolder(fullPath) : run.whenMissing;
    if (!parents && !run.isFolder(path.dirname(fullPath)) && run.whenMissing === false) return false;
    const isBlocked = [...upwards(fullPath)].some((folder) => run.disk.kindOf(folder) === "file");
    if (isBlocked) return run.whenMissing;
    run.disk.makeFolder(fullPath);
    return true;
  });

const mkdir: Program = (run) => {
  const options = run.options("p,parents m,mode=");
  return silent(makeFolders(run, options.operands, options.has("parents")));
};

const touch: Program = (run) => {
  const options = run.options("c,no-create d,date= r,reference= t= A= time=");
  const succeeds = run.forEachPath(options.operands, (file) => {
    run.disk.retime(file);
    if (options.has("no-create") || run.disk.kindOf(file)) return true;
    const hasFolder = run.isFolder(path.dirname(file));
    run.disk.edit(file, EMPTY);
    return hasFolder || undefined;
  });
  return silent(succeeds);
};

const chmod: Program = (run) => {
  // A mode such as -x looks like an option.
  const words = run.command.args.filter(({ text }) => !/^(--.*|-[RHLPcfhv]+)$/.test(text));
  const hasMode = !run.command.args.some(({ text }) => text.startsWith("--reference"));
  const succeeds = run.forEachPath(words.slice(Number(hasMode)), (fullPath) => {
    if (!run.disk.kindOf(fullPath)) return run.whenMissing;
    run.disk.edit(fullPath);
    return true;
  });
  return silent(succeeds);
};

/** The name is made up here. Like the real one, it is the name of no existing file. */
const mktemp: Program = (run) => {
  const options = run.options("d,directory u,dry-run p= tmpdir? suffix= t");
  const given = options.operands[0] && sketchOf(options.operands[0]);
  const inTemp = given === undefined || options.has("t", "p", "tmpdir");
  const folder = inTemp ? `${options.text("p") || options.text("tmpdir") || tempFolder(run)}/` : "";
  const template = given ?? "tmp.XXXXXX";
  const fresh = /X{3}/.test(template) ? template.replace(/X{3,}(?=[^X]*$)/, freshId()) : `${template}.${freshId()}`;
  const name = folder.replace(/\/+$/, "/") + fresh + (options.text("suffix") ?? "");
  const succeeds = run.forEachPath([wordOf(name)], (fullPath) => {
    if (options.has("dry-run")) return true;
    if (options.has("directory")) run.disk.makeFolder(fullPath);
    else run.disk.edit(fullPath, EMPTY);
    return true;
  });
  return { succeeds, stdout: `${name}\n` };
};

export const MAKERS: Programs = { mkdir, touch, chmod, mktemp };
