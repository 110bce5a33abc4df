// A user's file, read and written back in its own encoding.
import fs from "node:fs";
import { isMissing } from "../../system/errors.ts";

export interface TextFile {
  /** Undefined if there is no such file. */
  readonly text: string | undefined;
  readonly encode: (text: string) => Buffer;
}

export function readBytesIfAny(file: string): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Undefined stands for no file. */
export const isSameContent = (a: Buffer | undefined, b: Buffer | undefined): boolean =>
  a && b ? a.equals(b) : a === b;

export function readTextFile(file: string): TextFile {
  const bytes = readBytesIfAny(file);
  if (!bytes) return { text: undefined, encode: (text) => Buffer.from(text) };
  const { decode, encode } = codecFor(bytes);
  const [, mark = "", text] = /^(\uFEFF*)(.*)$/s.exec(decode(bytes)) ?? [];
  return { text, encode: (changed) => encode(mark + changed) };
}

interface Codec {
  readonly decode: (bytes: Buffer) => string;
  readonly encode: (text: string) => Buffer;
}

const plain = (encoding: BufferEncoding): Codec => ({
  decode: (bytes) => bytes.toString(encoding),
  encode: (text) => Buffer.from(text, encoding),
});

const UTF16BE: Codec = {
  decode: (bytes) => Buffer.from(bytes).swap16().toString("utf16le"),
  encode: (text) => Buffer.from(text, "utf16le").swap16(),
};

function codecFor(bytes: Buffer): Codec {
  const mark = bytes.length % 2 === 0 ? bytes.toString("hex", 0, 2) : "";
  if (mark === "fffe") return plain("utf16le");
  if (mark === "feff") return UTF16BE;
  // Latin-1 gives any other bytes back as they came.
  return plain(Buffer.from(bytes.toString()).equals(bytes) ? "utf8" : "latin1");
}
