import { expect, test } from "vitest";
import { scene } from "../support/scene.ts";
import { all, expectVerdicts, owners, twoSessions, verdict } from "./support.ts";

function withWorktree() {
  const world = scene();
  world.sh("git worktree add -q -b feature ../wt");
  return { world, one: world.start("one"), two: world.start("two", "../wt") };
}

test("the stash is shared, and a refusal points at the caller's own entry", () => {
  const { world, one, two } = withWorktree();
  one.edits("a.txt");
  one.runs("git stash -q");
  const own = world.sh("git rev-parse stash");
  two.edits("b.txt");
  two.runs("git stash -q");
  expectVerdicts(one, {
    ...all(["git stash pop", "git stash drop", "git stash clear"], "deny peer-stash"),
    [`git stash apply ${own}`]: "pass",
  });
  expect(verdict(two, "git stash pop")).toBe("pass");
  one.runs(one.asks("git stash pop").advice);
  expect(owners(world)).toEqual({ "a.txt": "one" });
});

test("an entry of unknown origin is not the caller's, and snapshots add none", () => {
  const { world, two } = twoSessions();
  world.sh("git stash store -m backup $(git stash create)");
  expectVerdicts(two, all(["git stash drop", "git stash clear"], "deny peer-stash"));
  expect(world.sh("git stash list | wc -l")).toBe("1");
});

test("alone, the person's stash entry is popped with a warning and dropped only after asking", () => {
  const world = scene();
  world.edit("a.txt", 2);
  world.sh("git stash -q");
  const agent = world.start("one");
  expect(verdict(agent, "git stash drop")).toBe("ask discard-unowned-work");
  expect(agent.runs("git stash pop").rules).toEqual(["touch-unowned-work"]);
  expect(owners(world)).toEqual({ "a.txt": "?" });
});

test("the branch is not switched under a peer, and the person's switch is told once", () => {
  const { world, one, two } = twoSessions();
  world.sh("git branch other");
  expectVerdicts(two, {
    ...all(["git switch other", "git checkout -b x", "git switch --detach"], "deny move-head"),
    "git branch x": "pass",
  });
  world.sh("git switch -q other");
  expect(one.edits("c.txt", 2).text).toContain("other");
  expect(one.edits("c.txt", 9).text).toBe("");
});

test("a branch that a peer has checked out is not moved from elsewhere", () => {
  const { world, one } = withWorktree();
  world.sh("git branch unused");
  one.commits("a.txt");
  expectVerdicts(one, {
    "git update-ref refs/heads/feature main": "deny drop-peer-commits",
    "git -C ../wt merge main": "deny drop-peer-commits",
    "git update-ref refs/heads/unused main": "pass",
  });
  // From git 2.44 on, git refuses this by itself.
  if (one.asks("git checkout -B feature").decision !== "deny")
    expect(world.run("git checkout -B feature").status).not.toBe(0);
});

test("the tip may be rewritten only while it is the caller's", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  const rewrites = ["git commit --amend -m x", "git reset HEAD~1"];
  one.commits("a.txt");
  expectVerdicts(one, all(rewrites, "pass"));
  two.commits("b.txt");
  expectVerdicts(one, all(rewrites, "deny drop-peer-commits"));
});

test("a commit that the person makes of a peer's lines is the peer's too", () => {
  const { world, two } = twoSessions();
  world.sh("git commit -qm theirs -- a.txt");
  expect(verdict(two, "git reset HEAD~1")).toBe("deny drop-peer-commits");
});

test("a peer's branch may go once its content has reached the default branch", () => {
  const { world, one, two } = withWorktree();
  two.commits("b.txt");
  two.runs("git switch -qc next main");
  expect(verdict(one, "git branch -D feature")).toBe("deny drop-peer-commits");
  world.sh("git merge -q --squash feature && git commit -qm squashed");
  expect(verdict(one, "git branch -D feature")).toBe("pass");
});

test("pushing a peer's commits warns, and forcing them off the remote is refused", () => {
  const world = scene().addRemote();
  const [one, two] = [world.start("one"), world.start("two")];
  one.commits("a.txt");
  expect(two.runs("git push -q").rules).toEqual(["push-peer-commits"]);
  expect(verdict(two, "git push -f origin HEAD~1:main")).toBe("deny drop-peer-commits");
});

test("a commit from an index that lags behind the branch is stopped until it has caught up", () => {
  const { world, one, two } = withWorktree();
  two.commits("b.txt");
  world.sh("git update-ref refs/heads/main feature", { cwd: "../wt" });
  one.edits("a.txt");
  one.runs("git add a.txt");
  const refusal = one.asks("git commit -m mine");
  expect(refusal.rules.at(-1)).toBe("stale-commit");
  expect(refusal.text).toMatch(/b\.txt \(commit \w{7}\): "two"/);
  one.runs("git restore --staged --worktree -- b.txt");
  expect(verdict(one, "git commit -m mine")).toBe("pass");
});

test("a deliberate revert is no stale commit, whoever staged it", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  two.commits("b.txt");
  expect(verdict(one, "git revert --no-edit HEAD")).toBe("pass");
  world.sh("git checkout HEAD~1 -- b.txt");
  expect(verdict(one, "git commit -m back")).toBe("warn touch-unowned-work");
});

function stoppedRebase() {
  const world = scene();
  world.sh(
    "git switch -qc clash && sed -i.bak 's/^line 2$/two/' a.txt && rm a.txt.bak && git commit -qam clash && git switch -q main",
  );
  const one = world.start("one");
  one.commits("a.txt");
  expect(one.runs("git rebase clash").status).toBe(1);
  return { world, one, two: world.start("two") };
}

test("a stopped rebase is its starter's while that one lives", () => {
  const { one, two } = stoppedRebase();
  expectVerdicts(two, {
    ...all(["git rebase --abort", "git add a.txt", "git commit -am x"], "deny in-flight"),
    "git diff": "pass",
  });
  expectVerdicts(
    one,
    all(["git rebase --abort", "git checkout --theirs a.txt && git add a.txt && git rebase --continue"], "pass"),
  );
});

test("the way out of an abandoned rebase is open, but not over the person's edits", async () => {
  const { world, one, two } = stoppedRebase();
  await one.crash();
  expect(verdict(two, "git commit -am x")).toBe("deny in-flight");
  expect(two.asks("git rebase --abort && git switch clash").decision).toBeUndefined();
  world.edit("b.txt", 2);
  expect(verdict(two, "git rebase --abort")).toBe("ask discard-unowned-work");
});
