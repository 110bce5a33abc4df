import { expect, test } from "vitest";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { all, expectVerdicts, twoSessions } from "./support.ts";

test("advice leaves out a file whose lines cannot be told apart", () => {
  const { one, two } = twoSessions();
  two.edits("c.txt");
  one.runs({ file: "c.txt", from: "line 2 by two", to: "line 2 by both" });
  expect(two.asks("git reset --hard").advice).toBe("git restore --staged --worktree -- b.txt");
  expect(one.asks("git commit -am done").advice).toBe("cotenant commit -m done -- a.txt");
});

test("advice for a git command never deletes a tracked file", () => {
  const world = scene();
  world.edit("a.txt", 2);
  const one = world.start("one");
  one.edits("b.txt");
  expect(one.asks("make && git commit -am x; git reset --hard").advice).toBe(
    "make && cotenant commit -m x; git restore --staged --worktree -- b.txt",
  );
});

test("a change that two scripts may have made is committed by whichever session names it", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  world.program("check-all", "true");
  world.program("generate", "echo generated >> a.txt");
  const waiting = one.propose("check-all");
  two.runs("generate");
  waiting.finish();
  expectVerdicts(two, {
    ...all(["git add -A", "git commit -am x"], "deny take-peer-work"),
    "git restore a.txt": "deny discard-peer-work",
  });
  expect(two.runs("git add a.txt && git commit -m x")).toMatchObject({
    status: 0,
    rules: ["take-peer-work", "touch-unowned-work"],
  });
});

test("an unknown target is judged by what its verb can reach", () => {
  const world = scene(["a.txt", "out/b.txt"]);
  world.sh("git worktree add -q ../mine && git worktree add -q ../theirs");
  const [peer, me, third] = [world.start("peer", "../theirs"), world.start("me", "../mine"), world.start("third")];
  peer.commits("a.txt");
  expectVerdicts(me, {
    ...all(['rm -rf "$X"', 'git reset --hard "$X"', 'git rebase "$X"'], "pass"),
    ...all(['git branch -D "$X"', 'git worktree remove "$X"'], "deny unresolved"),
  });
  expectVerdicts(third, { 'rm -rf "out/$X"': "pass", 'rm -rf "$X"': "deny unresolved" });
});

test("a filter's output moved over its input is an edit, and HEAD's file written back is a revert", () => {
  const { world, two } = twoSessions({ "a.txt": LINES, "b.txt": LINES });
  world.edit("b.txt", 9);
  expectVerdicts(two, {
    "awk '{ sub(/9/, 0) } 1' a.txt > t && mv t a.txt": "warn same-file",
    "awk '{ sub(/9/, 0) } 1' b.txt > t && mv t a.txt": "deny discard-peer-work",
    "git show HEAD:b.txt > b.txt": "ask discard-unowned-work",
  });
});

test("a peer's bisect or merge is not ended by a switch or by deleting its files", () => {
  const world = scene();
  const one = world.start("one");
  for (const line of [2, 4, 6]) one.commits("a.txt", line);
  one.runs("git bisect start HEAD HEAD~3");
  expectVerdicts(world.start("two"), all(["git checkout main", "rm .git/BISECT_LOG"], "deny in-flight"));
});

test("what a refused call makes is the caller's if the client runs it all the same", () => {
  const world = scene();
  const [one, two] = [world.start("one"), world.start("two")];
  for (const line of [2, 4, 6]) one.commits("a.txt", line);
  const call = one.propose("git bisect start HEAD HEAD~3");
  expect(call.decision).toBe("deny");
  call.finish();
  expectVerdicts(two, { "git bisect reset": "deny in-flight" });
  expectVerdicts(one, { "git bisect reset": "pass" });
});
