// The paths that an opaque command names. They are kept as hashes, since any word of a command may be a secret.
import path from "node:path";
import { unique } from "../system/collections.ts";
import type { Tree } from "../system/git/trees.ts";
import { shortHash } from "../system/hash.ts";
import { isWithin, lstat, relativeTo } from "../system/paths.ts";

const MOST_WORDS = 500;

const hashOf = (name: string): string => shortHash(name).slice(0, 7);

/**
 * Each of `texts` is an argument or an inline script. A folder counts only if it is yet to be made: `eslint src` does
 * not make the person's saves in there its own.
 */
export function namedIn(tree: Tree, cwd: string, texts: readonly string[]): string[] {
  const words = texts.flatMap((text) => [
    text,
    ...[...text.matchAll(/"([^"\n]+)"|'([^'\n]+)'/g)].flatMap((match) => match[1] ?? match[2] ?? []),
    ...text.split(/[\s"'`(),;=<>|&[\]]+/),
  ]);
  const files = unique(words.filter((word) => word !== "" && word.length < 256 && !/[\0\n]/.test(word)))
    .slice(0, MOST_WORDS)
    .map((word) => path.resolve(cwd, word));
  return files.flatMap((file) =>
    isWithin(file, tree.root) && !lstat(file)?.isDirectory() ? hashOf(relativeTo(tree.root, file)) : [],
  );
}

/** Whether the file, or a folder above it, is among those. */
export const isNamed = (named: readonly string[], file: string): boolean =>
  named.length > 0 &&
  file.split("/").some((_, depth, parts) => named.includes(hashOf(parts.slice(0, depth + 1).join("/"))));
