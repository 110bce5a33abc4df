import path from "node:path";
import { hasWildcard } from "../../../system/glob.ts";
import { type Answer, allTrue } from "../../shell/answers.ts";
import { glob } from "../../shell/glob.ts";
import { type Word, wordOf } from "../../shell/words.ts";
import { type Program, type Programs, type Run, silent } from "../run.ts";

/** The last part of a path, where it is known and plain. */
const FILE_NAME = /\/[\w.-]*\w$/;

interface Removal {
  readonly folders: "never" | "empty" | "whole";
  /** A missing file is no failure. */
  readonly force?: boolean;
}

export function removeOne(run: Run, target: Word, { folders, force }: Removal): Answer {
  const { disk } = run;
  run.meansToChange();
  const fullPath = run.pathOf(target);
  if (fullPath === undefined && folders === "whole") return run.unresolved(target);
  if (fullPath === undefined)
    return run.unresolved(target, ["tracked", "untracked"], FILE_NAME.exec(target.sketch ?? "")?.[0]);
  const kind = target.text === "" ? undefined : disk.kindOf(fullPath);
  if (kind === undefined) return force || run.whenMissing;
  // With a slash at the end, a symlink stands for the folder that it leads to.
  if (kind === "link" && target.text.endsWith("/") && run.isFolder(fullPath)) {
    if (folders === "whole") for (const name of disk.list(fullPath)) disk.remove(path.join(fullPath, name), false);
    return undefined;
  }
  if (kind === "folder" && (folders === "never" || (folders === "empty" && disk.list(fullPath).length > 0)))
    return false;
  disk.remove(fullPath, !target.indirect && kind !== "folder");
  return true;
}

const rm: Program = (run) => {
  const options = run.options("r,R,recursive f,force d,dir v,verbose interactive? preserve-root? no-preserve-root");
  if (options.last("i", "force") === "i" && run.isDeclined) return {};
  const folders = options.has("recursive") ? "whole" : options.has("dir") ? "empty" : "never";
  const refused = ({ text }: Word): boolean =>
    /(^|\/)\.\.?\/*$/.test(text) || (text === "/" && !options.has("no-preserve-root"));
  const force = options.has("force");
  const outcomes = options.operands.map((target) => !refused(target) && removeOne(run, target, { folders, force }));
  return { succeeds: outcomes.length > 0 ? allTrue(outcomes) : force, stdout: options.has("verbose") ? undefined : "" };
};

/** It removes only empty folders, so it can destroy no work, whatever it is given. */
const rmdir: Program = (run) => {
  const removeEmpty = (target: string, word: Word): Answer =>
    run.disk.kindOf(target) === "folder" ? removeOne(run, word, { folders: "empty" }) : run.whenMissing;
  return silent(run.forEachPath(run.options().operands, removeEmpty));
};

const unlink: Program = (run) =>
  silent(allTrue(run.options().operands.map((target) => removeOne(run, target, { folders: "never" }))));

/** rimraf and its like expand globs themselves. */
const rimraf: Program = (run) => {
  const options = run.options("d,dry-run");
  if (options.has("dry-run") && run.command.program === "del") return {};
  run.meansToChange();
  const matches = (word: Word): Word[] =>
    glob(word.text, run.command.cwd, run.disk, { globstar: true }).map((name) => wordOf(name, { indirect: true }));
  const targets = options.operands.flatMap((word) => (word.known && hasWildcard(word.text) ? matches(word) : [word]));
  return silent(allTrue(targets.map((target) => removeOne(run, target, { folders: "whole", force: true }))));
};

export const REMOVERS: Programs = { rm, rmdir, unlink, "rimraf del trash trash-put rmtrash": rimraf };
