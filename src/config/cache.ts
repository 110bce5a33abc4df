// Parsing and checking a file cold takes longer than all else that a read-only hook call does, so the result is kept
// beside the content that it came from. Trust is applied afterwards and is never cached.
import { version } from "../../package.json";
import { orUndefined } from "../system/errors.ts";
import { shortHash } from "../system/hash.ts";
import { userFolder } from "../system/paths.ts";
import type { Env } from "../system/runtime.ts";
import { shapeOf } from "../system/state/shape.ts";
import { State } from "../system/state/state.ts";
import type { ParsedConfig } from "./read.ts";

interface Entry extends Pick<ParsedConfig, "settings"> {
  readonly version: string;
  /** The file as Base64, so that a hit needs no decoding. */
  readonly content: string;
}

const isEntry = shapeOf<Entry>({ version: "string", content: "string", settings: "array" });

export function cachedReading(env: Env, file: string, bytes: Buffer, read: () => ParsedConfig): ParsedConfig {
  const cache = new State(userFolder("cache", env));
  const name = `config/${shortHash(file)}.json`;
  const entry = cache.read(name, isEntry);
  const content = bytes.toString("base64");
  if (entry?.version === version && entry.content === content) return { settings: entry.settings, mistakes: [] };
  const reading = read();
  // A home that cannot be written to only costs time.
  if (reading.mistakes.length === 0)
    orUndefined(() => cache.write(name, { version, content, settings: reading.settings }));
  return reading;
}
