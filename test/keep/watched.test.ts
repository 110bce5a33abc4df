// The watcher keeps what hooks would, in the same places and within the same budget.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { expect, test } from "vitest";
import { until } from "../../harness/sandbox.mjs";
import { backupOf, STATE, stateHolds } from "../gc/support.ts";
import { LINES } from "../support/sandbox.ts";
import { watchedScene, watching } from "../watcher/support.ts";
import { advisedRestore, opaque, storedIn } from "./support.ts";

const KB = 1024;
const PROJECT = { "a.txt": LINES, "b.txt": LINES, ".gitignore": "plans/\ndist/\n.env\n*.log\n" };

test("ignored work is saved outside the checkout, and what is rebuildable is not saved", async () => {
  const { box } = await watching(PROJECT);
  for (const file of ["run.log", "dist/a.js", "plans/node_modules/x.js", "plans/deep/run.log"])
    box.write(file, "built\n");
  await box.saves(".env", "made-up key\n");
  await box.saves("plans/deep/next.md", "made-up plan\n");
  await box.saves("plans/deep/next.md", "replaced\n");

  expect([stateHolds(box, "made-up", [STATE]), stateHolds(box, "built")]).toEqual([false, false]);
  box.sh("rm .env");
  expect([box.restores(".env", "made-up key"), box.restores("plans/deep/next.md", "made-up plan")]).toEqual([
    true,
    true,
  ]);
});

test("a tracked file with a log's name is saved, in an ignored folder too", async () => {
  const box = watchedScene(PROJECT);
  box.sh("mkdir dist && touch dist/keep.js notes.log && git add -f dist notes.log && git commit -qm Forced");
  box.start("ana");
  await box.ready();

  box.write("dist/a.js", "built\n");
  for (const file of ["dist/keep.js", "notes.log"]) await box.saves(file, `by hand in ${file}\n`);

  expect(stateHolds(box, "built")).toBe(false);
});

test("a commit and saves that no hook saw outlive a checkout that is deleted bit by bit", async () => {
  const box = watchedScene(PROJECT).addRemote();
  box.start("ana");
  await box.ready();
  const backup = backupOf(box);
  box.sh("git commit -q --allow-empty -m Unpushed");
  await until(() => stateHolds(box, "Unpushed", [backup]));
  await box.saves("a.txt", "by hand\n");
  await box.saves("plans/next.md", "a plan\n");

  box.sh("rm -r a.txt b.txt plans");
  await until(() => box.run(`grep -rqs '"path":"b.txt".*"version":null' ${backup}`).status === 0);
  fs.rmSync(box.repo, { recursive: true });
  await until(() => box.watchers().length === 0);
  box.sh("cotenant restore --yes repo", { cwd: box.base });

  expect(["a.txt", "b.txt", "plans/next.md"].map((file) => box.read(file))).toEqual(["by hand\n", LINES, "a plan\n"]);
  expect(box.sh("git log -1 --format=%s")).toBe("Unpushed");
});

test("a nested worktree that only the watcher has looked at comes back", async () => {
  const { box, ana } = await watching(PROJECT);
  box.sh("git worktree add -q .trees/mine");
  await box.ready(".trees/mine");
  await box.saves(".trees/mine/todo.md", "by hand\n");

  box.sh(advisedRestore(ana.runs(opaque(box, "wipe", "rm -rf .trees")).text));

  expect(box.read(".trees/mine/todo.md")).toBe("by hand\n");
});

test("the budget holds with no hook and no collection, and a typed line stays", async () => {
  const box = watchedScene(PROJECT).configure({ snapshots: { maxStoreSize: "1MB" } });
  box.start("ana");
  await box.ready();
  await box.saves("a.txt", "by hand\n");
  box.sh("git checkout -q a.txt");

  for (let run = 0; run < 6; run++) {
    await box.saves("weights.bin", randomBytes(250 * KB));
    expect(Math.max(storedIn(box, STATE), storedIn(box, backupOf(box)))).toBeLessThan(1024 * KB);
  }

  expect(box.restores("a.txt", "by hand")).toBe(true);
});

test("in a home folder that hides untracked files, only the tracked ones are watched", async () => {
  const box = watchedScene();
  box.repo = box.env.HOME;
  for (const file of [".ssh/config", ".config/tool/rc", "Mail/inbox"]) box.write(file, "first\n");
  box.sh("git init -q && git config status.showUntrackedFiles no && git add .ssh/config && git commit -qm Dots");
  box.start("ana");
  const { folders } = await box.ready();

  for (const file of [".ssh/id_demo", ".netrc", "Mail/inbox"]) box.write(file, "made-up key\n");
  await box.saves(".ssh/config", "by hand\n");

  expect([folders, stateHolds(box, "made-up")]).toEqual([2, false]);
});
