import fs from "node:fs";
import { expect, test } from "vitest";
import { MINUTE } from "../../src/system/time.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { as, linesBy, owners, shown, status } from "./support.ts";

test("a dead session's changes go, everybody else's stay, and the undo can be undone", async () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  box.edit("a.txt", 1);
  ana.edits("a.txt", 2);
  ben.edits("a.txt", 3);
  ana.runs("rm b.txt && chmod +x c.txt && mkdir new && echo x > new/file");
  await ana.crash();
  const before = [status(box), owners(box)];

  const asked = box.run("cotenant undo ana");
  expect([asked.status, asked.stdout]).toEqual([1, expect.stringContaining("-line 2 by ana")]);
  expect(status(box)).toEqual(before[0]);

  const id = as(box).undo(ana);
  expect(box.read("a.txt")).toBe(linesBy({ 1: "the person", 3: "ben" }));
  expect(owners(box)).toEqual({ "a.txt": ["ben", "person"] });
  expect(box.exists("new")).toBe(false);

  as(box).restore({ from: id });
  expect([status(box), owners(box)]).toEqual(before);
});

test("--since and paths narrow it", () => {
  const box = scene();
  const ana = box.start("ana");
  ana.edits("a.txt", 2);
  box.skew += 10 * MINUTE;
  ana.runs({ file: "a.txt", from: "line 2 by ana", to: "second thoughts" });
  ana.edits("b.txt");
  as(box).undo(ana, { since: "5m", paths: ["a.txt"] });
  expect([box.read("a.txt"), box.read("b.txt")]).toEqual([linesBy({ 2: "ana" }), linesBy({ 2: "ana" })]);
  expect(owners(box)).toEqual({ "a.txt": ["ana"], "b.txt": ["ana"] });
});

test("what it overwrote comes back, and what others have overwritten stops it whole", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 5);
  ana.edits("b.txt");
  ben.runs({ file: "a.txt", from: "line 5 by ana", to: "line 5 by ben" });
  expect(() => as(box).undo(ana)).toThrow('a.txt line 5 (with "ben")');
  expect(status(box)).toEqual([" M a.txt", " M b.txt"]);

  as(box).undo(ben);
  expect(box.read("a.txt")).toBe(linesBy({ 5: "ana" }));
  expect(ben.hears()).toContain("took your uncommitted changes out of a.txt");
});

test("its staged changes go too, and a peer's stay staged", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2);
  ben.edits("a.txt", 9);
  ana.writes("new.txt");
  box.sh("git add -A");
  ana.runs("echo x > intended.txt && git add -N intended.txt");
  expect(ana.runs("cotenant undo ana --yes").status).toBe(0);
  expect(status(box)).toEqual(["M  a.txt"]);
  expect(shown(box, ":a.txt")).toBe(linesBy({ 9: "ben" }));
  expect(owners(box)).toEqual({ "a.txt": ["ben"] });
});

test("what has been committed stays, and a new file stays for the lines that a peer has added", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2);
  box.sh("git add a.txt");
  ben.edits("a.txt", 9);
  ana.edits("a.txt", 15);
  box.sh("git commit -qm Part");
  ana.writes("new.txt", "by ana\n");
  ben.runs("echo by ben >> new.txt");
  as(box).undo(ana);
  expect([box.read("a.txt"), box.read("new.txt")]).toEqual([linesBy({ 2: "ana", 9: "ben" }), "by ben\n"]);
  expect(owners(box)).toEqual({ "a.txt": ["ben"], "new.txt": ["ben"] });
});

test("the person's untracked file that it deleted comes back, but not its own, a moved one or a committed deletion", () => {
  const box = scene();
  box.write("notes.md", "mine\n");
  box.write("old.md", "moved\n");
  const ana = box.start("ana");
  ana.writes("scratch.txt");
  for (const command of ["rm notes.md", "rm scratch.txt", "mv old.md new.md", "git rm -q a.txt && git commit -qm Gone"])
    ana.runs(command);
  as(box).undo(ana);
  expect(owners(box)).toEqual({ "new.md": ["person"], "notes.md": ["person"] });
});

test("an ignored file gets its old content and bits back, and is not printed", () => {
  const box = scene({ ".gitignore": ".env\n", "a.txt": LINES });
  box.write(".env", "KEY=old\n");
  fs.chmodSync(box.path(".env"), 0o600);
  const ana = box.start("ana");
  ana.runs({ file: ".env", from: "old", to: "new" });
  expect(ana.runs("cotenant undo ana --yes").stdout).not.toContain("KEY");
  expect([box.read(".env"), fs.statSync(box.path(".env")).mode & 0o777]).toEqual(["KEY=old\n", 0o600]);
});

test.each([
  ["a file into a folder", "rm a.txt && mkdir a.txt && echo new > a.txt/inner", "a.txt/inner"],
  ["a folder into a file", "rm -r lib && echo new > lib", "lib"],
])("a plain restore takes back the undo of a change that turned %s", (_, command, file) => {
  const box = scene(["a.txt", "lib/b.txt"]);
  const ana = box.start("ana");
  ana.runs(command);
  const before = [status(box), owners(box)];
  as(box).undo(ana);
  expect(status(box)).toEqual([]);
  expect(box.run("cotenant restore --yes").stderr).toBe("");
  expect([box.read(file), status(box), owners(box)]).toEqual(["new\n", ...before]);
});
