import { hasWildcard, Pattern, unescapePattern } from "../../system/glob.ts";
import { type Files, isFolder, pathOf } from "./host.ts";
import { LIMITS } from "./limits.ts";
import { HOLE } from "./words.ts";

interface GlobRules {
  readonly dotglob?: boolean;
  readonly globstar?: boolean;
  readonly nocaseglob?: boolean;
}

/** The paths that a pattern matches, sorted. If they cannot be listed, the result is the fixed start plus a `HOLE`. */
export function glob(pattern: string, cwd: string | undefined, files: Files, rules: GlobRules): string[] {
  const segments = pattern.split("/");
  const fixed = segments.slice(0, Math.max(0, segments.findIndex(hasWildcard)));
  const start = unescapePattern(fixed.map((segment) => `${segment}/`).join(""));
  if (pathOf(start, cwd, files) === undefined) return [start + HOLE];

  const at = (name: string): string => pathOf(name, cwd, files) ?? name;
  let budget: number = LIMITS.entries;
  const entries = (folder: string, dots = rules.dotglob): string[] => {
    const names = budget < 0 ? [] : files.list(files.resolve(at(folder)));
    budget -= names.length;
    return names.filter((name) => dots || !name.startsWith("."));
  };
  const foldersUnder = (folder: string): string[] => [
    folder,
    ...entries(folder)
      .filter((name) => files.kindOf(at(folder + name)) === "folder")
      .flatMap((name) => foldersUnder(`${folder}${name}/`)),
  ];
  const matching = (folders: string[], segment: string): string[] => {
    const literal = unescapePattern(segment);
    if (!hasWildcard(segment))
      return folders.map((folder) => folder + literal).filter((name) => files.kindOf(at(name)));
    const wanted = new Pattern(segment, { ignoreCase: rules.nocaseglob });
    return folders.flatMap((folder) =>
      entries(folder, rules.dotglob || literal.startsWith("."))
        .filter((name) => wanted.matches(name))
        .map((name) => folder + name),
    );
  };

  let found = [start];
  for (const [index, segment] of [...segments.entries()].slice(fixed.length)) {
    const last = index === segments.length - 1;
    const deep = segment === "**" && rules.globstar;
    if (deep) found = found.flatMap(foldersUnder);
    if (deep && !last) continue;
    found = matching(found, segment);
    if (!last) found = found.filter((name) => isFolder(at(name), files)).map((name) => `${name}/`);
  }
  return budget < 0 ? [start + HOLE] : found.filter(Boolean).sort();
}
