import fs from "node:fs";
import { expect, test } from "vitest";
import { twoSessions } from "../guard/support.ts";
import { sandbox } from "../support/sandbox.ts";

test("status shows who owns what, at 80 columns, as JSON and as one line", () => {
  const { world, two } = twoSessions();
  two.edits("a.txt", 18);
  two.writes(`${"deep/".repeat(30)}x.txt`);
  world.edit("c.txt", 2);
  const page = world.sh("cotenant status");
  expect(page).toMatch(/a\.txt +one \+ two\n/);
  expect(page).toMatch(/c\.txt +unowned\n/);
  expect(page).toContain("Claude Code: no registration found, but seen firing here");
  expect(page.split("\n").filter((line) => line.length > 80)).toEqual([]);
  expect(world.sh("cotenant status --line")).toBe("cotenant: 2 live, 1 shared file");
  expect(JSON.parse(world.sh("cotenant status --json")).sessions[0]).toMatchObject({
    name: "one",
    state: "live",
    files: ["a.txt", "new.txt"],
  });
  expect(world.sh("FORCE_COLOR=1 cotenant status")).toContain("\u001b[");
  expect(world.sh("FORCE_COLOR=1 NO_COLOR=1 cotenant status")).not.toContain("\u001b[");
});

test("status as JSON escapes what a terminal would obey", () => {
  const box = sandbox({});
  box.write("a\u009b2J\u202e.txt", "");
  const json = box.sh("cotenant status --json");
  expect(json).not.toMatch(/[\u009b\u202e]/);
  expect(JSON.parse(json).trees[0].files[0].path).toBe("a\u009b2J\u202e.txt");
});

test("status advises installing while a client is there but unguarded", () => {
  const box = sandbox({});
  fs.mkdirSync(`${box.home}/.codex`);
  expect(box.sh("cotenant status")).toMatch(/Codex: not installed.*no client is guarded: run cotenant install/s);
  box.sh("cotenant install codex --yes");
  expect(box.sh("cotenant status")).not.toContain("no client is guarded");
  box.sh(`cotenant uninstall --yes && echo '{"type": "prompt", "sessionId": "s"}' | cotenant hook generic`);
  expect(box.sh("cotenant status")).not.toContain("no client is guarded");
});

test("with no terminal and no --yes, install still prints its JSON, and exits 1 whatever the plan holds", () => {
  const box = sandbox();
  const { status, stdout } = box.run("cotenant install pi --json");
  expect([status, JSON.parse(stdout).applied, box.exists("../home/.pi")]).toEqual([1, false, false]);
  expect(JSON.parse(box.sh("cotenant install pi --json --yes")).applied).toBe(true);
  expect(box.run("cotenant install pi")).toMatchObject({ status: 1, stderr: expect.stringContaining("--yes") });
  expect(box.sh("cotenant install pi --dry-run")).toBe("Already installed.");
});

test("explain gives the verdict and the effects, and changes nothing", () => {
  const { world } = twoSessions();
  const fingerprint = () => world.sh("find . -type f | sort | xargs cksum");
  const before = fingerprint();
  const { status, stdout } = world.run("cotenant explain --json --as two 'git reset --hard'");
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    level: "block",
    findings: [{ rule: "discard-peer-work", advice: "git restore --staged --worktree -- b.txt" }],
  });
  expect(JSON.parse(stdout).effects).toContainEqual(expect.objectContaining({ kind: "discard", paths: ["a.txt"] }));
  expect(world.sh("cotenant explain --as two -- git restore b.txt")).toMatch(/^allow/);
  expect(world.run("cotenant explain git reset --hard").stdout).toMatch(/^block/);
  expect(fingerprint()).toBe(before);
});

test("the log lists changes and refusals, newest first", () => {
  const { world, two } = twoSessions();
  two.asks("git stash");
  const { entries } = JSON.parse(world.sh("cotenant log --json --session two"));
  expect(entries.slice(0, 2)).toMatchObject([
    { kind: "block", summary: "git stash (discard-peer-work)" },
    { kind: "change", summary: "edit b.txt" },
  ]);
});

test("an empty log does not claim that nothing has happened when it was filtered", () => {
  expect(sandbox({}).sh("cotenant log --since 1h")).toBe("Nothing in the log fits that.");
});

test("the demo plays through, and leaves nothing behind", () => {
  const box = sandbox();
  expect(box.sh("cotenant demo")).toMatch(
    /cotenant blocked `git reset --hard`[\s\S]*Instead:[\s\S]*wiped out[\s\S]*Restored/,
  );
  expect([...fs.readdirSync(box.env.TMPDIR), ...fs.readdirSync(box.repo), ...fs.readdirSync(box.home)]).toEqual([
    ".gitconfig",
  ]);
});

test("a wrong call gets one line and a hint, and exits 2", () => {
  const box = sandbox({});
  for (const [command, cwd] of [
    ["stauts"],
    ["explain"],
    ["explain --edit a.txt git stash"],
    ["log -n x"],
    ["log --session nobody"],
    ["status", box.home],
  ]) {
    const { status, stderr } = box.run(`cotenant ${command}`, { cwd });
    expect({ command, status }).toEqual({ command, status: 2 });
    expect(stderr.trim().split("\n").length).toBeOneOf([2, 3]);
    expect(stderr).not.toMatch(/^\s+at /m);
  }
});

test("every command's help has an example", () => {
  const box = sandbox();
  const below = (words) =>
    box
      .sh(`cotenant complete-word -- ${words} ''`)
      .split("\n")
      .filter((word) => word !== "help");
  const commands = [...below(""), ...below("worktree").map((name) => `worktree ${name}`)];
  expect(commands).toContain("worktree retire");
  expect(
    commands.filter((command) => !/Examples?:\n +\S*.*cotenant/.test(box.sh(`cotenant ${command} --help`))),
  ).toEqual([]);
});

test("bash completes commands, options and sessions", () => {
  const { world } = twoSessions();
  const complete = (...words) =>
    world.sh(
      `eval "$(cotenant completion bash)"; COMP_WORDS=(cotenant ${words.join(" ")}); COMP_CWORD=${words.length}; _cotenant; echo "\${COMPREPLY[@]}"`,
    );
  expect([complete("stat"), complete("status", "--w"), complete("explain", "--as", "t")]).toEqual([
    "status",
    "--watch",
    "two",
  ]);
});
