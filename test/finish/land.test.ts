import { expect, test } from "vitest";
import { addTree, branches } from "../worktrees/support.ts";
import { everything, follow, linesBy, owners, subjects, team } from "./support.ts";

function withGate(box, gate) {
  box.configure({ gate });
  box.sh("cotenant trust --yes");
}

test("land replays a tree's commits under the work in the default branch's tree, retires it, and pushes nothing", () => {
  const { box, ben } = team();
  const tree = addTree(box, "part", ["a.txt", "part.txt"]);
  ben.commits("b.txt");
  ben.edits("a.txt");

  box.sh("cotenant land part --yes");

  expect(subjects(box)).toEqual(["Change part.txt", "Change a.txt", "Change line 2 of b.txt", "first"]);
  expect(box.read("a.txt")).toBe(`${linesBy({ 2: "ben" })}from part\n`);
  expect(owners(box)).toEqual({ "a.txt": "ben" });
  expect([box.exists(tree), branches(box)]).toEqual([false, ["main"]]);
  expect(subjects(box, "origin/main")).toEqual(["first"]);
  expect(ben.hears()).toContain("2 new commits");
});

test("--squash makes one commit, and a tree that is kept goes on from there", () => {
  const { box } = team();
  const tree = addTree(box, "part", ["a.txt", "b.txt"]);

  box.sh("cotenant land --squash -m Whole --keep --yes", { cwd: tree });

  expect(subjects(box)).toEqual(["Whole", "first"]);
  expect(box.sh("git rev-parse part")).toBe(box.sh("git rev-parse main"));
  expect(box.sh("git status --short", { cwd: tree })).toBe("");
});

test.each([
  ["a conflict", (box) => box.sh("echo mine >> a.txt && git commit -qam Mine"), "a.txt"],
  ["a conflict with uncommitted work", (box) => box.sh("echo mine >> a.txt"), "a.txt"],
  ["uncommitted work in the tree", (box) => box.write("../part/draft.txt", "draft\n"), "draft.txt"],
  [
    "a gate that fails only on the result",
    (box) => {
      box.sh("touch other.txt && git add other.txt && git commit -qm Other");
      withGate(box, "if grep -q part a.txt && test -e other.txt; then echo clash; exit 1; fi");
    },
    "| clash",
  ],
])("%s leaves all as it was", (_, setUp, said) => {
  const { box } = team();
  addTree(box, "part", ["a.txt"]);
  setUp(box);
  const before = everything(box);

  const { status, stderr } = box.run("cotenant land part --yes");

  expect([status, stderr]).toEqual([1, expect.stringContaining(said)]);
  expect(everything(box)).toBe(before);
});

test("with no --yes and no terminal it only shows its plan", () => {
  const { box } = team();
  addTree(box, "part");

  const { status, stdout } = box.run("cotenant land part");

  expect([status === 0, stdout]).toEqual([false, expect.stringContaining("1 commit of part onto main")]);
  expect(subjects(box)).toEqual(["first"]);
});

test("racing landings take turns, and each is checked on top of the last", () => {
  const { box } = team();
  const names = ["one", "two", "three"];
  for (const name of names) addTree(box, name);
  withGate(box, `ls *.txt | wc -l >> '${box.base}/checked'`);

  box.sh(
    `${names.map((name) => `cotenant land ${name} --yes & ${name}=$!`).join("; ")}; wait $one && wait $two && wait $three`,
  );

  expect(subjects(box).sort()).toEqual(["Change one.txt", "Change three.txt", "Change two.txt", "first"]);
  expect(box.read("../checked").match(/\d+/g)).toEqual(["4", "5", "6"]);
  expect(box.sh("git status --short")).toBe("");
});

test("it is the advice for a switch to main and a merge", () => {
  const { box, ana, ben } = team();
  box.sh("git switch -qc topic");
  ana.commits("a.txt");
  ben.edits("b.txt");

  expect(follow(ana, "git checkout main && git merge topic && git push").advice).toContain("cotenant land topic");

  expect(subjects(box, "origin/main")).toEqual(["Change line 2 of a.txt", "first"]);
  expect(box.sh("git branch --show-current")).toBe("topic");
});
