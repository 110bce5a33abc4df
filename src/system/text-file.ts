// A user's file that cotenant edits. Every byte that the edit does not concern stays as it is.
import fs from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { utf16fromString } from "@exodus/bytes/utf16.js";
import { groupBy } from "./collections.ts";
import { isMissing } from "./errors.ts";
import { decodeText } from "./text.ts";

const NOT_ASCII = /[^\0-\x7f]+/g;

export function readBytesIfAny(file: string): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** A file that is missing reads as empty. */
export const readTextFile = (file: string): string => decodeText(readBytesIfAny(file) ?? Buffer.of());

/** The bytes for `text`, which is an edited `decodeText(original)`. Throws if the original would not survive. */
export function encodeEdited(text: string, original: Buffer = Buffer.of()): Buffer {
  if (!encodeLike(decodeText(original), original).equals(original)) throw new Error("it is not valid UTF-16");
  return encodeLike(text, original);
}

function encodeLike(text: string, original: Buffer): Buffer {
  const encoding = getBOMEncoding(original);
  const marked = encoding ? `\uFEFF${text}` : text;
  if (encoding?.startsWith("utf-16"))
    return Buffer.from(utf16fromString(marked, encoding === "utf-16le" ? "uint8-le" : "uint8-be"));
  // Decoding turns a Latin-1 "é" into U+FFFD, so the file's own letters are copied from its bytes, in their order.
  const own = groupBy(original.toString("latin1").match(NOT_ASCII) ?? [], (run) => `${Buffer.from(run, "latin1")}`);
  const bytesOf = (run: string): string => own.get(run)?.shift() ?? Buffer.from(run).toString("latin1");
  return Buffer.from(marked.replace(NOT_ASCII, bytesOf), "latin1");
}
