import { expect, test } from "vitest";
import { releaseTrees } from "../../src/coordination/tree-locks.ts";
import { Sessions } from "../../src/sessions/registry.ts";
import { scopeAt } from "../../src/store/repository.ts";
import { LINES } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { addTree, squash, treeCount, verdicts } from "./support.ts";

const lockOf = (box, name) => box.run(`cat .git/worktrees/${name}/locked`).stdout.trim();

const release = (box) => releaseTrees(new Sessions(scopeAt(box.runtime())));

test("a session takes over its client's lock, and leaves a person's lock and the primary tree alone", () => {
  const box = scene();
  for (const name of ["plain", "client", "person", "kept"]) addTree(box, name, []);
  box.sh("git worktree lock --reason 'claude session client (pid 1 start 2)' ../client");
  box.sh("git worktree lock ../person && cotenant worktree keep kept -m review");

  for (const name of ["repo", "plain", "client", "person", "kept"]) box.start(name, `../${name}`);

  expect(lockOf(box, "plain")).toMatch(/^cotenant: held for session "plain"/);
  expect(lockOf(box, "client")).toMatch(/^cotenant: held for session "client"/);
  expect([lockOf(box, "person"), box.exists(".git/locked")]).toEqual(["", false]);
  expect(lockOf(box, "kept")).toMatch(/^cotenant keep: review/);
  expect(box.run("cotenant worktree keep --lift person").status).toBe(1);
  box.sh("cotenant worktree keep --lift kept");
  expect(lockOf(box, "kept")).toMatch(/^cotenant: held for session "kept"/);
});

test("the lock goes after the last session, unless the tree holds something found nowhere else", async () => {
  const box = scene({ "a.txt": LINES, ".gitignore": ".env\n" });
  box.write(".env", "KEY=1\n");
  const lines = { clean: "cp ../repo/.env .", crashed: "true", shared: "true", merged: "true", dirty: "touch x" };
  const cases = { ...lines, secret: "echo KEY=2 > .env", committed: "git commit -q --allow-empty -m x" };
  for (const [name, line] of Object.entries(cases)) {
    const agent = box.start(name, addTree(box, name, name === "merged" ? ["m.txt"] : []));
    box.sh(line, { cwd: agent.cwd });
    await (name === "crashed" ? agent.crash() : agent.end());
  }
  squash(box, "merged");
  box.start("still-here", "../shared");

  release(box);

  expect(Object.keys(cases).filter((name) => lockOf(box, name))).toEqual(["shared", "dirty", "secret", "committed"]);
});

test("a person who meets the lock is told a command that works", () => {
  const box = scene();
  box.start("ana", addTree(box, "done", [])).end();

  const refusal = box.run("git worktree remove ../done").stderr;

  box.sh(`${/cotenant worktree retire \S+/.exec(refusal)[0]} --yes`);
  expect(treeCount(box)).toBe(1);
});

test("cotenant's own lock does not stop a session's harmless removal", () => {
  const box = scene();
  box.start("ben", addTree(box, "left")).end();

  expect(box.start("ana").runs("git worktree remove ../left")).toMatchObject({ status: 0, stderr: "" });
  expect(treeCount(box)).toBe(1);
});

test("a tree that is out of sight outlasts a prune and a sweep, also after its session", () => {
  const box = scene();
  const ben = box.start("ben", addTree(box, "host", []));
  const sessions = new Sessions(scopeAt(box.runtime()));
  const record = sessions.find(ben.id);
  sessions.update(record, { process: { ...record.process, space: "the host" } });
  box.sh("mv ../host ../unseen");

  expect(box.start("ana").asks("git worktree prune").rules).toEqual(["remove-tree"]);
  expect(verdicts(box).host).toMatch(/^stay: a session works in it/);
  sessions.update(record, { endedAt: Date.now() });
  release(box);
  box.sh("git worktree prune && cotenant worktree retire --yes");

  expect(box.sh("mv ../unseen ../host && git -C ../host branch --show-current")).toBe("host");
});

test("keep takes its reason as an option or in plain words", () => {
  const box = scene();
  const cwd = addTree(box, "cart");
  for (const words of ["--reason 'in review'", "'in review'", "cart in review"]) {
    expect(JSON.parse(box.sh(`cotenant worktree keep ${words} --json`, { cwd }))).toEqual({
      path: cwd,
      kept: true,
      reason: "in review",
    });
  }
  expect(box.run("cotenant worktree keep crat", { cwd }).status).toBe(2);
});
