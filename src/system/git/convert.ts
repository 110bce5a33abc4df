// Between a file's bytes on disk and what git stores of it: line ends, LFS and other filters.

import fs from "node:fs";
import path from "node:path";
import type { Runtime } from "../runtime.ts";
import { attributesOf } from "./attributes.ts";
import { setEntries } from "./index-file.ts";
import { sizesOf } from "./objects.ts";
import { type Git, LITERAL_PATHS } from "./run.ts";
import { withScratchObjects } from "./scratch.ts";
import { gitIn, type Tree } from "./trees.ts";

export interface Stored {
  readonly blob: string;
  readonly bytes: Buffer;
}

/** The bytes that a checkout would write for each path. It leaves no trace in the repository. */
export function asCheckedOut(runtime: Runtime, tree: Tree, files: ReadonlyMap<string, Stored>): Map<string, Buffer> {
  if (files.size === 0) return new Map();
  return withScratchObjects(gitIn(runtime, tree), tree.commonDir, (scratch, folder) => {
    const git = scratch.with({ GIT_INDEX_FILE: path.join(folder, "index") });
    ensureBlobs(git, [...files.values()]);
    setEntries(git, new Map([...files].map(([name, { blob }]) => [name, { blob, mode: "100644" }])));
    git.bytes(["checkout-index", "-a", `--prefix=${path.join(folder, "out")}/`]);
    return new Map([...files.keys()].map((name) => [name, fs.readFileSync(path.join(folder, "out", name))]));
  });
}

/** Writes those of the blobs that the repository lacks. */
export function ensureBlobs(git: Git, blobs: readonly Stored[]): void {
  const known = sizesOf(
    git,
    blobs.map(({ blob }) => blob),
  );
  for (const { blob, bytes } of blobs) {
    if (!known.has(blob)) git.bytes(["hash-object", "-w", "--stdin", "--no-filters"], { input: bytes });
  }
}

/** Writes a file's bytes into the repository as `git add` would store them, and gives the blob's id. */
export function storeAsAdded(git: Git, file: string, bytes: Buffer, mode: string): string {
  const isVerbatim = mode === "120000" || (bytes.includes("\r\n") && keepsCarriageReturns(git, file));
  return git.text(["hash-object", "-w", "--stdin", isVerbatim ? "--no-filters" : `--path=${file}`], { input: bytes });
}

/** Under `autocrlf` or `text=auto`, `git add` keeps the CRLF of a file that has it in the index. `hash-object` won't. */
function keepsCarriageReturns(git: Git, file: string): boolean {
  const [row = ""] = git.fields(["ls-files", "--eol", "-z", "--", file], { env: LITERAL_PATHS });
  if (!/^i\/(crlf|mixed) +w\/\S* +attr\/(text=auto| )/.test(row)) return false;
  return attributesOf(git, [file], ["filter", "ident", "working-tree-encoding"]).get(file)?.size === 0;
}
