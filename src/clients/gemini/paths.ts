import fs from "node:fs";
import path from "node:path";
import { orUndefined } from "../../system/errors.ts";
import { ignoredAmong } from "../../system/git/ignored.ts";
import { Git } from "../../system/git/run.ts";
import { currentTree } from "../../system/git/trees.ts";
import { canonical, lstat, relativeTo } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";

const MOST_FOLDERS = 50;

/** The file that one of the client's file tools will take `given` for. Only `replace` searches. */
export function locate(given: string, searches: boolean, runtime: Runtime): string {
  const isThere = (name: string): boolean => lstat(path.resolve(runtime.cwd, name)) !== undefined;
  const isMention = given.startsWith("@") && !isThere(given.split(/[\\/]/)[0] ?? "");
  const file = isMention ? given.replace(/^@[\\/]*/, "") : given;
  if (!searches || path.isAbsolute(file) || isThere(file)) return file;
  const [only, another] = filesCalled(path.basename(file), runtime).filter((each) =>
    each.endsWith(path.normalize(file)),
  );
  return only && !another ? only : file;
}

/** As the client searches: level by level, past what git ignores, and not far. */
function filesCalled(name: string, runtime: Runtime): string[] {
  const tree = currentTree(runtime);
  const found: string[] = [];
  let level = [canonical(runtime.cwd)];
  for (let left = MOST_FOLDERS; level.length > 0; ) {
    left -= level.length;
    const entries = level.flatMap((folder) =>
      (orUndefined(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [])
        .filter((entry) => (entry.isDirectory() ? entry.name !== ".git" : entry.name === name))
        .map((entry) => ({ file: path.join(folder, entry.name), isFolder: entry.isDirectory() })),
    );
    const names = entries.map(({ file }) => relativeTo(tree?.root ?? "", file));
    const ignored = tree ? ignoredAmong(new Git(runtime, tree.root), names) : new Set<string>();
    const kept = entries.filter((_, index) => !ignored.has(names[index] ?? ""));
    found.push(...kept.flatMap(({ file, isFolder }) => (isFolder ? [] : file)));
    level = kept.flatMap(({ file, isFolder }) => (isFolder ? file : [])).slice(0, left);
  }
  return found;
}
