import { isUtf8 } from "node:buffer";
import type { Content } from "./effect.ts";
import { LIMITS } from "./shell/limits.ts";
import { HOLE, isKnown } from "./shell/words.ts";

export const EMPTY: Content = { bytes: Buffer.alloc(0) };

/** A file's bytes as text. A `HOLE` if they are too many, or are not UTF-8 and so would not survive the round trip. */
export const textIn = (bytes: Buffer | undefined): string =>
  bytes && bytes.length <= LIMITS.text && isUtf8(bytes) ? bytes.toString() : HOLE;

export const contentFrom = (text: string): Content | undefined =>
  isKnown(text) ? { bytes: Buffer.from(text) } : undefined;
