// How the watcher starts, is replaced and ends.
import { execFile, spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { Session } from "../../harness/claude-code.mjs";
import { quote, until } from "../../harness/sandbox.mjs";
import { LINES, PROJECT } from "../support/sandbox.ts";
import { watchedScene, watching } from "./support.ts";

const health = (box) => JSON.parse(box.sh("cotenant status --json")).health;
const hasEnded = (box) => until(() => box.watchers().length === 0);

/** Hooks try to start one once a second at most. */
const successorOf = (box, agent, { pid }) =>
  until(() => {
    agent.runs("true");
    const watcher = box.readyWatcher();
    return watcher?.pid !== pid && watcher;
  });

test("hooks that race start one watcher, and status and doctor show it", async () => {
  const box = watchedScene();
  const hook = (name) => {
    const session = new Session({ name, cwd: box.repo, client: box.client() });
    const started = promisify(execFile)("cotenant", ["hook", "claude-code"], { env: { ...box.env, ...session.env } });
    started.child.stdin.end(session.payload("SessionStart", { source: "startup" }));
    return started;
  };
  await Promise.all(["a", "b", "c", "d", "e", "f"].map(hook));
  const { pid } = await box.ready();
  await until(() => box.watchers().length === 1);
  expect([box.watchers(), health(box).watcher.pid]).toEqual([[pid], pid]);
  expect(box.sh("cotenant status")).toContain("watcher: 1 folder");
  expect(box.run("cotenant doctor").stdout).toContain(`the watcher (pid ${pid})`);
});

test("a killed watcher is replaced, and the next catches up with what it missed", async () => {
  const { box, ana, watcher } = await watching();
  box.killWatchers();
  await until(() => health(box).watcher === null);
  box.write("a.txt", "saved meanwhile\n");
  await successorOf(box, ana, watcher);
  await box.kept("a.txt");
  box.sh("git checkout -q .");
  expect(box.restores("a.txt", "saved meanwhile")).toBe(true);
});

test("a later build's watcher takes over, and keeps its place against the earlier build's hooks", async () => {
  const { box, ana, watcher } = await watching();
  const earlier = box.cli;
  for (const name of ["dist", "package.json"])
    fs.cpSync(path.join(PROJECT, name), path.join(box.base, "upgrade", name), { recursive: true });
  box.cli = path.join(box.base, "upgrade/dist/cli.js");
  const { pid } = await successorOf(box, ana, watcher);
  await until(() => box.watchers().length === 1);
  box.cli = earlier;
  box.skew = 2000;
  ana.runs("true");
  expect(box.watchers()).toEqual([pid]);
});

test("it ends after the last session", async () => {
  const { box, ana } = await watching();
  await ana.crash();
  await hasEnded(box);
  expect(health(box).watcher).toBe(null);
});

test.each([".", ".git", ".git/cotenant"])("it ends once %s is deleted, and makes nothing anew", async (folder) => {
  const { box } = await watching();
  await box.saves("a.txt", "saved\n");
  box.sh(`rm -rf ${quote(box.path(folder))}`, { cwd: box.base });
  await hasEnded(box);
  expect(box.exists(folder)).toBe(false);
});

test("one that starts while the home folder is being deleted does not make it anew", async () => {
  const box = watchedScene();
  box.write(
    "../late.cjs",
    'if (process.argv[2] === "watcher") require("fs").rmSync(process.env.HOME, { recursive: true, force: true });',
  );
  box.start("ana");
  await box.ready();
  box.killWatchers();
  await hasEnded(box);
  const args = ["-r", box.path("../late.cjs"), box.cli, "watcher", box.path(".git"), "1"];
  const { pid } = box.keep(spawn(process.execPath, args, { env: box.env, stdio: "ignore", detached: true }));
  await until(() => box.readyWatcher()?.pid === pid);
  expect(box.exists("../home")).toBe(false);
});

test("it touches nothing of git's", async () => {
  const { box } = await watching();
  const gitFiles = () => box.sh("find .git -path .git/cotenant -prune -o -type f -exec ls -il {} +");
  const before = gitFiles();
  box.sh("touch b.txt && echo '*.log' > .gitignore");
  await box.saves("a.txt", "saved\n");
  expect(gitFiles()).toBe(before);
});

test("the config switches it off", () => {
  const box = watchedScene().configure({ watch: false });
  box.start("ana").edits("a.txt");
  expect([box.watchers(), health(box).watcher]).toEqual([[], null]);
  expect(box.run("cotenant doctor").stdout).toContain("the watcher is off");
});

/** A user namespace has a limit on watches of its own. */
const FEW_WATCHES = ["unshare", "-r", "sh", "-c", 'echo 4 > /proc/sys/user/max_inotify_watches && exec "$@"', "sh"];

test.runIf(spawnSync(FEW_WATCHES[0], [...FEW_WATCHES.slice(1), "true"]).status === 0)(
  "out of watches, it says so once, and the hooks guard as ever",
  async () => {
    const box = watchedScene(Object.fromEntries([..."abcdefgh"].map((folder) => [`${folder}/file.txt`, LINES])));
    const { runtime } = box;
    box.runtime = (...args) => ({ ...runtime.apply(box, args), self: [...FEW_WATCHES, process.execPath, box.cli] });
    const [ana, ben] = [box.start("ana"), box.start("ben")];
    await box.ready();
    expect(ana.edits("h/file.txt").toPerson).toContain("no more watches");
    expect(ben.runs("true").toPerson + ana.runs("true").toPerson).toBe("");
    expect(ben.asks("git reset --hard").rules).toEqual(["discard-peer-work"]);
    expect(box.sh("cotenant status")).toContain("not all of");
    expect(box.run("cotenant doctor").stdout).toContain("max_user_watches");
  },
);
