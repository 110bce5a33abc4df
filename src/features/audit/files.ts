// Which files an audit reads, and what each of them is.
import fs from "node:fs";
import path from "node:path";
import { unique } from "../../system/collections.ts";
import { UserError } from "../../system/errors.ts";
import { gitIn } from "../../system/git/head.ts";
import { gitDirOf, treeAt } from "../../system/git/trees.ts";
import { canonical, isWithin, lstat, namesIn, relativeTo } from "../../system/paths.ts";
import type { Runtime } from "../../system/runtime.ts";
import { shown } from "../../system/text.ts";

export type FileKind = "skill" | "command" | "agent" | "hook" | "instructions" | "script";

const USUAL_PLACES = `.claude .codex .cursor .gemini .agents .opencode .pi .github/hooks .github/prompts .github/agents
  .github/skills .github/copilot-instructions.md .husky .githooks skills commands agents hooks scripts bin
  AGENTS.md CLAUDE.md GEMINI.md package.json`.split(/\s+/);
/** Wherever they lie in a tree. */
const USUAL_NAMES = /\.(sh|bash|zsh)$|(^|\/)(SKILL|AGENTS|CLAUDE)\.md$/;
const PASSED_OVER = new Set([".git", "node_modules", "_"]);

const KINDS: readonly (readonly [RegExp, FileKind])[] = [
  [/(^|\/)(hooks|\.husky|\.githooks)\/|(^|\/)(hooks|settings(\.local)?)\.json$/, "hook"],
  [/(^|\/)(skills?\/|SKILL\.md$)/, "skill"],
  [/(^|\/)(commands?|prompts)\//, "command"],
  [/(^|\/)agents?\//, "agent"],
  [/\.md[cx]?$/, "instructions"],
];

export const kindOf = (file: string): FileKind =>
  KINDS.find(([where]) => where.test(file.replaceAll(path.sep, "/")))?.[1] ?? "script";

/** All that lies under `paths` or, with none, in the places where a project keeps what agents run. Canonical. */
export function filesToAudit(runtime: Runtime, paths: readonly string[]): string[] {
  const named = paths.map((given) => {
    const place = canonical(path.resolve(runtime.cwd, given));
    if (!lstat(place)) throw new UserError(`${shown(given)} does not exist`, "Name a file or a folder to audit.");
    return place;
  });
  const seen = new Set<string>();
  return unique((named.length > 0 ? named : usualPlaces(runtime)).flatMap((place) => filesUnder(place, seen))).sort();
}

function usualPlaces(runtime: Runtime): string[] {
  const tree = treeAt(canonical(runtime.cwd), runtime.env);
  const root = tree?.root ?? canonical(runtime.cwd);
  const listed = tree ? gitIn(runtime, tree).fields(["ls-files", "-z", "-co", "--exclude-standard"]) : namesIn(root);
  // Agents' folders are often ignored, so those are not asked of git.
  return [...USUAL_PLACES, ...listed.filter((file) => USUAL_NAMES.test(file))].map((name) => path.join(root, name));
}

function filesUnder(start: string, seen: Set<string>): string[] {
  const place = canonical(start);
  const stats = lstat(place);
  if (stats?.isFile()) return [place];
  if (!stats?.isDirectory() || seen.has(place)) return [];
  seen.add(place);
  return fs
    .readdirSync(place)
    .map((name) => path.join(place, name))
    .filter((child) => !PASSED_OVER.has(path.basename(child)) && !gitDirOf(child))
    .flatMap((child) => filesUnder(child, seen));
}

/** From the current folder, unless the file lies outside the project. */
export function nameFrom({ cwd, env }: Runtime, file: string): string {
  const here = canonical(cwd);
  return isWithin(file, treeAt(here, env)?.root ?? here) ? relativeTo(here, file) : file;
}
