import path from "node:path";
import type { FileEdit } from "../../call.ts";
import { applyEdits, replacedIn } from "../../edits.ts";
import { isMadeBackwards } from "../../git/patch.ts";
import { parsePatch, replacementsIn } from "../../patch.ts";
import type { Args } from "../../shell/options.ts";
import { isKnown, sketchOf, wordOf } from "../../shell/words.ts";
import { type Program, type Programs, type Run, somethingIn } from "../run.ts";

const applyPatch: Program = (run) => {
  const { args, cwd } = run.command;
  const text = args[0] ? sketchOf(args[0]) : run.stdin;
  const edits = parsePatch(text);
  if (cwd === undefined || !edits.every((edit) => isKnown(edit.path))) return run.opaque();
  applyEdits(isKnown(text) ? edits : edits.map(withoutContent), cwd, run.disk);
  return isKnown(text) ? {} : run.opaque();
};

const withoutContent = (edit: FileEdit): FileEdit =>
  edit.type === "write" || edit.type === "change" ? { type: edit.type, path: edit.path } : edit;

interface FileDiff {
  readonly names: readonly string[];
  readonly lines: readonly string[];
}

function fileDiffs(text: string): FileDiff[] {
  const sections = text.split(/^(?=--- .*\n\+\+\+ .*\n@@)/m).filter((section) => section.startsWith("--- "));
  return sections.map((section) => {
    const [minus = "", plus = "", ...rest] = section.split("\n");
    const end = rest.findIndex((line) => !/^([-+ @\\]|$)/.test(line));
    const names = [minus, plus].map((line) => line.slice(4).replace(/\t.*|\r$/s, ""));
    return { names, lines: end < 0 ? rest : rest.slice(0, end) };
  });
}

const patch: Program = (run) => {
  const options = run.options("p,strip= i,input= d,directory= o,output= r= z= B= F= V= R,reverse C,check,dry-run");
  if (options.has("dry-run")) return {};
  const folder = options.value("directory") ?? wordOf(".");
  const [source, start] = [options.value("input") ?? options.operands[1], run.pathOf(folder)];
  const text = source ? run.read(source) : run.stdin;
  const diffs = isKnown(text) && !options.has("output") ? fileDiffs(text) : [];
  const plain = diffs.length > 0 && diffs.every(({ names }) => !names.some((name) => name.startsWith('"')));
  if (plain && start !== undefined) for (const diff of diffs) applyDiff(run, options, start, diff);
  else if (options.has("reverse")) run.unresolved(somethingIn(folder, "the patch"), ["tracked"]);
  else run.opaque();
  return {};
};

function applyDiff({ disk }: Run, options: Args, folder: string, { names, lines }: FileDiff): void {
  const reverse = options.has("reverse");
  const folders = Number(options.text("strip") ?? -1);
  const stripped = (name: string): string => name.split("/").slice(folders).join("/");
  const candidates = names.filter((name) => name !== "/dev/null").map((name) => path.resolve(folder, stripped(name)));
  const given = options.operands[0];
  const file = given
    ? path.resolve(folder, given.text)
    : (candidates.find((name) => disk.kindOf(name)) ?? candidates.at(-1));
  if (file === undefined) return;
  const hunks = replacementsIn(lines).map(({ from, to }) => (reverse ? { from: to, to: from } : { from, to }));
  if (names[reverse ? 0 : 1] === "/dev/null") disk.remove(file, false);
  // A reversed patch throws changes away, so it is judged as a whole-file write and not as an edit.
  else if (reverse !== isMadeBackwards(names.join(" "))) disk.replace(file, false, replacedIn(file, hunks, disk));
  else disk.edit(file, replacedIn(file, hunks, disk));
}

export const PATCHERS: Programs = { patch, "apply_patch applypatch": applyPatch };
