// Whose uncommitted lines are in the files that a failed command names.
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Sessions } from "../sessions/registry.ts";
import type { Session } from "../sessions/session.ts";
import { unique } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { isWithin, lstat, relativeTo } from "../system/paths.ts";
import { listed, quoted, shown } from "../system/text.ts";
import type { Blame } from "./blame.ts";
import { type Owner, ownersFrom } from "./owner.ts";

export interface NamedFile {
  readonly path: string;
  /** Those who are surely not the caller or its kin. */
  readonly others: readonly Owner[];
  readonly isCallersToo: boolean;
}

const FILE_NAME = /[^\s'"`:()[\]{}<>,=|]+\.[A-Za-z]\w*/g;
const LONGEST_OUTPUT = 200_000;
const MOST_FILES = 30;

/** The words that may name a file, with forward slashes. */
export function fileNamesIn(output: string): string[] {
  const half = LONGEST_OUTPUT / 2;
  const text = output.length > LONGEST_OUTPUT ? `${output.slice(0, half)}\n${output.slice(-half)}` : output;
  const words = stripVTControlCharacters(text)
    .split(/\s/)
    .filter((word) => word.length < 1000);
  return unique(words.flatMap((word) => word.match(FILE_NAME) ?? []).map((name) => name.replaceAll("\\", "/")));
}

/** The dirty files among them. A tool that ran in a folder below `cwd` gives only the end of a path. */
export function dirtyFilesNamed(
  { blame, sessions, caller }: { blame: Blame; sessions: Sessions; caller: Session },
  { tree, cwd }: { tree: Tree; cwd: string },
  names: readonly string[],
): NamedFile[] {
  const dirty = blame.statuses.of(tree).dirty.keys();
  const byName = new Map(dirty.map((file) => [path.posix.basename(file), [] as string[]]));
  for (const file of dirty) byName.get(path.posix.basename(file))?.push(file);
  const files = names.flatMap((name) => {
    const alike = byName.get(path.posix.basename(name)) ?? [];
    const full = alike.length > 0 && [cwd, tree.root].map((folder) => path.resolve(folder, name)).find(lstat);
    if (full) return isWithin(full, tree.root) ? alike.filter((file) => file === relativeTo(tree.root, full)) : [];
    const ending = alike.filter((file) => file.endsWith(`/${name.replace(/^\.\//, "")}`));
    return ending.length === 1 ? ending : [];
  });
  return unique(files)
    .slice(0, MOST_FILES)
    .filter((file) => blame.isWork({ tree, path: file }))
    .map((file) => {
      const marks = blame.marks({ tree, path: file, layer: "file" });
      const isOwn = ({ relation }: Owner): boolean => relation === "caller" || relation === "kin";
      const foreign = marks.filter((mark) => !ownersFrom(sessions, caller, [mark]).some(isOwn));
      return { path: file, others: ownersFrom(sessions, caller, foreign), isCallersToo: foreign.length < marks.length };
    });
}

/** One sentence for a model. */
export function whoseLines(files: readonly NamedFile[]): string {
  const titles = files.map(({ path: file, others, isCallersToo }) => {
    const names = others.map(({ session }) => (session ? `session ${quoted(session.name)}` : "the person"));
    return `${shown(file)} (${[...names, ...(isCallersToo ? ["and you"] : [])].join(", ")})`;
  });
  return `The output names uncommitted work of others: ${listed(titles)}. If the cause is in their lines, do not fix them: say so.`;
}
