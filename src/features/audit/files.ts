// Which files an audit reads, and what each of them is.

import fs from "node:fs";
import path from "node:path";
import { CLIENTS } from "../../clients/catalog.ts";
import { unique } from "../../system/collections.ts";
import { UserError } from "../../system/errors.ts";
import { currentTree, gitDirOf, gitIn, treeAt } from "../../system/git/trees.ts";
import { canonical, isWithin, lstat, namesIn, relativeTo } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import { shown } from "../../system/text.ts";

export type FileKind = "skill" | "command" | "agent" | "hook" | "instructions" | "script";

/** Beside the paths that each client names. */
const USUAL_PATHS = ".agents .husky .githooks skills commands agents hooks scripts bin AGENTS.md package.json".split(
  " ",
);
/** These count anywhere in a tree. */
const USUAL_NAMES = /\.(sh|bash|zsh)$|(^|\/)(SKILL|AGENTS|CLAUDE)\.md$/;
const SKIPPED = new Set([".git", "node_modules", "_"]);

const KINDS: readonly (readonly [RegExp, FileKind])[] = [
  [/(^|\/)(hooks|\.husky|\.githooks)\/|(^|\/)(hooks|settings(\.local)?)\.json$/, "hook"],
  [/(^|\/)(skills?\/|SKILL\.md$)/, "skill"],
  [/(^|\/)(commands?|prompts)\//, "command"],
  [/(^|\/)agents?\//, "agent"],
  [/\.md[cx]?$/, "instructions"],
];

export const kindOf = (file: string): FileKind =>
  KINDS.find(([where]) => where.test(file.replaceAll(path.sep, "/")))?.[1] ?? "script";

/** All that lies under `paths` or, with none, where a project keeps what agents run. Canonical. */
export function filesToAudit(runtime: Runtime, paths: readonly string[]): string[] {
  const named = paths.map((given) => {
    const entry = canonical(path.resolve(runtime.cwd, given));
    if (!lstat(entry)) throw new UserError(`${shown(given)} does not exist`, "Name a file or a folder to audit.");
    return entry;
  });
  const seen = new Set<string>();
  return unique((named.length > 0 ? named : usualPaths(runtime)).flatMap((entry) => filesUnder(entry, seen))).sort();
}

function usualPaths(runtime: Runtime): string[] {
  const tree = currentTree(runtime);
  const root = tree?.root ?? canonical(runtime.cwd);
  const listed = tree ? gitIn(runtime, tree).fields(["ls-files", "-z", "-co", "--exclude-standard"]) : namesIn(root);
  // Agents' folders are often ignored, so those are not asked of git.
  const ofClients = CLIENTS.flatMap(({ setup, projectFolder }) => setup().auditPaths ?? projectFolder);
  return [...ofClients, ...USUAL_PATHS, ...listed.filter((file) => USUAL_NAMES.test(file))].map((name) =>
    path.join(root, name),
  );
}

function filesUnder(start: string, seen: Set<string>): string[] {
  const entry = canonical(start);
  const stats = lstat(entry);
  if (stats?.isFile()) return [entry];
  if (!stats?.isDirectory() || seen.has(entry)) return [];
  seen.add(entry);
  return fs
    .readdirSync(entry)
    .map((name) => path.join(entry, name))
    .filter((child) => !SKIPPED.has(path.basename(child)) && !gitDirOf(child))
    .flatMap((child) => filesUnder(child, seen));
}

/** From the current folder, unless the file lies outside the project. */
export function nameFrom({ cwd, env }: Runtime, file: string): string {
  const here = canonical(cwd);
  return isWithin(file, treeAt(here, env)?.root ?? here) ? relativeTo(here, file) : file;
}
