import { expect, test } from "vitest";
import { change, follow, linesBy, shown, subjects, upstream } from "../finish/support.ts";
import { verdict } from "../guard/support.ts";
import { scene } from "../support/scene.ts";

const STALE = "deny stale-commit";

/** A topic branch with two commits of ana's, and a main that has moved since. */
function behind() {
  const box = scene().addRemote();
  box.sh("git switch -qc topic");
  const ana = box.start("ana");
  ana.commits("a.txt", 2);
  ana.commits("b.txt", 2);
  upstream(box, `echo theirs > theirs.txt && ${change("a.txt", 15)}`);
  box.sh("git fetch -q");
  return { box, ana };
}

test("a squash onto a ref that has moved is stopped, however it is spelled", () => {
  const { ana } = behind();
  for (const line of [
    "git reset --soft origin/main && git commit -m Squash",
    "git reset origin/main && git add -A && git commit -m Squash",
    "git reset -q origin/main; git commit -am Squash",
    "git update-ref HEAD origin/main && git commit -m Squash",
    "git reset --soft origin/main && git commit --amend --no-edit",
  ])
    expect(verdict(ana, line), line).toBe(STALE);
});

test("the advice makes the squash, and keeps what has landed", () => {
  const { box, ana } = behind();

  follow(ana, "git reset --soft origin/main && git commit -qm Squash");

  expect(subjects(box)).toEqual(["Squash", "Upstream", "first"]);
  expect(shown(box, "HEAD:a.txt")).toBe(linesBy({ 2: "ana", 15: "mate" }));
  expect([box.read("theirs.txt"), box.sh("git status --short")]).toEqual(["theirs\n", ""]);
});

test.each([
  ["git reset -q --soft origin/main", "git commit -qm Squash"],
  ["git reset -q origin/main", "git add -A && git commit -qm Squash"],
])("after `%s` in a call of its own, the commit is stopped and its advice undoes nothing", (reset, commit) => {
  const { box, ana } = behind();
  ana.runs(reset);
  expect(ana.asks(commit).rules).toContain("stale-commit");

  follow(ana, commit);

  expect(shown(box, "HEAD:theirs.txt")).toBe("theirs\n");
  expect(shown(box, "HEAD:a.txt")).toBe(linesBy({ 2: "ana", 15: "mate" }));
  expect(shown(box, "HEAD:b.txt")).toBe(linesBy({ 2: "ana" }));
});

test("a squash of one's own commits, and a deliberate revert, pass", () => {
  const { box, ana } = behind();
  const passes = (line) => expect(ana.asks(line).decision, line).toBeUndefined();
  passes("git reset --soft HEAD~2 && git commit -m Squash");
  passes('git reset --soft "$(git merge-base HEAD origin/main)" && git commit -m Squash');
  passes("git reset --soft origin/main && git commit -m Mine -- b.txt");
  box.sh("git merge -q --no-edit origin/main");
  passes("git revert --no-edit origin/main");
  passes("git revert -n origin/main && git commit -m Back");
  passes("git rm -q theirs.txt && git commit -m Back");
  passes("git checkout HEAD~1 -- a.txt && git commit -m Back");
  passes("git reset -q --hard HEAD~1 && git reset --soft ORIG_HEAD && git commit -m Back");
  ana.runs("git revert -n origin/main");
  passes("git commit -m Back");
});

test("a private index counts as what it really holds", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  const inPrivate = (line) => `export GIT_INDEX_FILE=../index; ${line}`;
  ana.edits("a.txt");
  expect(verdict(ana, inPrivate("git add a.txt && git commit -m Mine"))).toBe(STALE);
  ana.runs(inPrivate("git read-tree HEAD"));
  expect(verdict(ana, inPrivate("git add a.txt && git commit -m Mine"))).toBe("pass");

  ben.commits("b.txt");

  expect(ana.asks(inPrivate("git add a.txt && git commit -m Mine")).text).toMatch(/b\.txt \(commit \w+\): "ben"/);
  expect(verdict(ana, inPrivate("git read-tree HEAD && git add a.txt && git commit -m Mine"))).toBe("pass");
});

test("so does another tree's git folder with this tree's files", () => {
  const box = scene();
  box.sh(`git worktree add -q -b side ../side && ${change("b.txt", 5)} && git commit -qam Later`);
  const ana = box.start("ana", "../side");
  ana.edits("a.txt");

  expect(ana.asks("git --git-dir=../repo/.git commit -am Mine").rules).toContain("stale-commit");
});
