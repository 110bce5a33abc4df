import { expect, test } from "vitest";
import { scene } from "../support/scene.ts";

const rest = ({ greeting }, box) =>
  greeting
    .replaceAll(box.base, "")
    .replace(/\d+ s ago/g, "just now")
    .split("\n")
    .slice(1);

test("a lone session in a quiet repository hears one line, and then nothing", () => {
  const box = scene().addRemote();
  const ana = box.start("ana");
  expect(ana.greeting).toMatch(/^cotenant: this session is "ana"\. [^\n]*`cotenant verify`\.$/);
  expect([ana.commits("a.txt").text, ana.runs("git push -q").text, ana.prompt().text]).toEqual(["", "", ""]);
  ana.end();
  expect(rest(box.start("ben"), box)).toEqual([]);
});

test("under strict, that line gives the rule", () => {
  expect(scene().configure({ preset: "strict" }).start("ana").greeting).toMatch(
    /^[^\n]*only in a tree of your own[^\n]*$/,
  );
});

test("it hears who is here, where and on what, with their claims and the other trees", () => {
  const box = scene();
  box.sh("git worktree add -q ../cart");
  box.start("ana").edits("a.txt");
  box.start("ben", "../cart").runs("cotenant claim schema --note 'new index'");
  expect(rest(box.start("cy"), box)).toEqual([
    "Other sessions here:",
    '  "ana", Claude Code, active just now; in this tree; has changed a.txt',
    '  "ben", Claude Code, active just now; in /cart; on cart',
    "Claims:",
    '  "schema" is held by "ben", claimed just now, for "new index"',
    "Other trees of this repository: /cart on cart.",
  ]);
});

test("five sessions are listed, then a count, and their names stay text", () => {
  const box = scene();
  for (let count = 0; count < 7; count++) box.start(`\`x\`\n\u001b[2J${count}`);
  const lines = rest(box.start("last"), box);
  expect(lines).toHaveLength(7);
  expect(lines.at(-1)).toBe("  and 2 more");
  expect(["`", "\u001b"].filter((character) => lines.join().includes(character))).toEqual([]);
});

test("it hears of the work and the stopped merge that a dead session left", async () => {
  const box = scene();
  box.sh("git switch -qc other && echo other > a.txt && git commit -qam other && git switch -q main");
  const ana = box.start("ana");
  ana.commits("a.txt");
  ana.edits("b.txt");
  ana.runs("git merge other");
  await ana.crash();
  const lines = rest(box.start("ben"), box);
  expect(lines[0]).toMatch(/^A `git merge` is stopped half-way in this tree, started by "ana", Claude Code, gone/);
  expect(lines[2]).toMatch(/b\.txt.*: "ana", Claude Code, gone/);
});
