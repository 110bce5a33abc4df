// mv, cp, install and ln, which share their way of naming sources and a destination.

import path from "node:path";
import { freshId } from "../../../system/hash.ts";
import { isDevice, isWithin } from "../../../system/paths.ts";
import { SYSTEM } from "../../../system/platform/system.ts";
import { EMPTY } from "../../content.ts";
import { type Answer, allTrue } from "../../shell/answers.ts";
import type { Args } from "../../shell/options.ts";
import { sketchOf, type Word, wordOf } from "../../shell/words.ts";
import { type Program, type Programs, type Run, type RunResult, silent } from "../run.ts";
import { makeFolders, tempFolder } from "./make.ts";

const SHARED = `t,target-directory= T,no-target-directory S,suffix= b backup? n,no-clobber f,force i,interactive
  u update? v,verbose`;

interface Transfer {
  readonly source: Word;
  readonly from: string | undefined;
  readonly to: string | undefined;
  readonly named: boolean;
  /** The destination ends in a slash, and is no folder now. */
  readonly intoFolder: boolean;
}

function transfersOf(run: Run, options: Args, operands: readonly Word[] = options.operands): Transfer[] {
  run.meansToChange();
  const folder = options.value("target-directory");
  const [sources, target] = folder ? [operands, folder] : [operands.slice(0, -1), operands.at(-1)];
  if (!target || target.text === "" || isDevice(target.text)) return [];
  const fullPath = run.pathOf(target);
  const literally =
    options.has("no-target-directory") || (options.has("no-follow") && run.disk.kindOf(fullPath ?? "") === "link");
  const inside =
    folder !== undefined || sources.length > 1 || (!literally && fullPath !== undefined && run.isFolder(fullPath));
  if (inside && fullPath !== undefined && run.disk.kindOf(run.disk.resolve(fullPath)) === "file") return [];
  return sources.map((source) => {
    const name = options.has("parents") ? source.text : path.basename(source.text);
    const to = !inside || fullPath === undefined ? fullPath : source.known ? path.join(fullPath, name) : undefined;
    const intoFolder = !inside && target.text.endsWith("/");
    return { source, from: run.pathOf(source), to, named: !inside && !target.indirect, intoFolder };
  });
}

/** Whether the options tell the program to leave alone what is at the destination. */
function spares(run: Run, options: Args, to: string, from: string | undefined): boolean {
  // GNU's cp is alone in that its -f does not cancel an earlier -n or -i.
  const isGnuCp = run.command.program.endsWith("cp") && !SYSTEM.hasBsdTools;
  const way = options.last("no-clobber", "interactive", ...(isGnuCp ? [] : ["force"]));
  const update = options.has("u") ? "" : options.text("update");
  if (way === "no-clobber" || (way === "interactive" && run.isDeclined) || update?.startsWith("none")) return true;
  return (update === "" || update === "older") && from !== undefined && run.isUpToDate(to, from);
}

/** Makes the backup of the destination that the options ask for. False when the destination must be left alone. */
function clearWay(run: Run, options: Args, to: string, from?: string): boolean {
  if (!run.disk.kindOf(to) || run.disk.kindOf(to) === "folder") return true;
  if (spares(run, options, to, from)) return false;
  if (options.has("b", "backup")) run.disk.move(to, to + (options.text("suffix") ?? "~"), false);
  return true;
}

const hasParent = (run: Run, fullPath: string): boolean =>
  run.isFolder(path.dirname(fullPath)) || run.whenMissing !== false;

/** A move or copy onto or into its own source. Programs differ on whether that fails, but none loses a file. */
function isOntoItself({ disk }: Run, from: string, to: string): boolean {
  const entryOf = (file: string): string => path.join(disk.resolve(path.dirname(file)), path.basename(file));
  return isWithin(entryOf(to), entryOf(from));
}

/** `mv a b/` needs `b` to be a folder, unless `a` is one. */
const lacksFolder = (run: Run, { from, intoFolder, to }: Transfer): boolean =>
  intoFolder && to !== undefined && !run.isFolder(to) && !(from && run.isFolder(from));

const ended = (options: Args, outcomes: Answer[]): RunResult => ({
  succeeds: outcomes.length > 0 ? allTrue(outcomes) : undefined,
  stdout: options.has("verbose") ? undefined : "",
});

const mv: Program = (run) => {
  const { disk } = run;
  const options = run.options(SHARED);
  const outcomes = transfersOf(run, options).map((transfer): Answer => {
    const { source, from, to, named } = transfer;
    if (from === undefined) {
      if (to !== undefined && clearWay(run, options, to)) disk.replace(to, named);
      return run.unresolved(source);
    }
    if (to === undefined) {
      disk.move(from, path.join(tempFolder(run), freshId()), false);
      return run.opaque().succeeds;
    }
    if (isOntoItself(run, from, to)) return undefined;
    if (lacksFolder(run, transfer) && run.whenMissing === false) return false;
    const [kind, old] = [disk.kindOf(from), disk.kindOf(to)];
    const clashes = old === "folder" ? kind !== "folder" || disk.list(to).length > 0 : old && kind === "folder";
    if (clashes || !hasParent(run, to) || (!kind && run.whenMissing === false)) return false;
    if (!clearWay(run, options, to, from)) return undefined;
    if (run.holdsFiltered(from, to)) {
      disk.edit(to);
      disk.remove(from, true);
    } else disk.move(from, to, named);
    return kind && true;
  });
  return ended(options, outcomes);
};

function copyAll(run: Run, options: Args, operands = options.operands): RunResult {
  const outcomes = transfersOf(run, options, operands).map((transfer) => copyOne(run, options, transfer));
  return ended(options, outcomes);
}

function copyOne(run: Run, options: Args, transfer: Transfer): Answer {
  const { disk } = run;
  const { source, from, to, named } = transfer;
  if (to === undefined) return run.opaque().succeeds;
  if (!(options.has("parents", "D") || hasParent(run, to))) return false;
  if (from === undefined || isDevice(source.text)) {
    const empty = source.text === "/dev/null" ? EMPTY : undefined;
    if (clearWay(run, options, to)) disk.replace(to, named, empty);
    return empty && true;
  }
  if ((!disk.kindOf(from) || lacksFolder(run, transfer)) && run.whenMissing === false) return false;
  if (disk.resolve(from) === disk.resolve(to)) return undefined;
  const isSure = !isOntoItself(run, from, to) && !(run.isFolder(to) && !run.isFolder(from));
  if (run.isFolder(from) && (!options.has("recursive", "archive") || disk.kindOf(to) === "file")) return false;
  const isChoosy = options.has("no-clobber", "u", "update") || (options.has("interactive") && run.isDeclined);
  if (run.isFolder(from) && run.isFolder(to) && isChoosy) copyUnspared(run, options, from, to);
  else if (!clearWay(run, options, to, from)) return undefined;
  else if (run.holdsFiltered(from, to)) disk.edit(to);
  else disk.copy(from, to, named);
  return (disk.kindOf(from) && isSure) || undefined;
}

function copyUnspared(run: Run, options: Args, from: string, to: string): void {
  const { disk } = run;
  if (disk.kindOf(from) === "folder" && disk.kindOf(to)) {
    for (const name of disk.list(from)) copyUnspared(run, options, path.join(from, name), path.join(to, name));
  } else if (clearWay(run, options, to, from)) disk.copy(from, to, false);
}

const cp: Program = (run) => {
  const options = run.options(`${SHARED} r,R,recursive a,archive parents preserve? no-preserve= reflink? sparse=`);
  // BSD's cp takes `folder/` for what is in it.
  const contents = (word: Word, at: number): Word =>
    SYSTEM.hasBsdTools && word.known && word.text.endsWith("/") && at < options.operands.length - 1
      ? { ...word, text: `${word.text}.` }
      : word;
  return copyAll(run, options, options.operands.map(contents));
};

const install: Program = (run) => {
  const options = run.options(`${SHARED} m,mode= o,owner= g,group= d,directory`);
  if (options.has("directory")) return silent(makeFolders(run, options.operands, true));
  return copyAll(run, options);
};

const ln: Program = (run) => {
  const options = run.options(`n,h,no-dereference,no-follow s,symbolic r,relative ${SHARED}`);
  const alone = options.operands.length === 1 && !options.has("target-directory");
  const transfers = transfersOf(run, options, alone ? [...options.operands, wordOf(".")] : options.operands);
  const outcomes = transfers.map((transfer): Answer => {
    const { source, from, to, named } = transfer;
    if (to === undefined) return run.opaque().succeeds;
    const old = run.disk.kindOf(to);
    if (old === "folder" || (old && !options.has("force", "b", "backup")) || !hasParent(run, to)) return false;
    if (!options.has("symbolic")) return copyOne(run, options, transfer);
    clearWay(run, options, to);
    run.disk.makeLink(to, options.has("relative") && from ? from : sketchOf(source), named);
    return source.known || run.opaque().succeeds;
  });
  return ended(options, outcomes);
};

export const COPIERS: Programs = { mv, cp, install, ln };
