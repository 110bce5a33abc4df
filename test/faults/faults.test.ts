// Whatever fails around it, the hook gives a valid reply, the person is told, and the guard comes back.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { HOUR } from "../../src/system/time.ts";
import { owners, twoSessions, verdict } from "../guard/support.ts";

const canMount = spawnSync("unshare", ["-rm", "true"]).status === 0;

/** The hook's answers to a harmful and a harmless call, in a mount namespace that `setUp` has spoiled. */
function answersWith(setUp) {
  const { world, two } = twoSessions();
  for (const [name, command] of Object.entries({ harmful: "git reset --hard", harmless: "git restore b.txt" })) {
    world.write(
      `../${name}.json`,
      two.payload("PreToolUse", { tool_name: "Bash", tool_use_id: name, tool_input: { command } }),
    );
  }
  const hooks = "cotenant hook claude-code <../harmful.json && cotenant hook claude-code <../harmless.json";
  const [harmful, harmless] = world
    .sh(`unshare -rm sh -ec '${setUp}; ${hooks}'`, { env: two.env })
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(harmful.hookSpecificOutput.permissionDecision).toBe("deny");
  expect(harmless.hookSpecificOutput?.permissionDecision).toBeUndefined();
  expect(two.runs("git restore b.txt").toPerson).toBe("");
  return harmless.systemMessage;
}

test.runIf(canMount)("on a full disk the guard still judges, and says that nothing was saved", () => {
  const fill =
    "cp -a .git/cotenant ../copy; mount -t tmpfs -o size=1m none .git/cotenant; cp -a ../copy/. .git/cotenant; cat /dev/zero >.git/cotenant/fill 2>/dev/null || true";
  expect(answersWith(fill)).toMatch(/could not save a snapshot.*ENOSPC/);
});

test.runIf(canMount)("with a read-only .git the guard still judges, and says that nothing was saved", () => {
  expect(answersWith("mount --bind .git .git; mount -o remount,bind,ro .git")).toMatch(
    /could not save a snapshot.*EROFS/,
  );
});

test.each([
  ["filled with garbage", (bytes) => Buffer.alloc(bytes.length + 1, "\xff{]\0", "latin1")],
  ["cut in half", (bytes) => bytes.subarray(0, bytes.length / 2)],
  ["emptied", () => ""],
])("with every state file %s, only destructive verbs are stopped, and doctor repairs it", (_, spoil) => {
  const { world, one, two } = twoSessions();
  two.runs("git add b.txt");
  for (const file of world.sh("find .git/cotenant -type f").split("\n"))
    world.write(file, spoil(fs.readFileSync(world.path(file))));
  const first = two.asks("ls");
  expect(first).toMatchObject({ decision: undefined, toPerson: expect.stringContaining("cotenant") });
  expect(two.asks("git reset --hard").decision).toBe("deny");
  expect(two.asks({ file: "c.txt", content: "" }).decision).toBeUndefined();

  world.run("cotenant doctor --fix");
  one.edits("c.txt");
  expect(two.runs("git restore --staged --worktree b.txt").status).toBe(0);
  expect(verdict(two, "git restore c.txt")).toBe("deny discard-peer-work");
  world.sh("cotenant restore --yes -- b.txt");
  expect(world.read("b.txt")).toContain("by two");
});

test("when the state is deleted during a call, the person is told and what was there is nobody's to discard", () => {
  const { world, one, two } = twoSessions();
  const call = two.propose("echo more >> b.txt");
  fs.rmSync(world.path(".git/cotenant"), { recursive: true });
  expect(call.finish().toPerson).toContain("records here were deleted");
  expect(verdict(two, "git reset --hard")).toBe("ask discard-unowned-work");
  one.edits("c.txt");
  expect(verdict(two, "git reset --hard")).toBe("deny discard-peer-work");
});

test("a clock that jumps takes no work from its owner", () => {
  const { world, one, two } = twoSessions();
  world.skew = 100 * HOUR;
  expect(verdict(two, "git reset --hard")).toBe("ask discard-peer-work");
  one.edits("a.txt", 10);
  const call = two.propose("echo more >> c.txt");
  world.skew = 0;
  expect(call.finish().toPerson).toContain("the clock has gone back");
  one.edits("a.txt", 15);
  expect(owners(world)).toEqual({ "a.txt": "one", "b.txt": "two", "c.txt": "two", "new.txt": "one" });
  expect(verdict(two, "git reset --hard")).toBe("deny discard-peer-work");
});

test("a stale index.lock delays no hook, is pointed out, and is left where it is", () => {
  const { world, two } = twoSessions();
  world.write(".git/index.lock", "");
  fs.utimesSync(world.path(".git/index.lock"), 1e9, 1e9);
  expect(verdict(two, "git reset --hard")).toBe("deny discard-peer-work");
  expect(two.runs("git add b.txt").toPerson).toMatch(/index\.lock is \d+ days old/);
  expect(world.exists(".git/index.lock")).toBe(true);
});

test("the person adds and commits in a loop while hooks save the tree, and meets no lock", async () => {
  const { world, two } = twoSessions();
  const loop =
    "for n in $(seq 40); do echo $n >> c.txt; git add c.txt && git commit -qm $n -- c.txt || echo failed; done";
  world.sh(`(${loop}; touch ../done) >../person.log 2>&1 &`);
  let calls = 0;
  for (; !world.exists("../done"); calls++) {
    two.runs("./build.sh");
    two.asks("git stash -u");
  }
  expect(calls).toBeGreaterThan(0);
  expect(world.read("../person.log")).toBe("");
});

test("records of a newer release are not judged by, nor repaired", () => {
  const { world, two } = twoSessions();
  const newer = ".git/cotenant/sessions/0123456789abcdef.json";
  world.write(newer, '{"v":99,"who":"knows"}\n');
  expect(two.asks("git restore b.txt")).toMatchObject({
    rules: ["unknown-state"],
    toPerson: expect.stringContaining("Upgrade cotenant"),
  });
  expect(two.edits("c.txt").status).toBe(0);
  world.run("cotenant doctor --fix; cotenant gc");
  expect(world.read(newer)).toContain('"v":99');
});

test("a session whose worktree is removed under it is told, though its folder leads to no repository", () => {
  const { world } = twoSessions();
  world.sh("git worktree add -qb side ../side");
  const agent = world.start("three", "../side");
  world.sh("git worktree remove -ff ../side");
  expect(agent.prompt().text).toContain("is gone");
});
