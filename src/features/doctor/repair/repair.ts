import path from "node:path";
import { occasion, snapshotTree } from "../../../ownership/snapshot.ts";
import { Contents, STORE, storeOf } from "../../../store/contents.ts";
import { LATEST } from "../../../store/latest.ts";
import type { Repository } from "../../../store/repository.ts";
import { uniqueBy } from "../../../system/collections.ts";
import { gitOf, treesOf } from "../../../system/git/trees.ts";
import { isUnder, lstat } from "../../../system/paths.ts";
import { blankDamagedLines, setAside } from "../../../system/state/damage.ts";
import type { State } from "../../../system/state/state.ts";
import { isView, rebuildViews, viewsBehind } from "./rebuild.ts";
import { type Flaw, flawsInRecords, flawsInStore, shapeFor } from "./survey.ts";

/** A workspace's state has no repository. */
export const flawsIn = (state: State, repo?: Repository): Flaw[] =>
  uniqueBy(
    [...flawsInRecords(state), ...(repo ? [...flawsInStore(repo), ...viewsBehind(repo)] : [])],
    ({ name }) => name,
  );

export const isRepairable = ({ kind }: Flaw): boolean => kind !== "newer" && kind !== "unreadable";

/** Keeps every good record, sets the damaged bytes aside, and rebuilds what can be had again. */
export function repairRecords(state: State, repo?: Repository): void {
  const flaws = flawsIn(state, repo);
  const repairable = flaws.filter(isRepairable).map(({ name }) => name);
  const spared = flaws.filter((flaw) => !isRepairable(flaw)).map(({ name }) => name);
  for (const { name, kind } of flaws) {
    if (kind === "whole") setAside(state, name);
    if (kind === "lines" && state.has(name)) blankDamagedLines(state, name, shapeFor(name));
  }
  if (!repo) return;
  const inStore = repairable.filter((name) => isUnder(name, STORE));
  if (inStore.length > 0) reopenStore(repo, inStore);
  if (repairable.some(isView)) rebuildViews(repo, repairable, spared);
  if (inStore.length > 0 && spared.length === 0) saveTreesAnew(repo);
}

/** A pack's index can be made again from the pack. An index alone is of no use. */
function reopenStore(repo: Repository, gone: readonly string[]): void {
  const { state, runtime } = repo;
  const store = storeOf(repo);
  // Its folders are made along with this file.
  state.remove(`${STORE}/HEAD`);
  store.ensureRepository();
  for (const name of gone) {
    const [pack, index] = [name.replace(/\.idx$/, ".pack"), name.replace(/\.pack$/, ".idx")];
    if (name === pack && name !== index) setAside(state, index);
    else if (name !== pack && state.has(pack)) gitOf(runtime, store.gitDir).text(["index-pack", state.path(pack)]);
  }
}

/** What is still in a working tree is not lost. The cache goes first, since it would say that all is saved already. */
function saveTreesAnew(repo: Repository): void {
  repo.state.removeFolder(LATEST);
  for (const tree of treesOf(repo.commonDir).filter(({ root }) => lstat(path.join(root, ".git"))))
    snapshotTree(new Contents(repo), tree, occasion("cotenant doctor --fix"), { onlyIfNew: true });
}
