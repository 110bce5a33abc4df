import { expect, test } from "vitest";
import { pair } from "../guard/support.ts";
import { linesBy, owners, shown, status, subjects } from "./support.ts";

test("--amend adds the caller's changes and new files to its own commit, and keeps the message", () => {
  const { box, ana, ben } = pair();
  ana.commits("a.txt");
  ana.edits("a.txt", 9);
  ana.writes("new.txt");
  ben.edits("a.txt", 15);

  ana.runs("cotenant commit --amend");

  expect(subjects(box)).toEqual(["Change line 2 of a.txt", "first"]);
  expect(shown(box, "HEAD:a.txt")).toBe(linesBy({ 2: "ana", 9: "ana" }));
  expect(status(box)).toEqual([" M a.txt"]);
  ana.runs("cotenant commit --amend -m Reworded");
  expect(subjects(box)).toEqual(["Reworded", "first"]);
});

test("--amend does not rewrite a peer's commit", () => {
  const { box, ana, ben } = pair();
  ben.commits("b.txt");
  ana.edits("a.txt");
  const head = box.sh("git rev-parse HEAD");

  const { status: code, stderr } = box.run("cotenant commit --amend --as ana");

  expect([code, stderr]).toEqual([1, expect.stringContaining('"ben"')]);
  expect(box.sh("git rev-parse HEAD")).toBe(head);
});

test("two sessions on one import line commit it with --with, and the other is told", () => {
  const { box, ana, ben } = pair({ "a.ts": 'import { a } from "x";\n', "b.txt": linesBy({}) });
  ana.runs({ file: "a.ts", from: "{ a }", to: "{ a, b }" });
  ben.runs({ file: "a.ts", from: "b }", to: "b, c }" });
  ben.edits("b.txt");

  expect(ana.runs("cotenant commit -m Imports").stderr).toContain("--with ben");
  ana.runs("cotenant commit -m Imports --with ben");

  expect(shown(box, "HEAD:a.ts")).toBe('import { a, b, c } from "x";\n');
  expect(owners(box)).toEqual({ "b.txt": "ben" });
  expect(ben.hears()).toMatch(/"ana".*a\.ts/);
});

function oneList() {
  const { box, ana, ben } = pair({ "list.json": '{\n  "a": 1\n}\n' });
  ana.runs({ file: "list.json", from: '"a": 1\n', to: '"a": 1,\n  "m": 2\n' });
  ben.runs({ file: "list.json", from: '"m": 2\n', to: '"m": 2,\n  "z": 3\n' });
  return { box, ana, ben };
}

test.each([
  ["ana", "ben", { a: 1, m: 2 }],
  ["ben", "ana", { a: 1, z: 3 }],
])("a comma that the commit of %s leaves spare or missing is mended", (first, second, part) => {
  const { box, ...agents } = oneList();

  agents[first].runs("cotenant commit -m Mine");
  expect(JSON.parse(shown(box, "HEAD:list.json"))).toEqual(part);
  agents[second].runs("cotenant commit -m Mine");

  expect(JSON.parse(shown(box, "HEAD:list.json"))).toEqual({ a: 1, m: 2, z: 3 });
  expect(status(box)).toEqual([]);
});

test.each(["undo ana --yes", "worktree move fix"])("so is one that `%s` leaves", (command) => {
  const { box, ana } = oneList();

  ana.runs(`cotenant ${command}`);

  expect(JSON.parse(box.read("list.json"))).toEqual({ a: 1, z: 3 });
  expect(owners(box)).toEqual({ "list.json": "ben" });
});

test.each([
  [
    "a.ts",
    "let a: number;\n\n\nlet z;\n",
    ["let a: number;\n", "let a: number;\nif (a) {\n"],
    ["let z;\n", "let z;\n}\n"],
  ],
  ["a.js", "a();\n\n\nz();\n", ["a();\n", "a();\nif (a) {\n"], ["z();\n", "z();\n}\n"]],
  ["a.toml", "a = 1\n\n\nz = 1\n", ["a = 1\n", "a = 1\nz = 2\n"], ["z = 1\n", ""]],
  ["a.yaml", "a: 1\nb: 1\nc: 1\nz: 1\n", ["a: 1\n", "a: 1\nz: 2\n"], ["z: 1\n", ""]],
])("a part of %s that does not parse is refused, and --with is offered", (file, text, mine, theirs) => {
  const { box, ana, ben } = pair({ [file]: text });
  ana.runs({ file, from: mine[0], to: mine[1] });
  ben.runs({ file, from: theirs[0], to: theirs[1] });

  const { status: code, stderr } = ana.runs("cotenant commit -m Half");

  expect([code, stderr]).toEqual([1, expect.stringContaining("--with ben")]);
  expect(subjects(box)).toEqual(["first"]);
  ana.runs("cotenant commit -m Whole --with ben");
  expect(status(box)).toEqual([]);
});

test("after two installs a commit's manifest and lockfile agree, and nobody is stuck", () => {
  const { box, ana, ben } = pair({ "package.json": '{\n  "name": "app"\n}\n', ".gitignore": "node_modules\n" });
  const install = (name) => {
    box.write(`../${name}/package.json`, JSON.stringify({ name, version: "1.0.0" }));
    return `npm install --offline --no-audit --no-fund -s ../${name}`;
  };
  box.sh(`${install("aa")} && git add -A && git commit -qm Base`);
  ana.runs(install("mm"));
  ben.runs(install("zz"));
  const committed = (file) =>
    Object.keys(
      (({ packages, dependencies }) => packages?.[""].dependencies ?? dependencies)(
        JSON.parse(shown(box, `HEAD:${file}`)),
      ),
    );

  const both = () => [committed("package.json"), committed("package-lock.json")];

  expect(ben.runs("cotenant commit -m zz").stderr).toContain("--with ana");
  ana.runs("cotenant commit -m mm");
  expect(both()).toEqual(Array(2).fill(["aa", "mm"]));
  ben.runs("cotenant commit -m zz");
  expect(both()).toEqual(Array(2).fill(["aa", "mm", "zz"]));
});

test("stage takes the caller's lines of a shared file, and leaves the peer's unstaged", () => {
  const { box, ana, ben } = pair();
  ana.edits("a.txt", 2);
  ben.edits("a.txt", 15);

  ana.runs("cotenant stage");

  expect(shown(box, ":a.txt")).toBe(linesBy({ 2: "ana" }));
  ana.runs("git commit -qm Mine");
  expect(owners(box)).toEqual({ "a.txt": "ben" });
});
