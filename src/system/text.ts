// Names, paths and notes come from other agents and end up in a model's context and on a terminal.

const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const LISTED_AT_MOST = 5;

/** One line with no control characters, at most `limit` characters long. */
export function printable(text: string, limit = 160): string {
  const clean = text.replace(/[\r\n\t]+/g, " ").replace(UNPRINTABLE, "?");
  return clean.length > limit ? `${clean.slice(0, limit - 1)}…` : clean;
}

/** Indented, and with the control characters escaped that JSON itself lets through. */
export const printableJson = (value: unknown): string =>
  JSON.stringify(value, undefined, 2).replace(UNPRINTABLE, (character) =>
    character === "\n" ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** Somebody else's text, marked off so that it cannot pass for ours. */
export const quoted = (text: string, limit = 80): string => JSON.stringify(printable(text, limit).replaceAll("`", "'"));

/** A path or ref for a message: bare when it is plain, quoted otherwise. */
export const shown = (name: string): string =>
  /^[\p{L}\p{N}_./@+:\\-]{1,160}$/u.test(name) ? name : quoted(name, 160);

/** One word for a POSIX shell. It stays on one line and holds no backtick, so it can sit in a code span. */
export function shellWord(word: string): string {
  if (/^[\w./@%+:,-][\w./@%+=:,-]*$/.test(word)) return word;
  if (!word.includes("`") && word.search(UNPRINTABLE) < 0) return `'${word.replaceAll("'", "'\\''")}'`;
  const asBytes = (text: string): string =>
    [...Buffer.from(text)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  return `$'${word.replace(/[\\'`]/g, asBytes).replace(UNPRINTABLE, asBytes)}'`;
}

/** A word that no option follows, and that a leading dash must not turn into one. */
export const shellOperand = (word: string): string => `${word.startsWith("-") ? "-- " : ""}${shellWord(word)}`;

export const shellLine = (argv: readonly string[]): string => argv.map(shellWord).join(" ");

/** The first five items, then a count. */
export function listed(items: readonly string[], separator = ", "): string {
  const more = items.length - LISTED_AT_MOST;
  return items.slice(0, LISTED_AT_MOST).join(separator) + (more > 0 ? `${separator}and ${more} more` : "");
}

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`;

export function sized(bytes: number): string {
  if (bytes < 2 ** 20) return `${Math.ceil(bytes / 2 ** 10)} KB`;
  return bytes < 2 ** 30 ? `${(bytes / 2 ** 20).toFixed(1)} MB` : `${(bytes / 2 ** 30).toFixed(1)} GB`;
}

/** The candidate that `word` is most likely a slip for. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const ranked = candidates
    .map((candidate) => ({ candidate, distance: editDistance(word.toLowerCase(), candidate.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance);
  const [best] = ranked;
  return best && best.distance <= Math.max(2, word.length / 3) ? best.candidate : undefined;
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** Text as editors save it: UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes.toString("utf16le", 2);
  if (bytes[0] === 0xfe && bytes[1] === 0xff && bytes.length % 2 === 0) {
    return Buffer.from(bytes.subarray(2)).swap16().toString("utf16le");
  }
  return bytes.toString("utf8").replace(/^\uFEFF/, "");
}
