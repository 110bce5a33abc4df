// What the watcher keeps of changes that no hook sees.
import fs from "node:fs";
import { expect, test } from "vitest";
import { until } from "../../harness/sandbox.mjs";
import { collect } from "../../src/features/gc/collect.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { STATE, stateHolds } from "../gc/support.ts";
import { owners } from "../guard/support.ts";
import { LINES } from "../support/sandbox.ts";
import { watchedScene, watching } from "./support.ts";

const TYPED = `${LINES}typed\n`;
const isLeftForHooks = (box) => until(() => box.exists(".git/cotenant/v2/unchecked.jsonl"));

test("a save outlives the person's own checkout, and the person hears of it but the model does not", async () => {
  const { box, ana } = await watching();
  await box.saves("a.txt", TYPED);
  box.sh("git checkout -q a.txt");
  await isLeftForHooks(box);
  const { text, toPerson } = ana.runs("true");
  expect(text).toBe("");
  box.sh(/`(cotenant restore[^`]*)`/.exec(toPerson)[1]);
  expect(box.read("a.txt")).toBe(TYPED);
  expect(ana.runs("true").toPerson).toBe("");
});

test("a session's edit that a rewind takes is told at its next call, even a reading one", async () => {
  const { box, ana } = await watching();
  ana.edits("a.txt");
  box.write("a.txt", LINES);
  await isLeftForHooks(box);
  ana.runs(/`(cotenant restore[^`]*)`/.exec(ana.hears())[1]);
  expect(owners(box)).toEqual({ "a.txt": "ana" });
});

test("work that the person commits or stashes is no loss", async () => {
  const { box, ana } = await watching();
  ana.edits("a.txt");
  await box.saves("b.txt", TYPED);
  box.sh("git commit -qm mine a.txt && git stash -q");
  await isLeftForHooks(box);
  const { text, toPerson } = ana.runs("true");
  expect(text + toPerson).not.toMatch(/wiped|has gone/);
});

test("a save by rename, one in new folders and an ignored one are all kept", async () => {
  const { box } = await watching({ "a.txt": LINES, ".gitignore": "*.local\n" });
  box.write("../draft", TYPED);
  fs.renameSync(box.path("../draft"), box.path("a.txt"));
  await box.kept("a.txt");
  await box.saves("new/deep/idea.md", "an idea\n");
  await box.saves("settings.local", "a setting\n");
  box.sh("git checkout -q . && git clean -qfdx -e .cotenant.json");
  expect(box.restores("a.txt", "typed")).toBe(true);
  expect(box.restores("new/deep/idea.md", "an idea")).toBe(true);
  expect(box.restores("settings.local", "a setting")).toBe(true);
});

test("a folder that is deleted and made again is still watched", async () => {
  const { box } = await watching({ "src/a.txt": LINES });
  box.sh("rm -r src && git checkout -q src");
  await box.saves("src/a.txt", "first\n");
  await box.saves("src/a.txt", "second\n");
  expect(box.restores("src/a.txt", "first")).toBe(true);
});

test("a save during a script that then reverts it is restored, and the caller is told", async () => {
  const { box, ana } = await watching();
  box.program("regenerate", "git checkout -q .");
  const call = ana.propose("regenerate");
  await box.saves("a.txt", TYPED);
  const { toPerson } = call.finish();
  box.sh(/`(cotenant restore[^`]*)`/.exec(toPerson)[1]);
  expect(box.read("a.txt")).toBe(TYPED);
});

test("a save while a reset waits for approval is restored, and the person is told", async () => {
  const { box, ana } = await watching();
  ana.edits("b.txt");
  const call = ana.propose("git reset -q --hard");
  await box.saves("a.txt", TYPED);
  box.sh(/`(cotenant restore[^`]*)`/.exec(call.finish().toPerson)[1]);
  expect(box.read("a.txt")).toBe(TYPED);
});

/** Keeps the look at a save of b.txt waiting for git, until `release`. */
async function withSlowLook(files) {
  const { box } = await watching(files);
  const [gate, waiting, git] = [box.path("../gate"), box.path("../waiting"), box.sh("command -v git")];
  const wait = `while [ -e ${gate} ]; do : >${waiting}; sleep 0.02; done`;
  box.program("git", `case "$*" in *ls-tree*b.txt) ${wait}; esac; exec ${git} "$@"`);
  await until(() => box.exists(".git/cotenant/v2/latest"));
  box.write(gate, "");
  box.write("b.txt", TYPED);
  await until(() => box.exists(waiting));
  const save = async (file, text) => {
    const { folders } = box.readyWatcher();
    box.write(file, text);
    // Once the watcher has a folder that was made after the save, it has copied the file.
    fs.mkdirSync(box.path(`after-${folders}`));
    await until(() => box.readyWatcher()?.folders > folders);
  };
  return { box, save, release: () => fs.rmSync(gate) };
}

const isRecorded = (box, text) => {
  const blob = box.sh("git hash-object --stdin", { input: text });
  return until(() => box.run(`grep -rqs ${blob} .git/cotenant/v2/timelines`).status === 0);
};

test("saves that come and go while a look waits for git are all kept, and the last is restored", async () => {
  const { box, save, release } = await withSlowLook();
  for (const text of ["first\n", "second\n", "first\n"]) await save("b.txt", text);
  box.sh("git checkout -q b.txt");
  release();

  await isRecorded(box, "second\n");
  expect(box.restores("b.txt", "first")).toBe(true);
});

test("files that are deleted while a look waits for git are kept, the ignored one outside the checkout", async () => {
  const { box, save, release } = await withSlowLook({ "b.txt": LINES, "keys/README": "" });
  await save("keys/.gitignore", "*.pem\n");
  await save("keys/own.pem", "made-up key\n");
  await save("notes.log", "typed notes\n");
  box.sh("rm keys/.gitignore keys/own.pem notes.log");
  release();

  await isRecorded(box, "typed notes\n");
  expect(stateHolds(box, "made-up key", [STATE])).toBe(false);
  expect([box.restores("keys/own.pem", "made-up key"), box.restores("notes.log", "typed notes")]).toEqual([true, true]);
});

test("a tree that is added later is watched, and can be removed", async () => {
  const { box } = await watching();
  box.sh("git worktree add -q ../side");
  await box.ready("../side");
  await box.saves("../side/a.txt", TYPED);
  box.sh("git checkout -q . && cotenant restore --yes a.txt", { cwd: "../side" });
  expect(box.read("../side/a.txt")).toBe(TYPED);
  box.sh("git worktree remove --force ../side");
  await until(() => box.readyWatcher()?.trees.length === 1);
  expect(box.exists("../side")).toBe(false);
});

test("a save in a submodule is restored from the tree around it", async () => {
  const box = watchedScene();
  box.sh(
    "git clone -q . ../lib && git -c protocol.file.allow=always submodule add -q ../lib lib && git commit -qm lib",
  );
  box.start("ana");
  await box.ready("lib");
  await box.saves("lib/a.txt", TYPED);
  box.sh("git -C lib checkout -q .");
  expect(box.restores("lib/a.txt", "typed")).toBe(true);
});

test("after more events than the system queues, a scan finds the save and the new folder", async () => {
  const { box, watcher } = await watching({ "a.txt": LINES, "noise/x": "", "noise/y": "" });
  process.kill(watcher.pid, "SIGSTOP");
  for (let count = 0; count < 20_000; count++) fs.utimesSync(box.path(`noise/${count % 2 ? "x" : "y"}`), count, count);
  box.write("a.txt", TYPED);
  box.write("late/note.md", "first\n");
  process.kill(watcher.pid, "SIGCONT");
  await box.kept("a.txt");
  await box.kept("late/note.md");
  await until(() => box.readyWatcher()?.folders === 3);
  await box.saves("late/note.md", "second\n");
  expect(box.restores("late/note.md", "first")).toBe(true);
});

test("an ignored folder takes no watches", async () => {
  const box = watchedScene({ "src/a.txt": LINES, ".gitignore": "node_modules\n" });
  box.write("node_modules/left/pad/index.js", "");
  box.start("ana");
  expect((await box.ready()).folders).toBe(2);
});

test("autosaves are thinned, but not the version before a loss", async () => {
  const { box } = await watching();
  const drafts = ["o", "on", "one", "one t", "one two\nthree\nfour\nfive"].map((text) => `${LINES}${text}\n`);
  for (const draft of [...drafts, `${LINES}oops\n`]) await box.saves("a.txt", draft);
  const versions = () => JSON.parse(box.sh("cotenant snapshots a.txt --json")).snapshots;
  const before = versions().length;
  box.killWatchers();
  box.skew = 3 * 3600_000;
  collect(scopeAt(box.runtime()));
  expect(versions().length).toBeLessThan(before - 1);
  expect(box.restores("a.txt", "five")).toBe(true);
});
