// The difference between two versions, as text that is safe on a terminal and before a model.

import { align } from "../../ownership/lines/align.ts";
import { linesOf } from "../../ownership/lines/lines.ts";
import { isText, withoutCarriageReturn } from "../../ownership/lines/text.ts";
import type { Contents } from "../../store/contents.ts";
import type { Version } from "../../store/version.ts";
import { printable, shown } from "../../system/text.ts";

export interface FileDiff {
  readonly path: string;
  readonly status: "new" | "deleted" | "changed";
  readonly added: number;
  readonly removed: number;
  /** What the patch does not show: "binary", "ignored, so not shown", "mode 100644 to 100755". */
  readonly note?: string;
  /** Unified hunks, with control characters replaced. Empty where there is no text to show. */
  readonly patch: string;
}

const NO_TEXT: Readonly<Record<string, string>> = { "120000": "symlink", "160000": "submodule" };
const CONTEXT = 3;
const LONGEST_LINE = 2000;

interface Row {
  readonly sign: " " | "-" | "+";
  readonly text: string;
  /** How many lines of each version come before it. */
  readonly above: readonly [number, number];
}

export function diffOf(contents: Contents, path: string, from: Version | null, to: Version | null): FileDiff {
  const [a, b] = [linesOf(contents, from).slice(1), linesOf(contents, to).slice(1)];
  const status = !from ? "new" : !to ? "deleted" : "changed";
  if (![...a, ...b].every(isText)) {
    const note = NO_TEXT[to?.mode ?? ""] ?? NO_TEXT[from?.mode ?? ""] ?? "binary";
    return { path, status, added: 0, removed: 0, note, patch: "" };
  }
  const rows = rowsOf(a, b);
  const count = (wanted: Row["sign"]): number => rows.filter(({ sign }) => sign === wanted).length;
  const patch = hunksOf(rows).map(hunkText).join("\n");
  return { path, status, added: count("+"), removed: count("-"), note: noteOn(from, to, patch), patch };
}

export const withoutContent = (diff: FileDiff): FileDiff => ({ ...diff, note: "ignored, so not shown", patch: "" });

/** `src/a.ts (+3 -1)` */
export function diffSummary({ path, status, added, removed, note }: FileDiff): string {
  const counts = [added > 0 && `+${added}`, removed > 0 && `-${removed}`].filter(Boolean).join(" ");
  return `${shown(path)} (${[status !== "changed" && status, counts, note].filter(Boolean).join(", ") || "same"})`;
}

function noteOn(from: Version | null, to: Version | null, patch: string): string | undefined {
  if (!from || !to) return undefined;
  if (from.perm !== undefined && to.perm !== undefined && from.perm !== to.perm) {
    return `mode ${from.perm.toString(8)} to ${to.perm.toString(8)}`;
  }
  if (from.mode !== to.mode) return `mode ${from.mode} to ${to.mode}`;
  return patch === "" && from.blob !== to.blob ? "line ends" : undefined;
}

function rowsOf(a: readonly string[], b: readonly string[]): Row[] {
  const rows: Row[] = [];
  let [i, j] = [0, 0];
  const matches = align(a.map(withoutCarriageReturn), b.map(withoutCarriageReturn));
  for (const [nextI, nextJ] of [...matches, [a.length, b.length] as const]) {
    for (; i < nextI; i++) rows.push({ sign: "-", text: a[i] ?? "", above: [i, j] });
    for (; j < nextJ; j++) rows.push({ sign: "+", text: b[j] ?? "", above: [i, j] });
    if (i < a.length) rows.push({ sign: " ", text: a[i] ?? "", above: [i++, j++] });
  }
  return rows;
}

function hunksOf(rows: readonly Row[]): Row[][] {
  const spans: [number, number][] = [];
  for (const [index, { sign }] of rows.entries()) {
    if (sign === " ") continue;
    const last = spans.at(-1);
    if (last && index - CONTEXT <= last[1]) last[1] = index + CONTEXT + 1;
    else spans.push([Math.max(0, index - CONTEXT), index + CONTEXT + 1]);
  }
  return spans.map((span) => rows.slice(...span));
}

function hunkText(rows: readonly Row[]): string {
  const range = (side: 0 | 1, without: Row["sign"]): string => {
    const length = rows.filter(({ sign }) => sign !== without).length;
    return `${(rows[0]?.above[side] ?? 0) + Math.min(1, length)},${length}`;
  };
  return [`@@ -${range(0, "+")} +${range(1, "-")} @@`, ...rows.map(rowText)].join("\n");
}

function rowText({ sign, text }: Row): string {
  const line = Buffer.from(text.replace(/\r?\n$/, ""), "latin1")
    .toString()
    .slice(0, LONGEST_LINE + 1);
  const safe = line
    .split("\t")
    .map((part) => printable(part, LONGEST_LINE))
    .join("\t");
  return `${sign}${safe}${text.endsWith("\n") ? "" : "\n\\ No newline at end of file"}`;
}
