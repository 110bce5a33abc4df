// Unified diffs, as far as is needed to tell which files `git apply` changes and what they will hold.
import { unquotePath } from "../../system/git/quoting.ts";

interface Hunk {
  readonly oldStart: number;
  readonly newStart: number;
  readonly before: string[];
  readonly after: string[];
}

export interface FilePatch {
  /** Absent for a new file. */
  from: string | undefined;
  /** Absent for a deleted file. */
  to: string | undefined;
  copies: boolean;
  binary: boolean;
  /** The patch takes a change back, and so removes what somebody wrote. Any other patch is a targeted edit. */
  undoes: boolean;
  /** Its names start at the root of the tree, and not at the current folder. */
  readonly fromRoot: boolean;
  readonly hunks: Hunk[];
}

/** `git diff -R` swaps the prefixes too, so the first name starts with `b/`. */
export const isMadeBackwards = (names: string): boolean => /^"?b\/.* "?a\//s.test(names);

/** `strip` is the number of leading folders to take off each name. */
export function readPatch(text: string, strip: number): FilePatch[] {
  const nameIn = (field: string, folders = strip): string | undefined => {
    const name = unquotePath(field.replace(/\t.*|\r$/, ""));
    const parts = name.split("/");
    return name === "/dev/null" ? undefined : parts.slice(Math.min(folders, parts.length - 1)).join("/");
  };
  const lines = text.split("\n");
  const patches: FilePatch[] = [];
  const start = (name: string | undefined, fromRoot: boolean): FilePatch => {
    const patch = { from: name, to: name, copies: false, binary: false, undoes: false, fromRoot, hunks: [] };
    patches.push(patch);
    return patch;
  };
  let inHeader = false;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const patch = patches.at(-1);
    const [, action, side, name = ""] = /^(rename|copy) (from|to) (.*)/.exec(line) ?? [];
    if (line.startsWith("diff --git ")) {
      const names = line.slice("diff --git ".length);
      start(nameIn(names.slice(0, Math.floor(names.length / 2))), true).undoes = isMadeBackwards(names);
      inHeader = true;
    } else if (line.startsWith("--- ") && lines[index + 1]?.startsWith("+++ ")) {
      const current = inHeader && patch ? patch : start(undefined, false);
      [current.from, current.to] = [nameIn(line.slice(4)), nameIn(lines[++index]?.slice(4) ?? "")];
      if (!current.fromRoot && current.from && current.to) current.from = current.to;
      inHeader = false;
    } else if (patch && line.startsWith("@@ -")) index = readHunk(lines, index, patch.hunks);
    else if (!patch || !inHeader) continue;
    else if (side === "from" || side === "to") {
      patch[side] = nameIn(name, Math.max(0, strip - 1));
      patch.copies = action === "copy";
    } else if (line.startsWith("new file mode")) patch.from = undefined;
    else if (line.startsWith("deleted file mode")) patch.to = undefined;
    else if (/^(GIT binary patch|Binary files )/.test(line)) patch.binary = true;
  }
  return patches;
}

/** Returns the index of its last line. */
function readHunk(lines: readonly string[], at: number, hunks: Hunk[]): number {
  const [, oldStart, oldCount = "1", newStart, newCount = "1"] =
    /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/.exec(lines[at] ?? "") ?? [];
  const hunk: Hunk = { oldStart: Number(oldStart), newStart: Number(newStart), before: [], after: [] };
  let index = at;
  while (hunk.before.length < Number(oldCount) || hunk.after.length < Number(newCount)) {
    const line = lines[index + 1];
    if (line === undefined || !/^([-+ ]|$)/.test(line)) break;
    const unended = lines[index + 2]?.startsWith("\\") === true;
    const content = line.slice(1) + (unended ? "" : "\n");
    if (!line.startsWith("+")) hunk.before.push(content);
    if (!line.startsWith("-")) hunk.after.push(content);
    index += unended ? 2 : 1;
  }
  hunks.push(hunk);
  return index;
}

export const reversed = (patch: FilePatch): FilePatch => ({
  ...patch,
  from: patch.to,
  to: patch.from,
  undoes: !patch.undoes,
  hunks: patch.hunks.map((hunk) => ({
    oldStart: hunk.newStart,
    newStart: hunk.oldStart,
    before: hunk.after,
    after: hunk.before,
  })),
});

/** The text after the patch. Undefined when a hunk fits nowhere. */
export function patched(text: string, { hunks }: FilePatch): string | undefined {
  let lines: string[] = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  for (const { before, after, newStart } of hunks) {
    const starts = Array.from({ length: Math.max(0, lines.length - before.length + 1) }, (_, index) => index);
    const fitting = starts.filter((start) => before.every((line, offset) => lines[start + offset] === line));
    const [start] = fitting.sort((a, b) => Math.abs(a + 1 - newStart) - Math.abs(b + 1 - newStart));
    if (start === undefined) return undefined;
    lines = [...lines.slice(0, start), ...after, ...lines.slice(start + before.length)];
  }
  return lines.join("");
}
