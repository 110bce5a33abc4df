import path from "node:path";
import type { Blame } from "../../ownership/blame.ts";
import { attributesOf } from "../../system/git/attributes.ts";
import { mergesCleanly } from "../../system/git/merged.ts";
import { entriesAt } from "../../system/git/objects.ts";
import { gitIn, headOf, type Tree } from "../../system/git/trees.ts";

/** Whether this new content of a file would conflict with the other tree's version, as it is on disk there. */
export function editConflicts(blame: Blame, tree: Tree, file: string, content: Buffer, other: Tree): boolean {
  const { contents, repo } = blame;
  const git = gitIn(repo.runtime, tree);
  const [ourHead, theirHead] = [tree, other].map((each) => headOf(repo.runtime, each).commit);
  const fork = ourHead === theirHead ? ourHead : ourHead && theirHead && git.ask(["merge-base", ourHead, theirHead]);
  const [original, theirVersion] = [entriesAt(git, fork, [file]).get(file), contents.look(path.join(other.root, file))];
  if (theirVersion?.skipped) return false;
  const base = original && contents.read(original.blob);
  // A checkout may have CRLF where the repository has LF.
  const asStored = (bytes: Buffer): Buffer =>
    base?.includes("\r\n") ? bytes : Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  const onDisk = theirVersion ? contents.read(theirVersion.blob) : undefined;
  const [ours, theirs] = [asStored(content), onDisk && asStored(onDisk)];
  if (base?.equals(ours)) return false;
  if (!theirs) return base !== undefined;
  if (theirs.equals(ours) || base?.equals(theirs)) return false;
  if (mergesCleanly(git, repo.commonDir, ours, base ?? Buffer.alloc(0), theirs)) return false;
  return attributesOf(git, [file], ["merge"]).get(file)?.get("merge") !== "union";
}
