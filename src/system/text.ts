// Names, paths and notes come from other agents and end up in a model's context and on a terminal.
import path from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { closestMatch } from "leven";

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

/** Somebody else's text, in quotes so that no reader takes it for cotenant's words. */
export const quoted = (text: string, limit = 80): string => JSON.stringify(printable(text, limit).replaceAll("`", "'"));

/** A path or ref for a message: bare when it is plain, quoted otherwise. */
export const shown = (name: string): string =>
  /^[\p{L}\p{N}_./@+:\\-]{1,160}$/u.test(name) ? name : withOwnBackslashes(quoted(name, 160));

/** Where they part folders, doubling them would name another path. */
const withOwnBackslashes = (text: string): string => (path.sep === "\\" ? text.replaceAll("\\\\", "\\") : text);

/** One word for a POSIX shell. It stays on one line and holds no backtick, so it can sit in a code span. */
export function shellWord(word: string): string {
  if (/^[\w./@%+:,-][\w./@%+=:,-]*$/.test(word)) return word;
  if (!word.includes("`") && word.search(UNPRINTABLE) < 0) return `'${word.replaceAll("'", "'\\''")}'`;
  const asBytes = (text: string): string =>
    [...Buffer.from(text)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  return `$'${word
    .replace(/[\\'`]/g, asBytes)
    .replaceAll("\n", "\\n")
    .replace(UNPRINTABLE, asBytes)}'`;
}

/** A command's last argument, with `--` in front if it would otherwise be read as an option. */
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

/** The candidate that `word` is most likely a typo of. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const lowered = candidates.map((candidate) => candidate.toLowerCase());
  const match = closestMatch(word.toLowerCase(), lowered, { maxDistance: Math.max(2, Math.floor(word.length / 3)) });
  return match === undefined ? undefined : candidates[lowered.indexOf(match)];
}

/** Text as editors save it: UTF-8, or UTF-16 with a byte order mark. The mark is left out. */
export const decodeText = (bytes: Buffer): string => legacyHookDecode(bytes);
