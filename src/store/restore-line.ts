import { primaryTree } from "../system/git/trees.ts";
import { shellLine } from "../system/text.ts";
import type { Repository } from "./scope.ts";

interface RestoreTarget {
  /** Absolute. With none, all that the call lost. */
  readonly files?: readonly string[];
  /** The root of a removed tree. */
  readonly tree?: string;
  readonly flags?: readonly ("--yes" | "--dry-run" | "--staged")[];
}

/** A command that works wherever its reader stands: `restore` finds the repository by a file, or is told it. */
export function restoreLine(
  { commonDir }: Pick<Repository, "commonDir">,
  snapshot: string,
  { files = [], tree, flags = ["--yes"] }: RestoreTarget = {},
): string {
  const where = files.length > 0 ? ["--", ...files] : ["--in", primaryTree(commonDir)?.root ?? commonDir];
  return shellLine(["cotenant", "restore", ...(tree ? [tree] : []), ...flags, "--from", snapshot, ...where]);
}
