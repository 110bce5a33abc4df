import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { collect } from "../../src/features/gc/collect.ts";
import { listSnapshots } from "../../src/features/snapshots/snapshots.ts";
import { Blame } from "../../src/ownership/blame.ts";
import { workIn } from "../../src/ownership/lines/weave.ts";
import { Sessions } from "../../src/sessions/registry.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { treeAt } from "../../src/system/git/trees.ts";
import { DAY } from "../../src/system/time.ts";

export const STATE = ".git/cotenant";

export function opened(box) {
  const scope = scopeAt(box.runtime());
  const sessions = new Sessions(scope);
  return { scope, sessions, tree: treeAt(box.repo), blame: new Blame(scope, sessions) };
}

export const gc = (box, options) => collect(opened(box).scope, options);

export function wait(box, days) {
  box.skew += days * DAY;
}

export const snapshots = (box, path) => listSnapshots(opened(box), { path });

/** "TEXT: NAME" for each uncommitted line of a file. */
export function owners(box, path, layer = "file") {
  const { blame, sessions, tree } = opened(box);
  const weave = blame.weave({ tree, path, layer });
  return workIn(weave).map(({ index, how, mark }) => {
    const names = mark.by.map((id) => sessions.holderOf(id)?.name ?? "forgotten");
    return `${how} ${weave[index].text.trim()}: ${names.join() || "nobody"}`;
  });
}

export const backupOf = (box) => opened(box).scope.backup.root;

/** Whether the text is anywhere in these folders: in a record, a store, or a pack of commits. */
export function stateHolds(box, text, folders = [STATE, backupOf(box)]) {
  const scratch = fs.mkdtempSync(`${box.env.TMPDIR}/packs-`);
  const find = `find ${folders.join(" ")}`;
  const everything = `${find} -type f -name '*.json*' -exec cat {} +; git init -q --bare ${scratch}
    for pack in $(${find} -name '*.pack' ! -name 'pack-*'); do git --git-dir=${scratch} unpack-objects -q < $pack; done
    for store in ${scratch} $(${find} -name store.git); do git --git-dir=$store cat-file --batch-all-objects --batch; done`;
  return spawnSync("bash", ["-c", everything], { cwd: box.repo, env: box.env, maxBuffer: 2 ** 30 }).stdout.includes(
    text,
  );
}
