// Packs: those of cotenant's store, and those that hold dropped commits.
import fs from "node:fs";
import path from "node:path";
import { namesIn } from "../paths.ts";
import { RAW_CHANGES } from "./log.ts";
import { type Git, GitError, LITERAL_PATHS } from "./run.ts";
import { withScratchObjects } from "./scratch.ts";

/** `gc` runs while people work, so packing gets one thread and little memory. */
const MODEST = ["--threads=1", "--window=10", "--depth=50", "--window-memory=256m"];

/** The objects in a pack's index, each with the room that it takes in a pack of `packSize` bytes. */
export function packedSizes(git: Git, index: Buffer, packSize: number): Map<string, number> {
  const rows = git
    .lines(["show-index"], { input: index })
    .map((row) => row.split(" "))
    .map(([offset, id = ""]) => ({ id, offset: Number(offset) }))
    .sort((a, b) => a.offset - b.offset);
  return new Map(rows.map(({ id, offset }, row) => [id, (rows[row + 1]?.offset ?? packSize) - offset]));
}

/** Packs these objects and gives the new packs' names. Those with like paths are tried as each other's deltas. */
export function writePack(git: Git, prefix: string, objects: readonly { id: string; path: string }[]): string[] {
  const input = objects.map(({ id, path }) => `${id} ${path.replace(/[\r\n]/g, " ").slice(-200)}\n`).join("");
  const args = ["-c", "pack.writeReverseIndex=false", "pack-objects", "-q", "--delta-base-offset", ...MODEST, prefix];
  return git.lines(args, { input }).map((hash) => `pack-${hash}`);
}

/** Whether a pack of commits holds one of these blobs, or any version of these paths. True if git cannot tell. */
export function packHolds(
  git: Git,
  commonDir: string,
  { pack, tip }: { readonly pack: Buffer; readonly tip: string },
  wanted: { readonly blobs: ReadonlySet<string>; readonly paths: readonly string[] },
): boolean {
  return withScratchObjects(git, commonDir, (scratch, folder) => {
    try {
      scratch.text(["index-pack", "--stdin"], { input: pack });
      const inPack = new Set(idsInPacksOf(scratch, folder));
      const history = ["log", ...RAW_CHANGES, "--format=", "-m", "--root", "--full-history"];
      const changes = scratch.text([...history, tip, "--", ...wanted.paths], { env: LITERAL_PATHS });
      return [...wanted.blobs, ...(changes.match(/\b[0-9a-f]{40,64}\b/g) ?? [])].some((blob) => inPack.has(blob));
    } catch (error) {
      if (error instanceof GitError) return true;
      throw error;
    }
  });
}

function idsInPacksOf(git: Git, folder: string): string[] {
  const packs = path.join(folder, "objects/pack");
  return namesIn(packs)
    .filter((name) => name.endsWith(".idx"))
    .flatMap((name) => [...packedSizes(git, fs.readFileSync(path.join(packs, name)), 0).keys()]);
}
