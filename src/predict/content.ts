import { isUtf8 } from "node:buffer";
import type { Content } from "./effect.ts";
import { LIMITS } from "./shell/limits.ts";
import { HOLE, isKnown } from "./shell/words.ts";

export const EMPTY: Content = { bytes: Buffer.alloc(0) };

/** A file's bytes as text that turns back into the same bytes, or else a hole. */
export const textIn = (bytes: Buffer | undefined): string =>
  bytes && bytes.length <= LIMITS.text && isUtf8(bytes) ? bytes.toString() : HOLE;

export const contentFrom = (text: string): Content | undefined =>
  isKnown(text) ? { bytes: Buffer.from(text) } : undefined;
