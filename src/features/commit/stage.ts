// Stages the caller's changes and nobody else's.
import { join } from "node:path";
import { Blame } from "../../ownership/blame.ts";
import { handOverStaged } from "../../ownership/hand-over.ts";
import { unique } from "../../system/collections.ts";
import { setEntries, writeIndex } from "../../system/git/index-file.ts";
import { gitIn, type Tree } from "../../system/git/trees.ts";
import { lstat } from "../../system/paths.ts";
import { asStored, stagedOver, stagedOwnersWithout } from "../shared/entries.ts";
import { markOf, type Requester } from "../shared/requester.ts";
import { checkedPlan } from "./checks.ts";
import { type CommitRequest, selectionFor } from "./selection.ts";

/** Gives the paths. */
export function stageOwnWork(who: Requester, tree: Tree, request: CommitRequest): string[] {
  const blame = new Blame(who.scope, who.sessions);
  const selection = selectionFor(who, blame, tree, request);
  const { files } = checkedPlan(who, blame, tree, selection);
  const git = gitIn(who.scope.runtime, tree);
  const whole = files.filter(({ source }) => source === "file" || source === "submodule").map(({ path }) => path);
  const parts = files
    .filter(({ source }) => source === "lines")
    .map(({ path, base, version }) => {
      const after = asStored(git, blame, { tree, path }, version) ?? undefined;
      const by = unique([...markOf(who).by, ...stagedOwnersWithout(blame, tree, path, selection.isChosen)]);
      return {
        path,
        by,
        version: stagedOver(git, blame, tree, { file: path, before: base ?? undefined, after }, selection.isChosen),
      };
    });
  const [present, gone] = [true, false].map((is) =>
    whole.filter((path) => Boolean(lstat(join(tree.root, path))) === is),
  );
  setEntries(
    git,
    new Map([
      ...parts.map(({ path, version }) => [path, version] as const),
      ...(gone ?? []).map((path) => [path, null] as const),
    ]),
  );
  const names = (present ?? []).map((path) => `${path}\0`).join("");
  if (names) writeIndex(git, ["update-index", "-z", "--add", "--replace", "--stdin"], names);
  handOverStaged(blame.contents, tree, parts);
  return files.map(({ path }) => path);
}
