// A note as a list of passages, each with its context in the Markdown: heading, checkbox, table header.

export interface Passage {
  /** Without emphasis, links or markers. A wrapped line keeps its newline. */
  readonly text: string;
  readonly line: number;
  /** The heading, or the line ending in a colon, that it stands under. */
  readonly under?: string;
  /** The state of its checkbox. */
  readonly ticked?: boolean;
  /** For a table's row. */
  readonly cells?: readonly { readonly text: string; readonly header: string }[];
}

const LONGEST_PASSAGE = 2000;
const FENCE = /^\s*(`{3,}|~{3,})\s*([\w+-]*)/;
const PROSE = /^(|text|txt|plain|md|markdown|ya?ml)$/i;
const MARKER = /^[\s>]*(?:(?:[-*+•]|\d{1,3}[.)])\s+)?(?:\[([ xX✓])\]\s+)?/;
const TABLE_RULE = /^(?=[^-]*-)[\s|:-]+$/;

/** Leaves out comments, struck-out text, and fenced code in any programming language. */
export function passagesOf(note: string): Passage[] {
  const lines = withoutCode(withoutComments(note).split(/\r\n|\r|\n/));
  const passages: Passage[] = [];
  let heading: string | undefined;
  let leadIn: string | undefined;
  let headers: string[] | undefined;
  for (const [index, raw] of lines.entries()) {
    const [marker = "", box] = MARKER.exec(raw) ?? [];
    const title = /^#{1,6}\s+(.*)/.exec(raw.trim())?.[1];
    const text = plain(title ?? raw.slice(marker.length));
    const next = lines[index + 1] ?? "";
    const isItem = /[^\s>]/.test(marker);
    if (!raw.includes("|")) headers = undefined;
    if (text === "" || TABLE_RULE.test(raw)) continue;
    if (raw.includes("|") && next.includes("|") && TABLE_RULE.test(next)) {
      headers = cellsOf(text);
      continue;
    }
    const last = passages.at(-1);
    if (last && !isItem && !title && !headers && continues(last, text, index + 1)) {
      passages[passages.length - 1] = { ...last, text: `${last.text}\n${text}` };
      continue;
    }
    if (!isItem && !headers) leadIn = undefined;
    const isRow = headers !== undefined || text.startsWith("|");
    const cells = isRow ? cellsOf(text).map((cell, at) => ({ text: cell, header: headers?.[at] ?? "" })) : undefined;
    const under = title === undefined ? (leadIn ?? heading) : undefined;
    passages.push({ text, line: index + 1, under, ticked: box === undefined ? undefined : box !== " ", cells });
    if (title !== undefined || /^(={3,}|-{3,})\s*$/.test(next)) heading = text;
    else if (text.endsWith(":")) leadIn = text;
  }
  return passages.flatMap(inPieces);
}

/** Reading a passage takes more than linear time, so a very long one is cut, after a sentence if possible. */
function inPieces(passage: Passage): Passage[] {
  if (passage.text.length <= LONGEST_PASSAGE) return [passage];
  const piece = new RegExp(
    `.{1,${LONGEST_PASSAGE}}(?:(?<=[.;] )|$)|.{1,${LONGEST_PASSAGE}}(?<= )|.{1,${LONGEST_PASSAGE}}`,
    "gs",
  );
  return (passage.text.match(piece) ?? []).map((text) => ({ text, line: passage.line }));
}

/** Notes often put one fact on each line, so two lines are joined only if the words show that a sentence runs on. */
function continues(last: Passage, text: string, line: number): boolean {
  const isAdjacent = last.text.length < LONGEST_PASSAGE && last.line + last.text.split("\n").length === line;
  const endsOpen = /\b(is|are|was|were|been|not|PRs?|issue|branch|and|the)$/.test(last.text);
  return isAdjacent && !last.cells && (endsOpen || /^(is|are|was|were|has|have|which|still|and)\b/.test(text));
}

function withoutComments(note: string): string {
  const [first = "", ...parts] = note.split("<!--");
  const uncommented = parts.map((part) => {
    const end = part.indexOf("-->");
    return end < 0 ? part : part.slice(0, end).replace(/[^\r\n]/g, "") + part.slice(end + "-->".length);
  });
  return first + uncommented.join("");
}

function withoutCode(lines: readonly string[]): string[] {
  let open: { fence: string; isProse: boolean } | undefined;
  return lines.map((line) => {
    const [, fence, language = ""] = FENCE.exec(line) ?? [];
    if (fence && !open) open = { fence, isProse: PROSE.test(language) };
    else if (open && fence?.startsWith(open.fence) && language === "") open = undefined;
    else return !open || open.isProse ? line : "";
    return "";
  });
}

const cellsOf = (row: string): string[] =>
  row
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim());

/** Code spans keep their backticks and their content. */
function plain(line: string): string {
  const linked = line
    .replace(/\p{Cf}|\p{Co}|\ufe0f/gu, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/~~[^~]{1,500}~~/g, "")
    .replace(/!?\[([^[\]]{0,300})\]\(<?([^\s()<>]{1,500})>?(?: "[^"]{0,200}")?\)/g, (_, label, target) =>
      linkText(label, target),
    );
  return linked
    .split(/(`[^`]*`)/)
    .map((part, index) => (index % 2 === 1 ? part : withoutEmphasis(part)))
    .join("")
    .trim();
}

const withoutEmphasis = (text: string): string =>
  text
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/(?<![/*])\*{1,3}(?![*/]|\.\w)/g, "")
    .replace(/(?<![\w/.])(_{1,2})([^_]{1,200})\1(?![\w/]|\.\w)/g, "$2")
    .replace(/<(https?:[^\s<>]{1,500})>/g, "$1")
    .replace(/\\([#_[\]])/g, "$1");

function linkText(label: string, target: string): string {
  if (/\/(pull|issues|merge_requests)\/\d/.test(target)) return target;
  return /^(\w+:|#)/.test(target) ? label : `\`${target.replace(/#.*/, "").replaceAll("%20", " ")}\``;
}
