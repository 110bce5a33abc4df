// States in which git does something unexpected. Each was checked against what git really does.
import { expect, test } from "vitest";
import { effectsOf, predicted, project } from "./support.ts";

test.each([
  ["echo x > src/d; git add src; git commit -qm d; echo y >> src/c; rm src/d", "git mv src moved"],
  ["echo x > new; git add -N new", "git merge --no-ff --no-edit other"],
  ["git switch -qc bare; git rm -qr src; git commit -qm bare; echo x > src; git add src", "git switch main"],
  ["git rm -q --cached b", "git commit -m x b"],
])("after %s, git turns down %s", (setUp, line) => {
  const box = project();
  box.sh(setUp);
  expect(effectsOf(box, line)).toEqual([]);
  expect(predicted(box, line).fails).toBe(true);
  const files = box.sh("git rev-parse HEAD; git status --short");
  expect(box.run(line).status).not.toBe(0);
  expect(box.sh("git rev-parse HEAD; git status --short")).toBe(files);
});

test("a pick that conflicts with staged changes unstages them, and loses none", () => {
  const box = project();
  box.sh("echo staged >> b; git add b");
  expect(effectsOf(box, "git cherry-pick -n other")).toEqual(["hide unstage b[staged]", "move-head conflict"]);
  box.run("git cherry-pick -n other");
  expect(box.sh("git status --short")).toBe("UU b");
  expect(box.read("b")).toContain("staged");
});

test("the rest of a rebase moves a detached HEAD", () => {
  const box = project();
  box.run("git switch -q --detach; echo more >> b; git commit -qam more; git rebase clash");
  expect(effectsOf(box, "git rebase --skip")).toContain("move-head rebase");
});

test("a stash of paths, one of which has left the index, only stages the others", () => {
  const box = project();
  box.sh("git rm -q --cached b; echo x >> b; echo x >> a");
  expect(effectsOf(box, "git stash push -- .")).toEqual(["stage a"]);
  expect(box.run("git stash push -- .").status).not.toBe(0);
  expect(box.sh("git status --short")).toBe("M  a\nD  b\n?? b");
});

test.each(["git apply --index ../patch", "git am ../patch"])("%s brings back a deleted file", (line) => {
  const box = project();
  box.sh("git format-patch -1 --stdout other > ../patch; rm b");
  expect(effectsOf(box, line)).toContain("discard b");
  box.sh(line);
  expect(box.read("b")).toContain("other");
});

test("commits that a remote had before the line are not published by coming back", () => {
  const box = project().addRemote();
  box.sh("git push -q origin other");
  const { effects } = predicted(box, "git push origin :other && git push origin other");
  expect(effects.flatMap((effect) => (effect.kind === "push" ? effect.commits : []))).toEqual([]);
});

test("a commit takes what an earlier step may not have unstaged", () => {
  const box = project();
  box.sh("echo x >> a; echo x >> b");
  expect(effectsOf(box, "git add a b; gen || git reset -q a; git commit -m x")).toContain("commit a b");
  expect(effectsOf(box, "git add a b; gen && git reset -q a && git commit -m x")).toContain("commit b");
});

test("a deleted tag is still gone after a stash entry is dropped through the reflog", () => {
  const box = project();
  box.sh("git tag v1 other");
  const line = "git tag -d v1; git reflog delete --updateref --rewrite 'stash@{0}'; git checkout v1";
  expect(effectsOf(box, line)).toEqual(["drop-commits other (held)", "move-ref delete refs/tags/v1"]);
  expect(box.run(line).status).not.toBe(0);
});
