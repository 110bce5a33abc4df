import fs from "node:fs";
import { expect, test } from "vitest";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { branches, lastLine, treeCount } from "./support.ts";

const withLines = (changes) => LINES.replace(/^line (\d+)$/gm, (line, number) => changes[number] ?? line);

test("a session takes its own changes, by line, and everybody else's stay theirs", () => {
  const box = scene();
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2);
  ben.edits("a.txt", 3);
  box.edit("a.txt", 15);
  ana.edits("b.txt");
  ben.edits("c.txt");
  ana.writes("new/tool.sh");
  ana.runs("chmod 700 new/tool.sh");

  const moved = ana.runs("cotenant worktree move feature/ana");
  const tree = lastLine(moved);

  expect(moved.status).toBe(0);
  expect(moved.stderr).toContain("Moved a.txt (your lines), b.txt, new/tool.sh.");
  expect(box.read(`${tree}/a.txt`)).toBe(withLines({ 2: "line 2 by ana" }));
  expect(box.read("a.txt")).toBe(withLines({ 3: "line 3 by ben", 15: "line 15 by the person" }));
  expect(box.sh("git status --porcelain")).toBe("M a.txt\n M c.txt");
  expect(box.sh("git status --porcelain", { cwd: tree })).toBe("M a.txt\n M b.txt\n?? new/");
  expect(fs.statSync(`${tree}/new/tool.sh`).mode & 0o777).toBe(0o700);
  expect(moved.text).toBe("");
  expect(ben.hears()).not.toMatch(/restore|lost|destroy/);

  expect(ben.asks(`git -C ${tree} checkout -- a.txt`).rules).toContain("discard-peer-work");
  expect(ana.asks({ file: box.path("b.txt"), content: "back in the old tree\n" }).rules).toContain("leave-tree");
  expect(box.start("cy").asks("git checkout -- a.txt").text).toMatch(/"ben"/);
  ana.cwd = tree;
  expect(ana.asks("git reset --hard").decision).toBeUndefined();
});

test("what was staged is staged in the new tree, and a peer's staged lines stay staged", () => {
  const box = scene(["a.txt", "b.txt", "c.txt", "d.txt"]);
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2);
  ben.edits("a.txt", 10);
  box.sh("git add a.txt");
  ana.edits("b.txt", 2);
  ana.runs("git add b.txt && git rm -q c.txt && git mv d.txt e.txt");
  ana.edits("b.txt", 9);
  ana.writes("later.txt");
  ana.runs("git add -N later.txt");

  const tree = lastLine(ana.runs("cotenant worktree move feature/ana"));

  expect(box.sh("git status --porcelain")).toBe("M  a.txt");
  expect(box.sh("git show :a.txt")).toBe(withLines({ 10: "line 10 by ben" }).trim());
  expect(box.sh("git status --porcelain --no-renames", { cwd: tree }).split("\n")).toEqual([
    "M  a.txt",
    "MM b.txt",
    "D  c.txt",
    "D  d.txt",
    "A  e.txt",
    " A later.txt",
  ]);
  expect(box.sh("git show :b.txt", { cwd: tree })).toBe(withLines({ 2: "line 2 by ana" }).trim());
});

test("a line that two have rewritten stops the move, and with --partial keeps its file where it is", () => {
  const box = scene({ "a.txt": LINES, "logo.bin": "\0one" });
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ana.edits("a.txt", 2);
  ben.runs({ file: "a.txt", from: "line 2 by ana", to: "line 2 by ana, mended by ben" });
  ana.edits("a.txt", 12);
  ana.writes("logo.bin", "\0two");
  const before = box.read("a.txt");

  const refused = ana.runs("cotenant worktree move feature/ana");
  expect([refused.status, refused.stdout, treeCount(box), box.read("logo.bin")]).toEqual([1, "", 1, "\0two"]);
  const moved = ana.runs(/run: (.*)/.exec(refused.stderr)[1]);

  expect(moved.status).toBe(0);
  expect(moved.stderr).toContain("a.txt stays where it was, since its changes cannot be told from somebody else's");
  expect(box.read("a.txt")).toBe(before);
  expect([box.read("logo.bin"), box.read(`${lastLine(moved)}/logo.bin`)]).toEqual(["\0one", "\0two"]);
});

test("under autocrlf the file that is left is as a checkout writes it", () => {
  const box = scene();
  box.sh("git config core.autocrlf true && rm a.txt && git checkout -- a.txt");
  const checkedOut = box.read("a.txt");
  const ana = box.start("ana");
  ana.runs({ file: "a.txt", from: "line 2\r\n", to: "mine\r\n" });

  const tree = lastLine(ana.runs("cotenant worktree move feature/ana"));

  expect(box.read("a.txt")).toBe(checkedOut);
  expect(box.read(`${tree}/a.txt`)).toBe(checkedOut.replace("line 2\r", "mine\r"));
});

test("the advice after a refused switch works, with nothing to move and the remote out of reach", () => {
  const box = scene();
  box.sh("git remote add origin ../gone.git");
  const [ana, ben] = [box.start("ana"), box.start("ben")];
  ben.edits("a.txt");

  const moved = ana.runs(ana.asks("git switch -c feature/x").advice);

  expect(moved.status).toBe(0);
  expect(box.sh("git branch --show-current", { cwd: lastLine(moved) })).toBe("feature/x");
  expect(box.sh("git status --porcelain", { cwd: lastLine(moved) })).toBe("");
  expect(box.read("a.txt")).toContain("by ben");
});

test("the person moves what no session has", () => {
  const box = scene();
  box.start("ana").edits("a.txt", 2);
  box.edit("a.txt", 12);

  const tree = box.sh("cotenant worktree move feature/mine");

  expect(box.read("a.txt")).toBe(withLines({ 2: "line 2 by ana" }));
  expect(box.read(`${tree}/a.txt`)).toBe(withLines({ 12: "line 12 by the person" }));
});

test("during a stopped merge nothing is moved and nothing is left behind", () => {
  const box = scene();
  box.sh("git switch -qc side && echo side > a.txt && git commit -qam side && git switch -q main");
  box.sh("echo main > a.txt && git commit -qam main");
  const ana = box.start("ana");
  ana.edits("b.txt");
  ana.runs("git merge side");

  const { status, stderr } = ana.runs("cotenant worktree move feature/ana");

  expect([status, stderr]).toEqual([1, expect.stringContaining("a merge is stopped")]);
  expect([treeCount(box), branches(box)]).toEqual([1, ["main", "side"]]);
  expect(box.read("b.txt")).toContain("by ana");
});
