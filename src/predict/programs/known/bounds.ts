// From a row of the table to the effects of one run.
import path from "node:path";
import { hasWildcard } from "../../../system/glob.ts";
import { upwards } from "../../../system/paths.ts";
import type { Area } from "../../effect.ts";
import { pathOf } from "../../shell/host.ts";
import { optionsIn } from "../../shell/options.ts";
import { knownStart, type Word, wordOf, wordsOf } from "../../shell/words.ts";
import type { Run, RunResult } from "../run.ts";
import type { Habit } from "./entry.ts";
import type { KnownUse } from "./match.ts";

export function runKnown(run: Run, { program, use, options, operands }: KnownUse): RunResult {
  const valuesOf = (table = ""): Word[] => optionsIn(table).flatMap(({ name }) => options.values(name));
  const outputs = valuesOf(program.outputs).filter(({ text }) => !/^(-|\/dev\/.*|)$/.test(text));
  if (use === "read-only" && outputs.length === 0) return {};
  const named = run.pathOf(valuesOf(program.folder).at(-1) ?? wordOf("."));
  if (use === "opaque" || named === undefined) return run.opaque();

  const cwd = run.disk.resolve(named);
  const habit: Habit = use === "read-only" ? {} : use;
  const project = projectAt(run, cwd, program.manifest);
  const written = outputs.map((word) => outputArea(run, cwd, word));
  const more =
    habit.alsoWrites?.(
      run,
      project,
      operands.flatMap(({ text, known }) => (known ? text : [])),
    ) ?? [];
  const globs = [...(habit.writes ?? []), ...more];
  if (habit.installsInto) followLink(run, path.join(project, habit.installsInto));
  for (const script of habit.scripts && !options.has("ignore-scripts") ? habit.scripts : [])
    runScript(run, project, script);
  const writes = [...(globs.length > 0 ? [{ path: project, globs }] : []), ...written.flat()];
  const fixes = habit.fixes ? fixedAreas(run, { cwd, project }, operands, habit.fixes) : [];
  return run.bounded({ writes, fixes }, cwd);
}

function projectAt({ disk }: Run, cwd: string, manifest: string | undefined): string {
  for (const folder of manifest ? upwards(cwd) : []) {
    if (disk.kindOf(path.join(folder, manifest ?? ""))) return folder;
    if (disk.kindOf(path.join(folder, ".git"))) break;
  }
  return cwd;
}

/** An output with an unknown name claims nothing, and neither does one that is the whole folder. */
function outputArea(run: Run, cwd: string, word: Word): Area[] {
  const file = word.known ? pathOf(word.text, cwd, run.disk) : undefined;
  return file === undefined || run.disk.resolve(file) === cwd ? [] : [{ path: run.disk.resolve(file) }];
}

/** An install through a link writes where the link leads. */
function followLink({ disk }: Run, folder: string): void {
  if (disk.kindOf(folder) === "link") disk.noteWrite(disk.resolve(folder), { how: "edit", folder: true });
}

function runScript(run: Run, project: string, name: string): void {
  const manifest = run.disk.read(path.join(project, "package.json"))?.toString() ?? "";
  if (manifest.includes(`"${name}"`)) run.launch(wordsOf("npm", "run", "--if-present", name), { cwd: wordOf(project) });
}

/** The files that a fixer is given, and its kinds of file in the folders that it is given. With none, in the project. */
function fixedAreas(
  { disk }: Run,
  { cwd, project }: { readonly cwd: string; readonly project: string },
  operands: readonly Word[],
  globs: readonly string[],
): Area[] {
  const areas = operands.flatMap((word): Area[] => {
    const whole = word.known ? pathOf(word.text, cwd, disk) : undefined;
    const kind = whole && disk.kindOf(disk.resolve(whole));
    if (whole && kind) return [{ path: disk.resolve(whole), globs: kind === "folder" ? globs : undefined }];
    if (word.known && !hasWildcard(word.text) && !/\{|\.\.\.$/.test(word.text)) return [];
    const folder = knownStart(word)
      .replace(/[*?[{!(].*/s, "")
      .replace(/[^/]*$/, "");
    return [{ path: disk.resolve(pathOf(folder, cwd, disk) ?? cwd), globs }];
  });
  return areas.length > 0 ? areas : [{ path: project, globs }];
}
