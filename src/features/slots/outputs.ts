// What a command leaves in its slot for the tree. Each output keeps its path: `target/app` goes to `TREE/target/app`.

import fs from "node:fs";
import path from "node:path";
import { unique } from "../../system/collections.ts";
import { matchesGlob } from "../../system/glob.ts";
import { freshId } from "../../system/hash.ts";
import { canonical, copyExactly, lstat, namesIn } from "../../system/paths.ts";
import { TEMPORARY_SUFFIX } from "../../system/state/files.ts";

/** Before a slot serves another tree, so that the last tree's outputs are not mistaken for the new tree's. */
export function clearOutputs(slotFolder: string, outputs: readonly string[]): void {
  for (const file of filesOf(slotFolder, outputs)) fs.rmSync(path.join(slotFolder, file), { force: true });
}

/** Returns the outputs that matched nothing. */
export function copyOutputs(slotFolder: string, outputs: readonly string[], tree: string): string[] {
  for (const file of filesOf(slotFolder, outputs)) replace(path.join(slotFolder, file), path.join(tree, file));
  return outputs.filter((output) => filesOf(slotFolder, [output]).length === 0);
}

function filesOf(root: string, outputs: readonly string[]): string[] {
  const below = (entry: string): string[] => {
    const stats = lstat(path.join(root, entry));
    if (!stats?.isDirectory()) return stats?.isFile() || stats?.isSymbolicLink() ? [entry] : [];
    return namesIn(path.join(root, entry)).flatMap((name) => below(path.posix.join(entry, name)));
  };
  const matches = (output: string): string[] => {
    const glob = path.posix.normalize(output.replaceAll("\\", "/"));
    const base = glob.replace(/\/?[^/]*[*?[{(!].*/s, "");
    return below(base).filter((file) => base === glob || matchesGlob(file, [`/${glob}`]));
  };
  return unique(outputs.flatMap(matches));
}

/** By rename, so that a program that is running from the old file is neither broken nor in the way. */
function replace(from: string, to: string): void {
  // The tree's folder may be a link into this very slot.
  if (canonical(path.dirname(from)) === canonical(path.dirname(to))) return;
  const temporary = `${to}.${freshId()}${TEMPORARY_SUFFIX}`;
  try {
    copyExactly(from, temporary);
    fs.renameSync(temporary, to);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}
