// What goes with a file or folder when it is removed or moved.
import path from "node:path";
import { uniqueBy } from "../../system/collections.ts";
import type { Tree } from "../../system/git/trees.ts";
import { relativeTo } from "../../system/paths.ts";
import type { Work } from "../effect.ts";
import type { FolderNode, Node, Overlay } from "./overlay.ts";
import type { Survey } from "./survey.ts";
import { workKey } from "./version.ts";

interface Belongings {
  readonly work: readonly Work[];
  /** Trees that exist before the call. */
  readonly trees: readonly Tree[];
}

export function belongingsOf(top: Node, overlay: Overlay, survey: Survey): Belongings {
  const work: Work[] = [];
  const trees: Tree[] = [];

  /** Looks at the real entries that matter, so that the walk meets them without listing any folder. */
  const reveal = (folder: FolderNode, source: string): void => {
    const find = (place: string): Node | undefined =>
      overlay.below(folder, relativeTo(source, place).split("/").filter(Boolean));
    for (const file of survey.filesUnder(source)) find(file);
    trees.push(...survey.treesUnder(source).filter((tree) => find(tree.root)));
  };

  const walk = (node: Node | undefined, revealed: string | undefined): void => {
    if (node?.kind !== "folder") {
      work.push(...(node?.version.work ?? []));
      return;
    }
    const { source, copied, children } = node;
    if (source && !copied && source !== revealed) reveal(node, source);
    for (const [name, child] of children) walk(child, source && path.join(source, name));
  };

  walk(top, undefined);
  return { work: uniqueBy(work, workKey), trees: uniqueBy(trees, (tree) => tree.root) };
}
