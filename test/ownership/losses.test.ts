// Lines that leave a file are lost only if they turn up nowhere else, and then the advised restore brings them back.
import { expect, test } from "vitest";
import { owners } from "../gc/support.ts";
import { pair } from "../guard/support.ts";

const advised = (text) => /`(cotenant restore [^`]*)`/.exec(text)[1];
const heard = (...agents) => agents.map((agent) => agent.prompt().text).join("\n");
const ALARM = /wiped out|already replaced/;

const fixingHook = (box) => {
  box.write(".git/hooks/pre-commit", "#!/bin/sh\nsed -i 's/var/const/' a.txt; git add a.txt\n");
  box.sh("chmod +x .git/hooks/pre-commit");
};

test("the person commits through a fixing hook", () => {
  const { box, ana } = pair();
  fixingHook(box);
  ana.edits("a.txt", 2, "var a = 1");
  box.sh("git commit -qam x");
  expect(heard(ana)).not.toMatch(ALARM);
});

test("the owner commits through a fixing hook while a peer's tests run", () => {
  const { box, ana, ben } = pair();
  fixingHook(box);
  box.program("tests", "true");
  ana.edits("a.txt", 2, "var a = 1");
  const call = ben.propose("tests");
  ana.runs("git commit -qam x");
  expect(call.finish().text + heard(ana)).not.toMatch(ALARM);
});

test("the person mends a typo and commits", () => {
  const { box, ben } = pair();
  ben.edits("a.txt");
  box.sh("sed -i 's/by ben/by Ben/' a.txt; git commit -qam x");
  expect(heard(ben)).not.toMatch(ALARM);
});

test.each(["git mv a.txt m.txt", "git mv a.txt m.txt && git commit -qam x"])("the person runs %s", (command) => {
  const { box, ben } = pair();
  ben.edits("a.txt");
  box.sh(command);
  expect(heard(ben)).not.toMatch(ALARM);
});

test("a script moves a file and changes another line", () => {
  const { box, ana, ben } = pair();
  ben.edits("a.txt");
  box.program("gen", "mv a.txt m.txt; sed -i 's/line 20/x/' m.txt");
  expect(ana.runs("gen").text).not.toMatch(ALARM);
});

test("the person stashes a file that has a filter", () => {
  const { box, ben } = pair();
  box.sh(
    "git config filter.r.clean 'tr a-z n-za-m'; git config filter.r.smudge 'tr a-z n-za-m'; echo '*.txt filter=r' > .gitattributes; git add --renormalize .; git add -A; git commit -qm f",
  );
  ben.edits("a.txt");
  box.sh("git stash -q");
  expect(heard(ben)).not.toMatch(ALARM);
});

test("a script in its own worktree removes its own file while tests end elsewhere", () => {
  const { box, ana } = pair();
  box.sh("git worktree add -q ../w -b w");
  const cy = box.start("cy", "../w");
  cy.writes("t.txt");
  box.program("tests", "true");
  box.program("tidy", "rm t.txt");
  const [tests, tidy] = [ana.propose("tests"), cy.propose("tidy")];
  tidy.perform();
  expect(tests.finish().text).not.toMatch(ALARM);
});

test("the advised restore works when a deletion is among the losses", () => {
  const { box, ana, ben } = pair();
  ben.runs("rm a.txt");
  ben.edits("b.txt");
  box.program("gen", "git reset -q --hard");
  expect(ben.runs(advised(ana.runs("gen").text)).stderr).toBe("");
  expect(box.read("b.txt")).toContain("by ben");
});

test("the advised restore keeps the edit that found the loss", () => {
  const { box, ben } = pair();
  ben.edits("a.txt");
  box.sh("git checkout -q a.txt");
  ben.runs(advised(ben.edits("a.txt", 9).text));
  expect(box.read("a.txt")).toMatch(/line 2 by ben.*line 9 by ben/s);
});

test("a wipe is told though the person then commits another change to the file", () => {
  const { box, ben } = pair();
  ben.edits("a.txt");
  box.sh("git checkout -q a.txt; sed -i 's/line 15/other/' a.txt; git commit -qam x");
  expect(heard(ben)).toContain("wiped out");
});

test("the advised restore keeps what a peer and the person wrote since, with its owners", () => {
  const { box, ana, ben } = pair();
  ben.edits("a.txt");
  box.program("gen", "git checkout -q a.txt");
  const advice = advised(ana.runs("gen").text);
  ana.edits("a.txt", 9);
  box.edit("a.txt", 15, "typed");
  expect(ben.runs(advice).stderr).toBe("");
  expect(owners(box, "a.txt").filter((row) => row.startsWith("added"))).toEqual([
    "added line 2 by ben: ben",
    "added line 9 by ana: ana",
    "added typed: nobody",
  ]);
});
