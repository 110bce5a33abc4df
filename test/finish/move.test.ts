import fs from "node:fs";
import { expect, test } from "vitest";
import { lastLine } from "../worktrees/support.ts";
import { change, follow, linesBy, subjects, team, upstream } from "./support.ts";

test("--base starts the branch there, with the caller's changes merged in", () => {
  const { box, ana, ben } = team();
  ana.commits("c.txt");
  ana.edits("a.txt");
  ben.edits("a.txt", 15);
  upstream(box, change("a.txt", 10));
  box.sh("git fetch -q");

  const tree = lastLine(ana.runs("cotenant worktree move fix --base origin/main"));

  expect(subjects(box, "fix")).toEqual(["Upstream", "first"]);
  expect(box.read(`${tree}/a.txt`)).toBe(linesBy({ 2: "ana", 10: "mate" }));
  expect(box.read("a.txt")).toBe(linesBy({ 15: "ben" }));
});

test("the branch takes the caller's commits and no peer's", () => {
  const { box, ana, ben } = team();
  ben.commits("b.txt");
  ana.commits("a.txt");

  expect(ana.runs("cotenant worktree move fix").stderr).toContain("leaves out commits of another session");

  expect(subjects(box, "fix")).toEqual(["Change line 2 of a.txt", "first"]);
});

test("where the caller's work builds on a peer's commit, the branch has that too, and the caller is told", () => {
  const { box, ana, ben } = team();
  ben.commits("a.txt");
  ana.runs({ file: "a.txt", from: "by ben", to: "by both" });

  expect(ana.runs("cotenant worktree move fix").stderr).toContain("your work builds on commits of another session");

  expect(subjects(box, "fix")).toEqual(["Change line 2 of a.txt", "first"]);
});

test("with no config the new tree has its included files, commit hooks and dependencies, and says what it lacks", () => {
  const { box, ana } = team({
    "a.txt": linesBy({}),
    "packages/lib/index.js": "",
    ".gitignore": "node_modules\n.env*\n.venv\n.hooks\n",
    ".worktreeinclude": "\uFEFF# secrets\r\n.env\r\n",
  });
  for (const file of [".env", ".env.other", "node_modules/dep/index.js", ".venv/pyvenv.cfg"]) box.write(file, "1\n");
  box.write(".hooks/pre-commit", "#!/bin/sh\necho hooked >&2\n");
  box.sh('chmod +x .hooks/* && git config core.hooksPath .hooks && ln -s "$PWD/packages/lib" node_modules/lib');
  ana.edits("a.txt");

  const moved = ana.runs("cotenant worktree move fix");

  const cwd = lastLine(moved);
  expect([".env", ".env.other"].map((file) => fs.existsSync(`${cwd}/${file}`))).toEqual([true, false]);
  expect(box.sh(`node -p "['dep', 'lib'].map((name) => require.resolve(name)).join()"`, { cwd })).toBe(
    `${cwd}/node_modules/dep/index.js,${cwd}/packages/lib/index.js`,
  );
  expect(box.run("git commit -qam Mine", { cwd }).stderr).toContain("hooked");
  expect(moved.stderr).toContain(".venv works only where it was made");
});

test("a session that is still outside its tree is told how to get in, once in a turn", () => {
  const { ana, ben } = team();
  ben.edits("b.txt");
  const tree = lastLine(follow(ana, "git switch -c fix"));

  expect(ana.runs("npm test").text).toMatch(/ran outside your tree.*EnterWorktree/);
  expect(ana.runs("npm test").text).toBe("");
  ana.prompt();
  ana.cwd = tree;
  expect(ana.runs("npm test").text).toBe("");
});

test("a switch to main leaves main to the person", () => {
  const { box, ana, ben } = team();
  box.sh("git switch -qc topic");
  ben.edits("b.txt");

  expect(follow(ana, "git checkout main").refusal).toContain("main stays free for the person");

  expect(box.run("git checkout -q main").status).toBe(0);
});

test("advice keeps the part of `gh pr merge` that talks to the server", () => {
  const { box, ana, ben } = team();
  box.sh("git switch -qc topic && git push -qu origin topic");
  ben.edits("b.txt");

  expect(ana.asks("gh pr merge 7 --squash --delete-branch").advice).toBe("gh pr merge 7 --squash");
});

test("a move that followed a semicolon does not wait for the command before it to succeed", () => {
  const { ana, ben } = team();
  ben.edits("b.txt");

  expect(ana.asks("grep -q x a.txt; git switch -c fix").advice).toBe("grep -q x a.txt; cotenant worktree move fix");
});
