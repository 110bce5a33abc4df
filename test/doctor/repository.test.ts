// What `doctor` finds in git, the config and the disk.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { LINES, sandbox } from "../support/sandbox.ts";
import { scene } from "../support/scene.ts";
import { doctor } from "./support.ts";

const REAL_GIT = spawnSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).stdout.trim();
const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/tmp"]).status === 0;

const gitThat = (box, pattern, action) =>
  box.program("git", `case " $* " in *" ${pattern} "*) ${action} ;; esac; exec '${REAL_GIT}' "$@"`);

test("a config mistake is named with its line, and settings that wait for trust are listed", () => {
  const box = sandbox({ ".cotenant.json": '{\n  "gate": "make",\n  "preset": "strikt"\n}\n' });
  const report = doctor(box);
  expect(report).toMatch(/^problem config: .*\.cotenant\.json:3: .*did you mean "strict"/m);
  expect(report).toMatch(/^warning config-trust: .*gate.command -> .*cotenant trust/m);
});

test("an old, a hanging and a missing git are named, and what needs git is shown as not run", () => {
  const box = sandbox({ ".cotenant.json": '{ "deadline": "2s" }' });
  box.sh("cotenant install claude-code --yes");
  gitThat(box, "--version", "echo git version 2.30.2; exit");
  const report = doctor(box);
  expect(report).toMatch(/^problem git: git 2.30.2 is too old -> Install git 2.38/m);
  expect(report).toMatch(/^could-not-run hook-runs/m);
  expect(report).toMatch(/^could-not-run hooks-path/m);
  gitThat(box, "--version", "exec sleep 60");
  expect(doctor(box)).toMatch(/^problem git: git hangs/m);
  expect(doctor(box, { env: { PATH: box.home } })).toMatch(/^problem git: git was not found/m);
});

test("a `git status` that hangs is a problem, and one that is slow a warning", () => {
  const box = sandbox({ ".cotenant.json": '{ "deadline": "3s" }' });
  gitThat(box, "status", "exec sleep 60");
  expect(doctor(box)).toMatch(/^problem git-status: git hangs or is too slow/m);
  box.write(".cotenant.json", '{ "deadline": "9s" }');
  gitThat(box, "status", "sleep 3.1");
  expect(doctor(box)).toMatch(/^warning git-status: git is slow/m);
});

test("a stale index.lock is named in whichever tree it lies, and is never deleted", () => {
  const box = sandbox({ "a.txt": LINES });
  box.sh("git worktree add -q ../side");
  const lock = ".git/worktrees/side/index.lock";
  box.write(lock, "");
  box.skew = 3_600_500;
  expect(doctor(box, { fix: true })).toMatch(
    /^problem index-lock: \S+side\/index.lock looks stale: it was made 1 h ago/m,
  );
  expect(box.exists(lock)).toBe(true);
  const held = fs.openSync(box.path(lock), "r");
  expect(doctor(box)).toMatch(/^note index-lock: .* may be held by/m);
  fs.closeSync(held);
});

const hookSaying = (word) => `#!/bin/sh\necho ${word} >&2\n`;
const hookRunIn = (box, cwd) => box.run("git commit -q --allow-empty -m x", { cwd }).stderr.trim();

function withHooksPath(files) {
  const box = sandbox(files);
  box.sh('git worktree add -q ../side && git config core.hooksPath "$PWD/hooks"');
  for (const [tree, word] of Object.entries({ ".": "primary", "../side": "side" })) {
    box.write(`${tree}/hooks/pre-commit`, hookSaying(word));
    fs.chmodSync(box.path(`${tree}/hooks/pre-commit`), 0o755);
  }
  return box;
}

test("a hooksPath into one checkout is named, and after --fix each tree runs its own hooks", () => {
  const box = withHooksPath({ "a.txt": LINES });
  expect(hookRunIn(box, "../side")).toBe("primary");
  expect(doctor(box, { fix: true, cwd: "../side" })).toMatch(/^fixed hooks-path: .*every worktree runs the hooks of/m);
  expect([hookRunIn(box, "."), hookRunIn(box, "../side")]).toEqual(["primary", "side"]);

  box.sh("git worktree add -q ../bare");
  expect(doctor(box)).toMatch(/^warning hooks-path: .*no git hook runs in the trees that lack it: \S+\/bare/m);
  box.sh('git config core.hooksPath "$HOME/hooks"');
  expect(doctor(box)).not.toMatch(/hooks-path/);
});

test("where a tree has no hooks of its own, the hand-off that is offered keeps it covered", () => {
  const box = withHooksPath({ "a.txt": LINES });
  box.sh("git worktree add -q ../bare");
  const [, line] = /^problem hooks-path: .*`(own=.*)`/m.exec(doctor(box, { fix: true }));
  box.write(
    "hooks/pre-commit",
    hookSaying("primary").replace("\n", () => `\n${line}\n`),
  );
  expect([".", "../side", "../bare"].map((tree) => hookRunIn(box, tree))).toEqual(["primary", "side", "primary"]);
});

test("damaged lines in pi-checkout-guard's registry are counted and left alone", () => {
  const box = sandbox({ "a.txt": LINES });
  const lines = '{"ts":1,"type":"presence","name":"a"}\n{"ts":\nnonsense\n';
  box.write(".git/pi-checkout-guard/registry.jsonl", lines);
  expect(doctor(box, { fix: true })).toMatch(/^warning legacy-registry: .* has 2 damaged lines/m);
  expect(box.read(".git/pi-checkout-guard/registry.jsonl")).toBe(lines);
});

test("the store's size is given, with a warning once it is over its budget", () => {
  const box = scene();
  box.start("one").edits("a.txt");
  expect(doctor(box)).toMatch(/^ok store-size: .* takes [1-9]\d* KB of the 1.0 GB/m);
  box.configure({ snapshots: { maxStoreSize: "1KB" } });
  expect(doctor(box)).toMatch(/^warning store-size: .* of the 1 KB allowed -> Run `cotenant gc`/m);
});

test("a file system on which two racers can both win is named", () => {
  const box = sandbox({ "a.txt": LINES });
  // No such file system can be mounted here, so its `link`, which copies, is put in Node's place.
  box.write("../copying-link.cjs", 'const fs = require("node:fs"); fs.linkSync = fs.copyFileSync;');
  const { stdout } = box.run("cotenant doctor", { env: { NODE_OPTIONS: `--require ${box.base}/copying-link.cjs` } });
  expect(stdout).toMatch(/problem +claims are not atomic .* 20 of 40 races had 4 winners/);
});

test.skipIf(!canMount)(
  "in a read-only repository it tries the hook, says what it could not do, and fixes nothing",
  () => {
    const box = scene();
    box.sh("cotenant install claude-code --yes");
    box.start("one").edits("a.txt");
    box.write(".git/cotenant/makers.jsonl", "garbage");
    const mount = "mount --bind .git .git && mount -o remount,bind,ro .git";
    const { status, stdout, stderr } = box.run(`unshare -rm sh -c '${mount} && cotenant doctor --fix'`);
    expect([status, stderr]).toEqual([1, ""]);
    expect(stdout).toMatch(/ok .* blocked a harmful call/);
    expect(stdout).toMatch(/problem .* is read-only/);
    expect(stdout).toMatch(/could not run +claims were not raced/);
    expect(stdout).toMatch(/could not run +the fix for records failed: EROFS/);
    expect(stdout).not.toMatch(/^ +fixed/m);
  },
);

test.skipIf(!canMount)("a full disk is named", () => {
  const box = sandbox({ "a.txt": LINES });
  const mount = "mkdir .git/cotenant && mount -t tmpfs -o size=4k none .git/cotenant";
  expect(box.run(`unshare -rm sh -c '${mount} && cotenant doctor'`).stdout).toMatch(/problem +the disk of .* is full/);
});
