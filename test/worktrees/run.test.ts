import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, test } from "vitest";
import { CLI } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { branches, treeCount } from "./support.ts";

const COMMIT = "sh -c 'echo new > new.txt && git add new.txt && git commit -qm New'";

const leftBehind = (box) => [treeCount(box) - 1, fs.readdirSync(box.env.TMPDIR)];

test("it exits as the command did, and leaves no tree and no unused branch", () => {
  const box = scene().addRemote();

  const shown = box.run("cotenant worktree run x -- git branch --show-current", { env: { GIT_DIR: box.path(".git") } });
  const statuses = ["sh -c 'exit 7'", "no-such-program"].map(
    (line) => box.run(`cotenant worktree run x -- ${line}`).status,
  );

  expect([shown.status, shown.stdout, ...statuses]).toEqual([0, "x\n", 7, 127]);
  expect([leftBehind(box), branches(box)]).toEqual([[0, []], ["main"]]);
});

test("a branch with commits is kept, and what was not committed comes back by the line that it prints", () => {
  const box = scene();

  const { status, stderr } = box.run(
    "cotenant worktree run x -- sh -c 'git commit -q --allow-empty -m One; echo half > half.txt; exit 1'",
  );

  expect([status, leftBehind(box), branches(box)]).toEqual([1, [0, []], ["main", "x"]]);
  const [line, root] = /cotenant restore (\S+).*/.exec(stderr);
  box.sh(`${line} --yes`);
  expect(box.read(`${root}/half.txt`)).toBe("half\n");
});

test("a leftover that cannot be saved keeps the tree", () => {
  const box = scene().configure({ snapshots: { maxFileSize: "1KB" } });

  const { stderr } = box.run("cotenant worktree run x -- sh -c 'seq 5000 > big.txt'");

  expect(stderr).toContain("was not removed, since big.txt (over the size cap) could not be saved");
  expect(treeCount(box)).toBe(2);
});

test.each(["SIGINT", "SIGTERM"])("%s ends the command, and the tree is cleared away", async (signal) => {
  const box = scene();
  const args = [CLI, "worktree", "run", "x", "--", "sh", "-c", "echo ready; exec sleep 60"];
  const child = spawn(process.execPath, args, { cwd: box.repo, env: box.env });
  await once(child.stdout, "data");

  child.kill(signal);

  expect(await once(child, "exit")).toEqual([null, signal]);
  expect([leftBehind(box), branches(box)]).toEqual([[0, []], ["main"]]);
});

test("--pr pushes the branch and opens a pull request, but only after a success with commits", () => {
  const box = scene().addRemote();
  box.program(
    "gh",
    `[ "$1" = pr ] || exit 0; echo "$@" >> '${box.base}/gh.log'; echo https://forge.invalid/a/b/pull/7`,
  );

  const failed = box.run(`cotenant worktree run failed --pr -- sh -c 'git commit -q --allow-empty -m x; false'`);
  const idle = box.run("cotenant worktree run idle --pr -- true");
  const opened = box.run(`cotenant worktree run good --draft -- ${COMMIT}`);

  expect([failed.status, idle.status, opened.status, opened.stdout]).toEqual([
    1,
    0,
    0,
    "https://forge.invalid/a/b/pull/7\n",
  ]);
  expect(box.sh("git -C ../origin.git branch --format='%(refname:short)'")).toBe("good\nmain");
  expect(box.read("../gh.log")).toBe("pr create --head good --fill --base main --draft\n");
});

test("a push that is turned down is a failure, and the commits stay", () => {
  const box = scene().addRemote();
  fs.writeFileSync(box.path("../origin.git/hooks/pre-receive"), "#!/bin/sh\necho closed; exit 1", { mode: 0o755 });

  const { status, stderr } = box.run(`cotenant worktree run x --push -- ${COMMIT}`);

  expect([status, stderr]).toEqual([2, expect.stringContaining("closed")]);
  expect([leftBehind(box), box.sh("git show x:new.txt")]).toEqual([[0, []], "new"]);
});

test("an ignored leftover that cannot be saved keeps the tree, and a copy from the primary tree does not", () => {
  const box = scene({ ".gitignore": "*.db\ndata/\n" });
  box.configure({ snapshots: { maxFileSize: "1KB" }, worktrees: { copy: ["seed.db"] } }).sh("seq 5000 > seed.db");

  box.sh("cotenant worktree run copy -- true");
  expect(treeCount(box)).toBe(1);
  expect(box.run("cotenant worktree run big -- cp seed.db new.db").stderr).toContain("new.db is too large");
  expect(box.run("cotenant worktree run inner -- git init -q data").stderr).toContain("data is a repository");
  expect(treeCount(box)).toBe(3);
});
