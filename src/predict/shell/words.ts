// Text that is only partly known is a plain string with a HOLE for each unknown part, so that it can be joined,
// piped and even parsed again without losing the rest.
import { LIMITS } from "./limits.ts";

/** One argument, after expansion. */
export interface Word {
  /** Its value or, when that is not known, its source text. */
  readonly text: string;
  readonly known: boolean;
  /** The part of an unknown word that is known: `src/` in `src/$name`. */
  readonly prefix?: string;
  /** All that is known of an unknown word, with a `HOLE` for each part that is not. */
  readonly sketch?: string;
  /** The word came from a glob or from another command's output, so the caller did not name it. */
  readonly indirect?: boolean;
}

/** A Unicode noncharacter. It stands for any text: none, or many words and lines. */
export const HOLE = "\uffff";

/** Unknown text that git printed as commits or branches. A second noncharacter marks it, so it is no file's name. */
export const REVISIONS = `${HOLE}\ufffe`;

export const isRevision = ({ sketch }: Word): boolean => sketch?.replace(/[~^\d]*$/, "") === REVISIONS;

export const isKnown = (text: string): boolean => !text.includes(HOLE);

export const ifKnown = (text: string | undefined): string | undefined =>
  text !== undefined && isKnown(text) ? text : undefined;

export const bounded = (text: string): string => (text.length > LIMITS.text ? HOLE : text);

export function wordOf(sketch: string, { source, indirect }: { source?: string; indirect?: boolean } = {}): Word {
  const origin = indirect ? { indirect } : {};
  if (isKnown(sketch)) return { text: sketch, known: true, ...origin };
  const prefix = sketch.slice(0, sketch.indexOf(HOLE));
  return { text: (source ?? sketch).replaceAll(HOLE, "…"), known: false, prefix, sketch, ...origin };
}

export const wordsOf = (...texts: string[]): Word[] => texts.map((text) => wordOf(text));

/** A list of words of which nothing is known. */
export const UNKNOWN: readonly Word[] = wordsOf(HOLE);

export const sketchOf = (word: Word): string => (word.known ? word.text : (word.sketch ?? (word.prefix ?? "") + HOLE));

/** Another word made from this one, such as the value in `--out=value`. */
export const reworded = (word: Word, change: (sketch: string) => string): Word =>
  wordOf(change(sketchOf(word)), { source: word.text, indirect: word.indirect });

/** A word without its first characters, which are known. */
export const tail = (word: Word, start: number): Word => reworded(word, (text) => text.slice(start));

/** As much of a word's start as is known. */
export const knownStart = (word: Word): string => (word.known ? word.text : (word.prefix ?? ""));

/** The records of a text, without the empty one after the last separator. */
export function recordsOf(text: string, separator = "\n"): string[] {
  const records = text.split(separator);
  return records.at(-1) === "" ? records.slice(0, -1) : records;
}

export const joinRecords = (records: readonly string[], separator = "\n"): string =>
  records.map((record) => record + separator).join("");
