// The patch format of Codex's `apply_patch`, which other clients use too.
import type { FileEdit, Replacement } from "./call.ts";

const HEADER = /^\s*\*\*\* (Add|Update|Delete) File:(.*)$/s;
const MOVE = /^\s*\*\*\* Move to:(.*)$/s;

interface Section {
  readonly verb: string;
  readonly path: string;
  readonly lines: string[];
}

/** Whatever is not part of a file's section is skipped, so a patch that is cut short still names its files. */
export function parsePatch(text: string): FileEdit[] {
  const sections: Section[] = [];
  let open: Section | undefined;
  for (const line of text.replace(/^\uFEFF/, "").split(/\r?\n/)) {
    // Inside an update, a line that starts with a space is context, whatever it says.
    const marker = open?.verb === "Update" && line.startsWith(" ") ? "" : line;
    const [, verb, path = ""] = HEADER.exec(marker) ?? [];
    if (verb) {
      open = { verb, path: path.trim(), lines: [] };
      if (open.path !== "") sections.push(open);
    } else if (marker.trim() === "*** End Patch") open = undefined;
    else open?.lines.push(line);
  }
  return sections.flatMap(editsOf);
}

function editsOf({ verb, path, lines }: Section): FileEdit[] {
  if (verb === "Delete") return [{ type: "delete", path }];
  if (verb === "Add") return [{ type: "write", path, content: sideOf(lines.filter(Boolean), "+") }];
  const to = MOVE.exec(lines[0] ?? "")?.[1]?.trim();
  const replacements = replacementsIn(lines.filter((line) => !line.startsWith("***")));
  const change: FileEdit = replacements.length > 0 ? { type: "change", path, replacements } : { type: "change", path };
  if (!to) return [change];
  return replacements.length > 0 ? [change, { type: "move", path, to }] : [{ type: "move", path, to }];
}

/** One replacement for each hunk of a diff. Hunks begin at `@@`. */
export function replacementsIn(lines: readonly string[]): Replacement[] {
  const hunks: string[][] = [[]];
  for (const line of lines.slice(0, lines.findLastIndex(Boolean) + 1)) {
    if (line.startsWith("@@")) hunks.push([]);
    else hunks.at(-1)?.push(line);
  }
  return hunks.filter((hunk) => hunk.length > 0).map((hunk) => ({ from: sideOf(hunk, " -"), to: sideOf(hunk, " +") }));
}

/** An empty line is context that has lost its space. A line that starts with `\` takes the newline off the last one. */
const sideOf = (lines: readonly string[], marks: string): string =>
  lines
    .map((line, at) =>
      marks.includes(line.charAt(0)) ? line.slice(1) + (lines[at + 1]?.[0] === "\\" ? "" : "\n") : "",
    )
    .join("");
