import fs from "node:fs";
import { expect, test } from "vitest";
import { baselineOf } from "../../src/guard/notices/baseline.ts";
import { driftOf, isHomeGone } from "../../src/guard/notices/drift.ts";
import { Sessions } from "../../src/sessions/registry.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { treeAt } from "../../src/system/git/trees.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";

const HEADING = "cotenant: something moved under you. Tell the person in one line, and carry on.";
const PERSON = "the person or a script";

const withoutIds = (text) => text.replace(/\b[0-9a-f]{7}\b/g, "ID");
const told = (...facts) => [HEADING, ...facts].join("\n");
const changed = (by, files) => told(`Changed since your edit, by ${by}: ${files}. Read before you write there again.`);

test("when the person switches branch, a session hears once, before its next edit", () => {
  const box = scene();
  const ben = box.start("ben");
  ben.edits("a.txt");
  box.sh("git switch -qc other");
  expect(ben.propose({ file: "b.txt", from: "line 2\n", to: "x\n" }).text).toBe(
    told(`HEAD was switched from main to other by ${PERSON}.`),
  );
  expect([ben.edits("c.txt").text, ben.prompt().text]).toEqual(["", ""]);
  const sessions = new Sessions(scopeAt(box.runtime()));
  expect(baselineOf(sessions.scope, sessions.find(ben.id))).toMatchObject([{ root: box.repo, branch: "other" }]);
});

test("when the person switches branch, a session hears before its next commit", () => {
  const box = scene();
  const ben = box.start("ben");
  ben.edits("a.txt");
  box.sh("git switch -q --detach");
  expect(withoutIds(ben.propose("git commit -am x").text)).toContain("switched from main to ID (detached)");
});

test("a move names who made it, and what was gained or dropped", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.commits("a.txt");
  expect(ben.prompt().text).toBe('cotenant: 1 new commit ("Change line 2 of a.txt") by session "ana".');
  box.sh("git reset -q --hard HEAD~");
  expect(withoutIds(ben.prompt().text)).toBe(
    told(`main was moved from ID to ID by ${PERSON}: 1 dropped commit ("Change line 2 of a.txt").`),
  );
  ana.runs("COTENANT_OVERRIDE=1 git switch -qc hers");
  expect(ben.prompt().text).toContain('switched from main to hers by session "ana"');
});

test("a session's own commits, switches and resets are not drift, nor are its subagent's", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.commits("a.txt");
  ana.runs("git switch -qc topic && git commit -q --amend -m again");
  const helper = ana.subagent("helper");
  helper.commits("b.txt");
  helper.end();
  expect(ana.prompt().text).toBe("");
  ana.runs("git reset -q --soft HEAD~");
  expect([ana.edits("c.txt").text, ana.prompt().text]).toEqual(["", ""]);
});

test("nor is a commit made through `cotenant commit`", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.edits("a.txt");
  expect(ana.runs("cotenant commit -m mine").status).toBe(0);
  expect(ana.prompt().text).toBe("");
});

test("somebody else's move is still told when the session's own has come after it", () => {
  const box = scene();
  const ana = box.start("ana");
  box.sh("git commit -q --allow-empty -m theirs");
  ana.runs("git switch -qc topic");
  expect(withoutIds(ana.prompt().text)).toBe(
    told(`main was moved from ID to ID by ${PERSON}: 1 new commit ("theirs").`),
  );
  expect(ana.prompt().text).toBe("");
});

test("a change to a session's uncommitted file is told once, with who made it", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  for (const file of ["a.txt", "b.txt"]) ana.edits(file);
  ben.edits("a.txt", 10);
  expect([ana.prompt().text, ana.prompt().text]).toEqual([changed('session "ben"', "a.txt"), ""]);
  for (const file of ["a.txt", "b.txt", "c.txt"]) box.edit(file, 15);
  expect(ana.edits("b.txt", 5).text).toContain(changed(PERSON, "b.txt"));
  expect(ana.prompt().text).toBe(changed(PERSON, "a.txt"));
  box.sh("git checkout -q a.txt");
  expect([ana.prompt().text, ana.prompt().text]).toEqual([
    expect.stringMatching(/^cotenant: your uncommitted work in a.txt was wiped out outside any call.*`$/),
    "",
  ]);
});

test("layout, committed work, generated files and a subagent's edits are no news", () => {
  const box = scene(["a.txt", "b.txt", "c.txt", "yarn.lock"]);
  const ana = box.start("ana");
  ana.commits("b.txt");
  for (const file of ["a.txt", "c.txt", "yarn.lock"]) ana.edits(file);
  box.write("a.txt", box.read("a.txt").replaceAll("line", "\tline"));
  box.write("b.txt", LINES);
  box.edit("yarn.lock", 9);
  ana.subagent("helper").edits("c.txt", 9);
  expect(ana.prompt().text).toBe("");
});

test("a session's own stash, restore, move and switch do not come back as somebody else's changes", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.edits("a.txt");
  const steps = ["git stash", "git stash pop", "git restore a.txt", "cotenant restore a.txt --yes", "mv a.txt d.txt"];
  for (const step of [...steps, "git switch -qc topic && git add -A && git commit -qm x", "git switch -q main"]) {
    expect([step, ana.runs(step).status, ana.prompt().text]).toEqual([step, 0, ""]);
  }
});

test("a peer's rewrite of the session's own lines is told by the guard, and not again as drift", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt");
  ben.runs({ file: "a.txt", from: "line 2 by ana\n", to: "ben's now\n" });
  const { text } = ana.prompt();
  expect(text).toContain("a.txt");
  expect(text).not.toContain(HEADING);
});

test("before an edit, when nothing has moved, no git is started", () => {
  const box = scene().addRemote();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ben.edits("b.txt");
  for (let line = 1; line < 20; line++) ana.edits("a.txt", line);
  box.program("git", 'echo "$*" >> "$HOME/git.log"');
  const sessions = new Sessions(scopeAt(box.runtime()));
  expect(driftOf(sessions, sessions.find(ana.id), treeAt(box.repo), "edit", ["a.txt", "b.txt", "new.txt"])).toEqual([]);
  expect(box.exists("../home/git.log")).toBe(false);
  expect(sessions.scope.state.damage.size).toBe(0);
});

test("a session is told once that its worktree has lost its .git", () => {
  const box = scene();
  box.sh("git worktree add -q inner");
  const ana = box.start("ana", "inner");
  const isGone = () => isHomeGone(scopeAt(box.runtime()), new Sessions(scopeAt(box.runtime())).find(ana.id));
  expect(isGone()).toBe(false);
  box.write("inner/.worktree", "");
  fs.rmSync(box.path("inner/.git"));
  expect(isGone()).toBe(true);
  expect([ana.prompt().text, ana.prompt().text]).toEqual([
    told(
      `Your tree ${box.path("inner")} is gone: the folder is no longer a working tree, so git there now acts on ${box.repo}.`,
    ),
    "",
  ]);
});

test.each(["inner", "../outer"])("a session is told that its tree %s was removed", (folder) => {
  const box = scene();
  box.sh(`git worktree add -q ${folder}`);
  const ana = box.start("ana", folder);
  box.sh(`git worktree remove -ff ${folder}`);
  ana.cwd = box.repo;
  expect(ana.prompt().text).toBe(told(`Your tree ${box.path(folder)} is gone: its folder was removed or moved.`));
});

test("in a workspace, a session that stands in no repository hears of those it wrote in", () => {
  const box = scene();
  box.write("../.cotenant.json", "{}");
  const ana = box.start("ana", "..");
  expect(ana.greeting.split("\n")).toHaveLength(1);
  ana.edits(box.path("a.txt"));
  box.sh("git switch -qc other");
  expect(ana.prompt().text).toBe(told(`In ${box.repo}: HEAD was switched from main to other by ${PERSON}.`));
});

test("a damaged baseline starts again without a word", () => {
  const box = scene();
  const ana = box.start("ana");
  box.sh("for file in .git/cotenant/notes/*/baselines/*; do echo junk > $file; done");
  expect(ana.prompt()).toMatchObject({ text: "", toPerson: "" });
  box.sh("git switch -qc other");
  expect(ana.prompt().text).toContain("to other");
});

test("others' commits are told once in a turn, and their edits beside one's own once for each file", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ben.edits("b.txt", 2);
  ana.commits("a.txt", 2);
  ana.edits("b.txt", 9);
  expect(ben.prompt().text).toMatch(/1 new commit.*\nChanged since your edit/);

  ana.commits("a.txt", 9);
  ana.edits("b.txt", 15);
  expect(ben.edits("b.txt", 4).text).toBe("");
  ana.runs({ file: "b.txt", from: "line 4 by ben", to: "line 4, better" });

  expect(ben.prompt().text).toContain("b.txt");
});
